"""Stage 6: two slopes on log-log axes, by Higuchi's method and by detrended fluctuation. The gaps are closed up."""

from collections.abc import Sequence

import numpy as np

from ..arithmetic import Ints
from .arithmetic import FRACTION_BITS, LOG_BITS, UNDEFINED, log2, quotient, weigh

LAGS = range(1, 11)
BOXES = range(4, 17)
WEIGHT_BITS = 20
LENGTH_BITS = 16


def _slope_weights(scales: range, factor: float) -> tuple[int, ...]:
    """A least-squares slope is a weighted sum."""
    centred = np.log2(scales) - np.log2(scales).mean()
    return tuple(round(weight) for weight in factor * 2**WEIGHT_BITS * centred / (centred @ centred))


LAG_WEIGHTS = _slope_weights(LAGS, -1)
BOX_WEIGHTS = _slope_weights(BOXES, 1 / 2)
"""Halved, as the fluctuations are squared."""


def measure(nn: Ints) -> dict[str, int]:
    return {
        "higuchi_dimension": _slope(LAG_WEIGHTS, [_curve_length(nn, lag) for lag in LAGS]),
        "dfa_alpha1": _slope(BOX_WEIGHTS, [_fluctuation(nn, box) for box in BOXES]),
    }


def _slope(weights: Sequence[int], ratios: list[tuple[int, int]]) -> int:
    """Not below zero."""
    if not all(above and below for above, below in ratios):
        return UNDEFINED
    slope = weigh(weights, [log2(above) - log2(below) for above, below in ratios])
    return quotient(max(slope, 0), 1 << (WEIGHT_BITS + LOG_BITS - FRACTION_BITS))


def _curve_length(nn: Ints, lag: int) -> tuple[int, int]:
    """As a ratio, less the factors that every lag shares."""
    moves = np.abs(nn[lag:] - nn[:-lag]).tolist()
    walks = [moves[start::lag] for start in range(lag)]
    return sum((sum(walk) << LENGTH_BITS) // len(walk) for walk in walks if walk), lag**3


def _fluctuation(nn: Ints, box: int) -> tuple[int, int]:
    """The mean square of the running sum about a line fitted to each box, as a ratio."""
    boxes = nn[: len(nn) // box * box].reshape(-1, box)
    sums = (boxes - boxes[:, :1]).cumsum(axis=1)  # any offset only tilts the line
    tilt = sums @ np.arange(1 - box, box, 2)
    residues = (box**2 - 1) * (box * (sums**2).sum(axis=1) - sums.sum(axis=1) ** 2) - 3 * tilt**2
    return int(residues.sum()), len(boxes) * box**2 * (box**2 - 1)
