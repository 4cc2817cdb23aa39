"""The waveform itself."""

from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from ..arithmetic import Ints
from .excerpt import EARLIEST, LATEST, Tick
from .linear import WEIGHT_BITS, LinearGroup


class Samples(LinearGroup):
    group: Literal["samples"] = "samples"
    first: Tick = -30
    step: Annotated[int, Field(ge=1, le=8)] = 2
    points: Annotated[int, Field(ge=1, le=LATEST - EARLIEST + 1)] = 32

    @property
    def width(self) -> int:
        return self.points

    @property
    def ticks(self) -> range:
        return range(self.first, self.first + self.step * (self.points - 1) + 1)

    @property
    def matrix(self) -> Ints:
        return np.eye(len(self.ticks), dtype=np.int64)[:: self.step] << WEIGHT_BITS
