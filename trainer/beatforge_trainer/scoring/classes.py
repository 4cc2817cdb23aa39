"""Scores verdicts among several classes, as papers on classification do."""

from dataclasses import dataclass
from math import sqrt
from statistics import fmean
from typing import Any, Self

import numpy as np

from ..reference.arithmetic import Ints

METRICS = {
    "accuracy": "Accuracy",
    "mean_class_accuracy": "Accuracy of each class against the rest",
    "sensitivity": "Sensitivity",
    "specificity": "Specificity",
    "precision": "Precision",
    "npv": "Negative predictive value",
    "f1": "F1",
    "threat_score": "Threat score",
    "mcc": "MCC",
    "kappa": "Cohen's kappa",
}


@dataclass(frozen=True, eq=False)
class Confusion:
    labels: tuple[str, ...]
    matrix: Ints
    """A row for each true class, and a column for each verdict."""

    @classmethod
    def of(cls, labels: tuple[str, ...], truth: Ints, verdicts: Ints) -> Self:
        size = len(labels)
        return cls(labels, np.bincount(truth * size + verdicts, minlength=size**2).reshape(size, size))

    @property
    def count(self) -> int:
        return int(self.matrix.sum())

    @property
    def metrics(self) -> dict[str, float | None]:
        """`METRICS` in percent, and None where undefined. All but accuracy, MCC and kappa are means over the classes
        that occur. A class that is never called has no precision, which counts as zero."""
        total, right = self.count, int(self.matrix.trace())
        true, called = self.matrix.sum(axis=1).tolist(), self.matrix.sum(axis=0).tolist()
        by_class = [
            {
                "mean_class_accuracy": (total - actual - said + 2 * hits) / total,
                "sensitivity": hits / actual,
                "specificity": _share(total - actual - said + hits, total - actual),
                "precision": hits / max(said, 1),
                "npv": _share(total - actual - said + hits, total - said),
                "f1": 2 * hits / (actual + said),
                "threat_score": hits / (actual + said - hits),
            }
            for hits, actual, said in zip(self.matrix.diagonal().tolist(), true, called, strict=True)
            if actual
        ]
        chance = sum(actual * said for actual, said in zip(true, called, strict=True))
        spread = sqrt((total**2 - sum(n**2 for n in true)) * (total**2 - sum(n**2 for n in called)))
        overall = {
            "accuracy": _share(right, total),
            "mcc": _share(right * total - chance, spread),
            "kappa": _share(right * total - chance, total**2 - chance),
        }
        defined = {name: [v for each in (overall, *by_class) if (v := each.get(name)) is not None] for name in METRICS}
        return {name: 100 * fmean(values) if values else None for name, values in defined.items()}

    def to_json(self) -> dict[str, Any]:
        return {"labels": list(self.labels), "count": self.count, "matrix": self.matrix.tolist(), **self.metrics}


def _share(part: float, whole: float) -> float | None:
    return part / whole if whole else None
