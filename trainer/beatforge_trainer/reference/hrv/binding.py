"""Derives every constant that depends on the beat clock, the grid and the window, in exact arithmetic."""

from dataclasses import dataclass
from fractions import Fraction
from math import ceil

from ..errors import InputError

SHORTEST_S, LONGEST_S = Fraction(3, 10), 2
"""No NN interval lies outside these."""
SLOWEST_HZ, FASTEST_HZ = 20, 1_000_000
FINEST_GRID_HZ = 16_000
"""The longest interval still fits 15 bits, and both 1 ms and 1/128 s are whole."""
SHORTEST_WINDOW_S, LONGEST_WINDOW_S = 30, 1800


@dataclass(frozen=True)
class Binding:
    fs: float
    """The rate of the clock that beat times count."""
    grid_hz: int
    """The rate of the ticks that the stages count."""
    window_s: int

    @property
    def ticks_per_count(self) -> Fraction:
        return self.grid_hz / Fraction(self.fs).limit_denominator(1000)

    @property
    def window(self) -> int:
        return self.window_s * self.grid_hz

    @property
    def shortest(self) -> int:
        return ceil(SHORTEST_S * self.grid_hz)

    @property
    def longest(self) -> int:
        return LONGEST_S * self.grid_hz

    @property
    def capacity(self) -> int:
        """Entries in a window's series: enough for the fastest rhythm."""
        return ceil(self.window_s / SHORTEST_S)

    @property
    def fine_bits(self) -> int:
        """By which an interval can be shifted up within 15 bits."""
        return 15 - self.longest.bit_length()


def bind(fs: float, window_s: int, grid_hz: int | None) -> Binding:
    """Without a grid the stages count the clock's own ticks, unless those are too fine or its rate is not whole."""
    if not SLOWEST_HZ <= fs <= FASTEST_HZ:
        raise InputError(f"the clock of the beat times must run at {SLOWEST_HZ} to {FASTEST_HZ:,} Hz, not {fs:g}")
    own = int(fs) if fs == int(fs) and fs <= FINEST_GRID_HZ else FINEST_GRID_HZ
    return Binding(float(fs), grid_hz or own, window_s)
