"""Rows of integer features that know their class and patient, and fits that keep patients apart."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from ..reference.arithmetic import Ints
from ..reference.classifier import Classifier
from ..reference.errors import InputError
from .families import Family, FloatModel

Mask = NDArray[np.bool_]


@dataclass(frozen=True, eq=False)
class Table:
    labels: tuple[str, ...]
    features: Ints
    classes: Ints
    patients: NDArray[np.str_]

    @classmethod
    def join(cls, parts: Sequence["Table"]) -> "Table":
        columns = (
            np.concatenate([getattr(part, name) for part in parts]) for name in ("features", "classes", "patients")
        )
        return cls(parts[0].labels, *columns)

    def __len__(self) -> int:
        return len(self.classes)

    def __getitem__(self, rows: Mask) -> "Table":
        return Table(self.labels, self.features[rows], self.classes[rows], self.patients[rows])

    def only(self, columns: Sequence[int]) -> "Table":
        return replace(self, features=self.features[:, columns])

    @property
    def weights(self) -> NDArray[np.float64]:
        """Every class weighs the same."""
        return np.asarray(1 / np.bincount(self.classes)[self.classes])

    def folds(self, count: int) -> list[Mask]:
        """The rows of each fold. Patients are dealt in turn, so each class is spread over the folds."""
        turns = {patient: turn for turn, patient in enumerate(dict.fromkeys(self.patients.tolist()))}
        if not 2 <= count <= len(turns):
            raise InputError(f"folds must number from 2 up to the {len(turns)} patients, not {count}")
        dealt = np.array([turns[patient] % count for patient in self.patients.tolist()])
        for number, label in enumerate(self.labels):
            if len(set(dealt[self.classes == number])) < 2:
                raise InputError(f"too few patients have examples of {label} to both train and test on: add records")
        return [dealt == fold for fold in range(count)]

    def fit(self, family: Family, seed: int) -> tuple[FloatModel, Classifier]:
        """Before and after quantising."""
        model = self.fit_float(family, seed)
        return model, model.lower(self.features, self.labels)

    def fit_float(self, family: Family, seed: int) -> FloatModel:
        return family.fit(self.features, self.classes, self.weights, seed)


def spread_evenly(count: int, most: int) -> Ints:
    """The positions of at most `most` among `count` items."""
    kept = min(count, most)
    return (2 * np.arange(kept) + 1) * count // max(2 * kept, 1)
