"""Places a beat at its R peak: the tallest deflection, in the direction that its kind of beat leans."""

from dataclasses import dataclass

import numpy as np

from .arithmetic import OCTAVE, Ints, logs
from .binding import SUBTICKS
from .shape import excerpts

SEARCH = 5
"""Ticks either side of the centre."""
BASELINE = 8
"""The baseline is the mean of the signal this many ticks before and after the centre."""
FAVOUR_UP = OCTAVE // 2


@dataclass(frozen=True)
class Peaks:
    """A value for each candidate."""

    top: Ints
    """In subticks from the start of the input, as is `bottom`."""
    bottom: Ints
    lean: Ints
    """The log of how far the top is from the baseline, over how far the bottom is."""


def find_peaks(signal: Ints, centres: Ints) -> Peaks:
    """Finds the highest and the lowest point near each centre."""
    ticks = centres // SUBTICKS
    window = excerpts(signal, ticks, np.arange(-BASELINE, BASELINE + 1))
    window = window - ((window[:, :1] + window[:, -1:]) >> 1)
    top, height = _summit(window)
    bottom, depth = _summit(-window)
    lean = np.clip(logs(np.maximum(height, 0)) - logs(np.maximum(depth, 0)) + FAVOUR_UP, -OCTAVE, OCTAVE)
    start = (ticks - BASELINE) * SUBTICKS - SUBTICKS // 2  # the middle of a tick, less the notch's lag of one
    return Peaks(start + top, start + bottom, lean)


def _summit(window: Ints) -> tuple[Ints, Ints]:
    """The subtick of each row's maximum, by a parabola through it and its neighbours, and its height."""
    at = BASELINE - SEARCH + window[:, BASELINE - SEARCH : BASELINE + SEARCH + 1].argmax(axis=1)
    before, height, after = np.take_along_axis(window, at[:, None] + [-1, 0, 1], axis=1).T
    rise, fall = np.maximum(height - before, 0), np.maximum(height - after, 0)
    return at * SUBTICKS - SUBTICKS // 2 + (2 * SUBTICKS * rise + rise + fall) // (2 * (rise + fall) + 1), height
