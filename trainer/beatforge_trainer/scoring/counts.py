"""True, missed and false detections, and the ratios made of them."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict, astuple, dataclass
from statistics import fmean
from typing import Self


@dataclass(frozen=True)
class Rates:
    """In percent. None where there was nothing to divide by."""

    se: float | None
    ppv: float | None
    """Positive predictivity, +P."""
    f1: float | None

    @classmethod
    def mean(cls, rates: Sequence["Rates"]) -> Self:
        """Leaves out the undefined ones."""
        return cls(_mean(r.se for r in rates), _mean(r.ppv for r in rates), _mean(r.f1 for r in rates))


@dataclass(frozen=True)
class Counts:
    tp: int = 0
    fn: int = 0
    fp: int = 0

    def __add__(self, other: "Counts") -> "Counts":
        return Counts(self.tp + other.tp, self.fn + other.fn, self.fp + other.fp)

    @property
    def errors(self) -> int:
        return self.fn + self.fp

    @property
    def rates(self) -> Rates:
        return Rates(_percent(self.tp, self.fn), _percent(self.tp, self.fp), _percent(2 * self.tp, self.errors))

    def to_json(self) -> dict[str, float | None]:
        return asdict(self) | asdict(self.rates)


@dataclass(frozen=True)
class Detections:
    """Of episodes or runs. One may match several on the other side, so each side has its own count of true ones."""

    found: int = 0
    reference: int = 0
    true: int = 0
    reported: int = 0

    def __add__(self, other: "Detections") -> "Detections":
        return Detections(*(ours + theirs for ours, theirs in zip(astuple(self), astuple(other), strict=True)))

    @property
    def se(self) -> float | None:
        return _percent(self.found, self.reference - self.found)

    @property
    def ppv(self) -> float | None:
        return _percent(self.true, self.reported - self.true)

    def to_json(self) -> dict[str, float | None]:
        return asdict(self) | {"se": self.se, "ppv": self.ppv}


def _percent(right: int, wrong: int) -> float | None:
    return 100 * right / (right + wrong) if right + wrong else None


def _mean(values: Iterable[float | None]) -> float | None:
    defined = [value for value in values if value is not None]
    return fmean(defined) if defined else None
