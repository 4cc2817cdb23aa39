"""Stage 7: what a classifier is told of a window, and which windows it judges."""

from collections.abc import Mapping, Sequence

from .arithmetic import LOG_BITS, ONE, UNDEFINED, log2
from .binding import Binding

NO_LABEL = 255
FLOOR = ONE // 16
"""Added before the logarithm, so that zero is not far from the least values."""
LEVEL_BITS = 10
MEAN_BITS = 8
LONGEST_MEMORY = 256
"""Windows. So many levels of 15 bits, with `MEAN_BITS` more, still fit 32 bits."""


class Features:
    """The level of each named index and then, with a `memory`, its running mean over about so many judged windows."""

    def __init__(self, names: Sequence[str], memory: int) -> None:
        self.names, self.memory = names, memory
        self.means, self.seen = [0] * len(names), 0

    def of_next(self, indices: Mapping[str, int]) -> list[int]:
        levels = [level(indices[name]) for name in self.names]
        if not self.memory:
            return levels
        self.seen = min(self.seen + 1, self.memory)
        pairs = zip(self.means, levels, strict=True)
        self.means = [(mean * (self.seen - 1) + (new << MEAN_BITS)) // self.seen for mean, new in pairs]
        return levels + [mean >> MEAN_BITS for mean in self.means]


def level(index: int) -> int:
    """A logarithm, as the indices span many decades. An undefined index counts as zero."""
    return (log2(FLOOR + (0 if index == UNDEFINED else index)) - log2(FLOOR)) >> (LOG_BITS - LEVEL_BITS)


def least_covered(binding: Binding) -> int:
    """Ticks. A classifier has only seen windows that are nearly whole."""
    return binding.window * 4 // 5
