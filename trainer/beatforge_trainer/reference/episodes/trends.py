"""Running means at several speeds, which let a small classifier weigh the last moment against the last minute."""

import numpy as np

from ..arithmetic import Ints

TREND_BITS = 3
"""Fraction bits of a mean. Observations are within 12 bits and a sign."""


def trends(observations: Ints, shifts: tuple[int, ...]) -> Ints:
    """After each row, its columns' means for each shift in turn. All move faster over the first rows."""
    rows = np.tile(observations << TREND_BITS, len(shifts))
    slowest = np.repeat(shifts, observations.shape[1])
    means = np.zeros(rows.shape[1], np.int64)
    for count, row in enumerate(rows, 1):
        if count <= 1 << max(shifts):
            shift = np.minimum(slowest, count.bit_length() - 1)
            half = 1 << shift >> 1
        means += (row - means + half) >> shift
        row[:] = means
    return rows
