"""Cumulants of the second, third and fourth order. Gaussian noise adds nothing to the last two."""

from math import sqrt
from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from ..arithmetic import Ints
from .base import BeatTable
from .unit import STATISTIC_BITS, UNIT_BITS, UnitGroup

DROP = 2 * UNIT_BITS - 2 * STATISTIC_BITS
"""Leaves a sum of products twice the features' fraction bits."""


class Cumulants(UnitGroup):
    """The diagonal slices, at unit variance. At a lag of 0 they are 1, the skewness and the excess kurtosis."""

    group: Literal["cumulants"] = "cumulants"
    lags: Annotated[tuple[Annotated[int, Field(ge=0, le=15)], ...], Field(min_length=1, max_length=16)] = (0, 2, 4, 8)
    """In ticks."""

    @property
    def width(self) -> int:
        return 3 * len(self.lags)

    @property
    def root_of_points(self) -> int:
        return round(sqrt(self.points) * (1 << STATISTIC_BITS))

    def measure(self, beats: BeatTable) -> Ints:
        unit = self.unit_excerpt(beats)
        square = unit * unit >> UNIT_BITS
        powers = unit, square, square * unit >> UNIT_BITS
        columns = []
        for lag in self.lags:
            second, third, fourth = ((unit[:, : self.points - lag] * p[:, lag:]).sum(axis=1) >> DROP for p in powers)
            columns += [second, third * self.root_of_points >> STATISTIC_BITS, fourth * self.points - 3 * second]
        return np.column_stack([column >> STATISTIC_BITS for column in columns])
