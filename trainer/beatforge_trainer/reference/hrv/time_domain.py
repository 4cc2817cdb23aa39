"""Stage 2: sums over the intervals and their differences. No difference is taken across a gap."""

from math import isqrt

import numpy as np

from ..arithmetic import Ints
from .arithmetic import ONE, deviation, milliseconds, percent, quotient
from .binding import Binding
from .intervals import successive, timed

FEWEST_PAIRS = 16
"""With fewer successive NN intervals, only the share that was set aside is defined."""
FEWEST_IN_MINUTE = 10


def measure(series: Ints, binding: Binding) -> dict[str, int]:
    grid = binding.grid_hz
    nn, times = timed(series)
    earlier, later = successive(series)
    changes, total = later - earlier, int(nn.sum())
    sizes, pairs = np.abs(changes), len(changes)

    threes = (series[:-2] > 0) & (series[1:-1] > 0) & (series[2:] > 0)
    steps = np.diff(series)
    inflections = (steps[:-1] * steps[1:] <= 0) & threes

    minutes = np.split(nn, np.flatnonzero(np.diff(times // (60 * grid))) + 1)
    deviations = [milliseconds(deviation(minute), grid) for minute in minutes if len(minute) >= FEWEST_IN_MINUTE]
    return {
        "mean_nn": quotient(1000 * ONE * total, grid * len(nn)),
        "mean_hr": quotient(60 * ONE * grid * len(nn), total),
        "sdnn": milliseconds(deviation(nn), grid),
        "rmssd": milliseconds(isqrt(int(changes @ changes) * ONE**2 // pairs), grid),
        "sdsd": milliseconds(deviation(changes), grid),
        "pnn50": percent(int((1000 * sizes > 50 * grid).sum()), pairs),
        "pnn20": percent(int((1000 * sizes > 20 * grid).sum()), pairs),
        "pip": percent(int(inflections.sum()), int(threes.sum())),
        "sd1": milliseconds(deviation(changes, 2), grid),
        "sd2": milliseconds(deviation(earlier + later, 2), grid),
        "dalton_dsd": quotient(sum(deviations), len(deviations)),
        "dalton_mabb": quotient(1000 * ONE * int(sizes.sum()), 2 * grid * pairs),
    }
