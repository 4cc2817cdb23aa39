"""What the AF classifier is told at each beat: how disordered the intervals are, and whether P waves repeat."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from ..arithmetic import OCTAVE, Ints, logs
from ..events import LABELS
from .trends import trends

AF_MEMORY = 12
"""Earlier intervals with which each is compared."""
AF_LAG = 9
"""A score is about the rhythm this many intervals ago, so it has seen both sides of that moment."""
AF_SHIFTS = (2, 4, 6)
AF_OBSERVATIONS = 16
AF_INPUTS = AF_OBSERVATIONS * len(AF_SHIFTS)
LIKE = 8
"""Intervals within 2% are alike."""
LEAP = 64
"""A change of 19%. A larger one says no more."""


def conducted(labels: Ints, rr_ms: Ints) -> NDArray[np.bool_]:
    """Which beats end an interval that tells of the atria: a known one, with no ventricular or doubtful beat in it.

    S beats stay, since in fibrillation any beat may look early. Their pattern in time gives them away.
    """
    plain = labels <= LABELS.index("S")
    return np.asarray(plain & np.append(False, plain)[:-1] & (rr_ms > 0))


def measure_af(rr_ms: Ints, p_waves: Ints | None) -> Ints:
    """A row for each conducted beat. `p_waves` are the features of that group, where there is a signal."""
    if not len(rr_ms):
        return np.zeros((0, AF_INPUTS), np.int64)
    intervals = logs(rr_ms)
    past = sliding_window_view(np.pad(intervals, (AF_MEMORY + 1, 0), "edge"), AF_MEMORY + 2)[:, ::-1]
    own, last, second, third = past.T[:4]
    apart = np.abs(past[:, 1:-1] - own[:, None])
    # As in sample entropy: a pair of intervals that has been seen before speaks for order.
    pair_apart = np.maximum(apart, np.abs(past[:, 2:] - last[:, None]))
    middle = np.median(past[:, :3], axis=1).astype(np.int64)
    last_middle = np.median(past[:, 1:4], axis=1).astype(np.int64)
    distances = [
        apart[:, 0],
        apart[:, 1],
        apart[:, :3].min(axis=1),
        pair_apart.min(axis=1),
        np.abs(middle - last_middle),  # a median of three ignores a lone early beat and its pause
        np.abs(own + last - second - third) >> 1,
    ]
    observations = [
        *(4 * np.minimum(distance, LEAP) for distance in distances),
        OCTAVE * (apart[:, 0] < LIKE),
        OCTAVE * (apart[:, 0] > 2 * LEAP),
        OCTAVE * ((own > last) != (last > second)),
        32 * (apart < LIKE).sum(axis=1),
        32 * (pair_apart < 2 * LIKE).sum(axis=1),
        np.clip(own - middle, -OCTAVE, OCTAVE),
        own - 10 * OCTAVE,
    ]
    atria = np.zeros((len(own), 3), np.int64)
    if p_waves is not None:
        unlikeness, size = np.maximum(p_waves[:, 0], -8 * OCTAVE), p_waves[:, 3]
        atria[:] = np.column_stack([np.full(len(own), OCTAVE), unlikeness, (size >> 1) - 4 * OCTAVE])
    return trends(np.column_stack([*observations, atria]), AF_SHIFTS)
