"""Stage 3: the Lomb-Scargle periodogram, which needs no resampling and invents nothing for the gaps.

Bin k is at k cycles a window. Its power is that of the sinusoid that best fits the intervals less their mean.
"""

from fractions import Fraction
from math import ceil, pi, sin

import numpy as np

from ..arithmetic import Ints
from .arithmetic import ONE, quotient
from .binding import Binding
from .intervals import timed

EDGES_HZ = (Fraction(4, 100), Fraction(15, 100), Fraction(40, 100))
"""Where LF starts, where HF starts, and where it ends."""
SINE_BITS = 14
SINES = tuple(round(2**SINE_BITS * sin(2 * pi * step / 256)) for step in range(257))
POWER_ONE = 16
"""Powers are in these parts of a squared fine tick."""
DEGENERATE_BITS = 10
"""A bin is empty if its sine and cosine are too alike at the beats: the determinant is then this far below N^2."""


def edges(binding: Binding) -> list[int]:
    """`EDGES_HZ` as bins."""
    return [ceil(edge * binding.window_s) for edge in EDGES_HZ]


def measure(series: Ints, binding: Binding) -> tuple[dict[str, int], list[int]]:
    """The indices, and the power in each bin from the first, in parts of `ONE` of a ms^2."""
    nn, times = timed(series)
    count, total = len(nn), int(nn.sum())
    first_lf, first_hf, end = edges(binding)
    centred = (nn << binding.fine_bits) - quotient(total << binding.fine_bits, count)
    phases = np.outer((np.arange(1, end) << 32) // binding.window, times)
    sines, cosines = _sine(phases), _sine(phases + 2**30)
    sums = (
        _shift(cosines @ centred, SINE_BITS - 2),
        _shift(sines @ centred, SINE_BITS - 2),
        _shift(cosines * cosines, SINE_BITS).sum(axis=1),
        _shift(cosines * sines, SINE_BITS).sum(axis=1),
    )
    # From half the mean heart rate on, a bin would only mirror a lower one.
    powers = [0] + [
        _power(count, *each) if 2 * number * total < count * binding.window else 0
        for number, each in enumerate(np.transpose(sums).tolist(), 1)
    ]

    def in_ms2(power: int) -> int:
        fine_hz = binding.grid_hz << binding.fine_bits
        return power * (10**6 * ONE // POWER_ONE) // fine_hz**2 * total // (count * binding.window)

    low, high = sum(powers[first_lf:first_hf]), sum(powers[first_hf:])
    indices = {
        "lf": quotient(in_ms2(low), 1),
        "hf": quotient(in_ms2(high), 1),
        "lf_hf": quotient(ONE * in_ms2(low), in_ms2(high)),
        "mean_psd": quotient(in_ms2(sum(powers)) * binding.window_s, end - 1),
    }
    return indices, [quotient(in_ms2(power), 1) for power in powers[1:]]


def _sine(phases: Ints) -> Ints:
    """A turn is 2**32."""
    table, step, part = np.array(SINES), (phases >> 24) & 255, (phases >> 16) & 255
    return np.asarray(table[step] + _shift(np.diff(table)[step] * part, 8))


def _shift(values: Ints, bits: int) -> Ints:
    return (values + (1 << bits >> 1)) >> bits


def _power(count: int, with_cosine: int, with_sine: int, cosines: int, mixed: int) -> int:
    """The sum of squares that the fit explains."""
    sines = (count << SINE_BITS) - cosines
    determinant = cosines * sines - mixed**2
    if determinant <= (count << SINE_BITS) ** 2 >> DEGENERATE_BITS:
        return 0

    def term(product: int, weight: int) -> int:
        size = abs(product) * (abs(weight) << SINE_BITS) // determinant
        return size if product * weight >= 0 else -size

    return max(0, term(with_cosine**2, sines) + term(with_sine**2, cosines) - 2 * term(with_cosine * with_sine, mixed))
