"""The QRS as a sum of Hermite functions."""

from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from ..arithmetic import Ints
from ..binding import TICK_HZ
from .linear import LinearGroup, to_weights


class Hermite(LinearGroup):
    """Inner products with the orthonormal functions. Their width is fixed, and not fitted to each beat."""

    group: Literal["hermite"] = "hermite"
    count: Annotated[int, Field(ge=1, le=16)] = 8
    sigma_ms: Annotated[int, Field(ge=10, le=80)] = 25
    reach: Annotated[int, Field(ge=4, le=31)] = 15
    """Ticks either side of the centre."""

    @property
    def width(self) -> int:
        return self.count

    @property
    def ticks(self) -> range:
        return range(-self.reach, self.reach + 1)

    @property
    def matrix(self) -> Ints:
        sigma = self.sigma_ms * TICK_HZ / 1000
        time = np.array(self.ticks) / sigma
        functions = [np.zeros_like(time), np.exp(-(time**2) / 2) / np.sqrt(sigma * np.sqrt(np.pi))]
        for order in range(1, self.count):
            functions.append(np.sqrt(2 / order) * time * functions[-1] - np.sqrt(1 - 1 / order) * functions[-2])
        return to_weights(functions[1:])
