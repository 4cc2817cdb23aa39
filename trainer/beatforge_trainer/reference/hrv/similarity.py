"""Stage 5: how often runs of intervals recur. The gaps are closed up, and a distance is the largest difference."""

from math import log

import numpy as np

from ..arithmetic import Ints
from .arithmetic import LOG_BITS, ONE, UNDEFINED, deviation, log2, quotient

TOLERANCE_PARTS = 5
"""Runs match if they lie within this part of SDNN."""
LN2 = round(log(2) * 2**LOG_BITS)


def measure(nn: Ints) -> dict[str, int]:
    spread = deviation(nn) // ONE
    tolerance, near = spread // TOLERANCE_PARTS, spread // 2
    far = max(spread, near + 1)

    narrow = nn.astype(np.int16)  # for speed only: no difference can leave it
    apart = np.abs(narrow[:, None] - narrow)
    twos = np.maximum(apart[:-2, :-2], apart[1:-1, 1:-1])
    threes = np.maximum(twos, apart[2:, 2:])

    def pairs(within: np.ndarray) -> int:
        return (int(np.count_nonzero(within)) - len(within)) // 2

    # Whole distances up to r stand for true ones up to r + 1/2.
    octaves = log2(2 * far + 1) - log2(2 * near + 1)
    return {
        "sample_entropy": _growth(pairs(threes <= tolerance), pairs(twos <= tolerance), LN2, 2 ** (2 * LOG_BITS)),
        "correlation_dimension": _growth(pairs(threes <= near), pairs(threes <= far), 1, octaves),
    }


def _growth(fewer: int, more: int, factor: int, divisor: int) -> int:
    """`log2(more / fewer) * factor / divisor`."""
    return quotient((log2(more) - log2(fewer)) * factor * ONE, divisor) if fewer else UNDEFINED
