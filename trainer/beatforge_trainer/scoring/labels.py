"""Scores in a model's own labels, which may merge EC57's classes: accuracy, rates for each label, and ROC curves."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..reference.arithmetic import Ints
from ..reference.errors import InputError
from ..reference.events import BEAT_CLASSES, OTHER
from .counts import Counts
from .summary import Scores


def label_of_class(labels: Sequence[str]) -> Ints:
    """For each of `BEAT_CLASSES`, the index of the label that is right for it, or -1 if none is."""
    rest = labels.index(OTHER) if OTHER in labels else -1
    return np.array([labels.index(name) if name in labels else rest for name in BEAT_CLASSES])


def class_of_label(labels: Sequence[str]) -> Ints:
    """For each label, the class that EC57 scores it as. It has none for `OTHER`, so that counts as Q."""
    return np.array([BEAT_CLASSES.index("Q" if label == OTHER else label) for label in labels])


@dataclass(frozen=True, eq=False)
class LabelScores:
    labels: tuple[str, ...]
    confusion: Ints
    """Reference down and called across. The last row holds false beats, and the last column missed ones."""

    @classmethod
    def of_beats(cls, labels: Sequence[str], truth: Ints, called: Ints) -> Self:
        """From indices into `labels`."""
        size = len(labels) + 1
        return cls(tuple(labels), np.bincount(truth * size + called, minlength=size * size).reshape(size, size))

    @classmethod
    def of_scores(cls, labels: Sequence[str], scores: Scores) -> Self:
        """End to end. Beats of a class that has no label are left out, and a beat that is called so is missed."""
        places = np.append(label_of_class(labels), len(labels))
        table = np.zeros((len(labels) + 1,) * 2, np.int64)
        np.add.at(table, (places[places >= 0, None], places), scores.confusion[places >= 0])
        table[-1, -1] = 0  # a false beat that was given none of the labels
        return cls(tuple(labels), table)

    @property
    def accuracy(self) -> float | None:
        """In percent. Missed and false beats count as wrong."""
        total = int(self.confusion.sum())
        return 100 * int(self.confusion.trace()) / total if total else None

    @property
    def mean_f1(self) -> float | None:
        """Unlike accuracy, it is not swamped by the normal beats."""
        defined = [f1 for label in self.labels if (f1 := self.counts(label).rates.f1) is not None]
        return fmean(defined) if defined else None

    def counts(self, label: str) -> Counts:
        at = self.labels.index(label)
        right = int(self.confusion[at, at])
        return Counts(right, int(self.confusion[at].sum()) - right, int(self.confusion[:, at].sum()) - right)

    def specificity(self, label: str) -> float | None:
        """The percentage of the other reference beats that were not given this label."""
        at = self.labels.index(label)
        others = np.delete(self.confusion[:-1], at, axis=0)
        return 100 * (1 - int(others[:, at].sum()) / int(others.sum())) if others.any() else None

    def to_json(self) -> dict[str, Any]:
        return {
            "accuracy": self.accuracy,
            "mean_f1": self.mean_f1,
            "labels": {
                label: self.counts(label).to_json() | {"specificity": self.specificity(label)} for label in self.labels
            },
            "confusion": self.confusion.tolist(),
        }


@dataclass(frozen=True, eq=False)
class Roc:
    """A point for each threshold, from (0, 0) to (1, 1)."""

    false_rate: NDArray[np.float64]
    true_rate: NDArray[np.float64]

    @classmethod
    def of(cls, positive: ArrayLike, scores: ArrayLike) -> Self:
        """A higher score says positive."""
        from sklearn.metrics import roc_curve  # slow to import

        if len(np.unique(np.asarray(positive))) != 2:
            raise InputError("an ROC curve needs both positive and negative examples: score more records")
        return cls(*roc_curve(positive, scores)[:2])

    @property
    def area(self) -> float:
        return float(np.trapezoid(self.true_rate, self.false_rate))
