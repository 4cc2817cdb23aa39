"""Linear axes for the charts of `templates/charts.svg`."""

from dataclasses import dataclass
from math import ceil, floor, log10
from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

MOST_TICKS = 7


@dataclass(frozen=True)
class Axis:
    title: str
    ticks: tuple[float, ...]
    length: int
    """In the drawing's units."""

    @classmethod
    def spanning(cls, title: str, low: float, high: float, length: int) -> Self:
        """From a round number at or below `low` to one at or above `high`."""
        high = high if high > low else low + 1
        decade = 10.0 ** floor(log10((high - low) / MOST_TICKS))
        step = next(decade * size for size in (1, 2, 5, 10) if (high - low) / (decade * size) <= MOST_TICKS)
        return cls(title, tuple(step * n for n in range(floor(low / step), ceil(round(high / step, 9)) + 1)), length)

    def place(self, values: ArrayLike) -> NDArray[np.float64]:
        return np.asarray((np.asarray(values) - self.ticks[0]) * self.length / (self.ticks[-1] - self.ticks[0]))

    @property
    def marks(self) -> list[tuple[float, str]]:
        return [(float(self.place(tick)), f"{tick:,.6g}") for tick in self.ticks]


def points(across: Axis, up: Axis, x: ArrayLike, y: ArrayLike) -> str:
    """For a polyline."""
    return " ".join(f"{a:.1f},{up.length - b:.1f}" for a, b in zip(across.place(x), up.place(y), strict=True))
