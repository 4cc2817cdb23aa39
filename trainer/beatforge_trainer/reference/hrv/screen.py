"""Stage 7: what a classifier is told of a window, and which windows it judges."""

from .arithmetic import LOG_BITS, ONE, UNDEFINED, log2
from .binding import Binding

NO_LABEL = 255
FLOOR = ONE // 16
"""Added before the logarithm, so that zero is not far from the least values."""
FEATURE_BITS = 10
CENTRE = 16 << FEATURE_BITS


def feature(index: int) -> int:
    """A logarithm, as the indices span many decades. An undefined index counts as zero."""
    return (log2(FLOOR + (0 if index == UNDEFINED else index)) >> (LOG_BITS - FEATURE_BITS)) - CENTRE


def least_covered(binding: Binding) -> int:
    """Ticks. A classifier has only seen windows that are nearly whole."""
    return binding.window * 4 // 5
