"""Whether a beat has the patient's usual P wave, and whether the patient has one at all."""

from typing import Literal

import numpy as np

from ..arithmetic import Ints
from .base import BaseGroup, BeatTable
from .waves import WAVE_SHIFT, compare_with_mean, sample_around, scale_as_qrs

P_TICKS = range(-26, -6, 2)
"""From the centre of the QRS: 217 to 67 ms before it."""
P_SPAN = 4
"""The wave is a second difference over this many ticks, which leaves out wander and most of the last T wave."""


class PWave(BaseGroup):
    """Its unlikeness to the mean, the usual unlikeness (high in fibrillation), the last beat's, and its size."""

    group: Literal["p_wave"] = "p_wave"

    @property
    def width(self) -> int:
        return 4

    def measure(self, beats: BeatTable) -> Ints:
        before, middle, after = (sample_around(beats, np.array(P_TICKS) + away) for away in (-P_SPAN, 0, P_SPAN))
        curve = middle - ((before + after) >> 1)
        return np.column_stack(compare_with_mean(scale_as_qrs(beats, curve, WAVE_SHIFT - 1), beats.akin.tolist()))
