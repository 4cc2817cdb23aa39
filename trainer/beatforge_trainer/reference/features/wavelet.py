"""Detail coefficients of the stationary wavelet transform."""

from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from ..arithmetic import Ints
from .excerpt import Tick
from .linear import LinearGroup, to_weights

FILTERS = {"spline": ((1 / 8, 3 / 8, 3 / 8, 1 / 8), (2, -2)), "haar": ((1 / 2, 1 / 2), (1 / 2, -1 / 2))}
"""Low-pass and high-pass. `spline` is the quadratic spline, whose details are smoothed slopes. All are exact in Q12."""


class Wavelet(LinearGroup):
    """One level, at evenly spaced ticks. Level 1 is about 30 to 60 Hz, and each further level an octave lower."""

    group: Literal["wavelet"] = "wavelet"
    wavelet: Literal["spline", "haar"] = "spline"
    level: Annotated[int, Field(ge=1, le=4)] = 2
    first: Tick = -10
    step: Annotated[int, Field(ge=1, le=8)] = 2
    points: Annotated[int, Field(ge=1, le=64)] = 12

    @property
    def width(self) -> int:
        return self.points

    @property
    def taps(self) -> Ints:
        """The cascade of dilated filters as one, earliest tick first."""
        low, high = FILTERS[self.wavelet]
        cascade = np.ones(1)
        for level, weights in enumerate([*[low] * (self.level - 1), high]):
            dilated = np.zeros((len(weights) - 1 << level) + 1)
            dilated[:: 1 << level] = weights
            cascade = np.convolve(cascade, dilated)
        return to_weights(cascade[::-1])

    @property
    def ticks(self) -> range:
        half = len(self.taps) // 2
        return range(self.first - half, self.first + self.step * (self.points - 1) + half)

    @property
    def matrix(self) -> Ints:
        taps, last = self.taps, self.step * (self.points - 1)
        return np.array([np.pad(taps, (start, last - start)) for start in range(0, last + 1, self.step)])
