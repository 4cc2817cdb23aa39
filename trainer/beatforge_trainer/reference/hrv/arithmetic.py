"""The helpers that the HRV stages share. Python's integers are exact, so an overflow in the C shows as a mismatch."""

from collections.abc import Sequence
from math import isqrt

from ..arithmetic import Ints

FRACTION_BITS = 12
ONE = 1 << FRACTION_BITS
"""Every index is unsigned, in these parts of its unit."""
UNDEFINED = 2**32 - 1
LOG_BITS = 16


def quotient(dividend: int, divisor: int) -> int:
    """An index: to the nearest, saturated, and `UNDEFINED` for a divisor of zero."""
    return min((dividend + divisor // 2) // divisor, UNDEFINED - 1) if divisor else UNDEFINED


def percent(part: int, whole: int) -> int:
    return quotient(100 * ONE * part, whole)


def milliseconds(ticks: int, grid_hz: int) -> int:
    """Both in parts of `ONE`."""
    return quotient(1000 * ticks, grid_hz)


def deviation(values: Ints, share: int = 1) -> int:
    """The root of the sample variance over `share`, in parts of `ONE`, rounded down."""
    count, total, squares = len(values), int(values.sum()), int(values @ values)
    return isqrt((count * squares - total**2) * ONE**2 // (count * (count - 1) * share))


def log2(value: int) -> int:
    """Of a positive number, with `LOG_BITS` after the point. Each squaring of its top 31 bits gives one more."""
    result = value.bit_length() - 1
    mantissa = value << 30 >> result
    for _ in range(LOG_BITS):
        mantissa = mantissa * mantissa >> 30
        carry = mantissa >> 31
        result, mantissa = 2 * result + carry, mantissa >> carry
    return result


def weigh(weights: Sequence[int], values: Sequence[int]) -> int:
    return sum(weight * value for weight, value in zip(weights, values, strict=True))
