"""Scores a classifier's verdicts on windows, and on patients by the majority of their windows."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from ...reference.arithmetic import Ints
from ...scoring.classes import Confusion


@dataclass(frozen=True)
class ScreenScores:
    windows: Confusion
    patients: Confusion
    contrast: "ScreenScores | None" = None
    """Two of the classes by themselves: their windows, each given to the one of the two that scores higher."""

    @classmethod
    def of(
        cls,
        labels: tuple[str, ...],
        classes: Ints,
        patients: NDArray[np.str_],
        scores: NDArray[Any],
        contrast: tuple[str, str] | None = None,
    ) -> Self:
        """`scores` has a classifier's row for each window. A patient with windows of two classes counts in each."""
        if scores.shape[1] == 1:
            scores = np.hstack([np.zeros_like(scores), scores])
        verdicts = scores.argmax(axis=1)
        cases, case_of = np.unique(
            np.unique(patients, return_inverse=True)[1] * len(labels) + classes, return_inverse=True
        )
        votes = np.zeros((len(cases), len(labels)), np.int64)
        np.add.at(votes, (case_of, verdicts), 1)
        pair = None
        if contrast:
            columns = [labels.index(label) for label in contrast]
            rows = np.isin(classes, columns)
            second = (classes[rows] == columns[1]).astype(np.int64)
            pair = cls.of(contrast, second, patients[rows], scores[rows][:, columns]) if rows.any() else None
        by_patient = Confusion.of(labels, cases % len(labels), votes.argmax(axis=1))
        return cls(Confusion.of(labels, classes, verdicts), by_patient, pair)

    def to_json(self) -> dict[str, Any]:
        contrast = self.contrast.to_json() if self.contrast else None
        return {"windows": self.windows.to_json(), "patients": self.patients.to_json(), "contrast": contrast}
