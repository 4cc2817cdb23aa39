"""Stage 4: the shape of the intervals' histogram, and of the Poincare map's radii."""

from math import isqrt

import numpy as np

from ..arithmetic import Ints
from .arithmetic import ONE, milliseconds, quotient
from .binding import Binding
from .intervals import successive

TRIANGLE_BINS_HZ, STRESS_BINS_HZ = 128, 20
"""Bins in a second, counted from an interval of zero."""


def measure(series: Ints, binding: Binding) -> dict[str, int]:
    grid, nn = binding.grid_hz, series[series > 0]
    earlier, later = successive(series)
    squared_radii = np.sort(earlier**2 + later**2).tolist()
    lower, upper = (isqrt(squared_radii[(quarters * len(earlier) - 1) // 4] * ONE**2) for quarters in (1, 3))
    fine, coarse = (np.bincount(nn * rate // grid) for rate in (TRIANGLE_BINS_HZ, STRESS_BINS_HZ))
    twice_mode = 2 * int(coarse.argmax()) + 1
    return {
        "de_haan_ltv": milliseconds(upper - lower, grid),
        "triangular_index": quotient(ONE * len(nn), int(fine.max())),
        "stress_index": quotient(
            100 * ONE * STRESS_BINS_HZ * grid * int(coarse.max()), len(nn) * twice_mode * int(np.ptp(nn))
        ),
    }
