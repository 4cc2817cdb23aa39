"""Stage 1: from beat times to windows of normal-to-normal (NN) intervals.

An interval is NN if it is plausible and both of its beats are normal. A beat without a label is judged by its
interval, which must lie within a fifth of the median of the last five, or within an eighth of an NN interval just
before it. An early beat is ectopic, so the interval after it goes too. A late one may only follow a missed beat.
"""

from collections import deque
from dataclasses import dataclass, field
from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

from ..arithmetic import Ints
from ..errors import InputError
from .binding import Binding

HISTORY = 5
USUAL_PARTS, GRADUAL_PARTS = 5, 8
LONGEST_GAP = 2**15 - 1
"""In one entry of a series."""
FEWEST_INTERVALS, MOST_INTERVALS = 20, 2**16 - 1
"""A window with fewer RR intervals is not reported, and the count stops at the most."""


class Beat(IntEnum):
    """`HRV_BEAT_*` in C."""

    NORMAL = 0
    ECTOPIC = 1
    UNLABELLED = 2


@dataclass(frozen=True, eq=False)
class BeatTimes:
    times: Ints
    """In counts of a clock. The C takes them modulo 2**32."""
    fs: float
    labels: NDArray[np.uint8]
    """Each a `Beat`."""
    breaks: NDArray[np.bool_]
    """Whether beats may have been lost just before each."""

    def __post_init__(self) -> None:
        if not len(self.times) == len(self.labels) == len(self.breaks):
            raise InputError(f"{len(self.times):,} beats need as many labels and breaks")
        steps = np.diff(self.times)
        if len(bad := np.flatnonzero((steps < 0) | (steps >= 2**32))):
            cure = "sort the beats" if steps[bad[0]] < 0 else "split the recording there"
            raise InputError(f"beat {bad[0] + 2:,} is {steps[bad[0]] / self.fs:g} s after the one before: {cure}")

    def __len__(self) -> int:
        return len(self.times)

    def __getitem__(self, which: slice) -> "BeatTimes":
        return BeatTimes(self.times[which], self.fs, self.labels[which], self.breaks[which])

    @property
    def seconds(self) -> float:
        return float(np.ptp(self.times)) / self.fs if len(self) else 0.0


@dataclass
class Window:
    """The intervals that end within one span of time. Spans count from the first beat."""

    number: int
    rr_count: int = 0
    covered: int = 0
    """Ticks within RR intervals no longer than an NN interval can be."""
    series: list[int] = field(default_factory=list)
    """An entry above zero is an NN interval. Any other is minus the ticks of a gap between two."""
    end: int = 0
    """Of the last NN interval, in ticks from the first beat."""

    def add(self, nn: int, end: int, follows: bool, capacity: int) -> None:
        gaps = []
        if self.series and not follows:
            whole, rest = divmod(end - nn - self.end, LONGEST_GAP)
            gaps = [-LONGEST_GAP] * whole + [-rest]
        if len(self.series) + len(gaps) < capacity:
            self.series += [*gaps, nn]
            self.end = end


def split(beats: BeatTimes, binding: Binding, use_labels: bool) -> tuple[list[Window], list[int]]:
    """The windows that are reported, and for each beat the NN interval that it ends, or 0."""
    up, down = binding.ticks_per_count.as_integer_ratio()
    shortest, longest, length, capacity = binding.shortest, binding.longest, binding.window, binding.capacity
    times = beats.times.tolist()
    labels = beats.labels.tolist() if use_labels else [Beat.UNLABELLED] * len(times)
    history: deque[int] = deque(maxlen=HISTORY)
    windows, found = [Window(0)], list[int]()
    now, last_nn, last_normal = 0, 0, False
    for time, label, broken in zip(times, labels, beats.breaks.tolist(), strict=True):
        rr = (time - times[0]) * up // down - now
        now += rr
        if now // length != windows[-1].number:
            windows.append(Window(now // length))
        window, linked = windows[-1], bool(found) and not broken
        if linked:
            window.rr_count = min(window.rr_count + 1, MOST_INTERVALS)
            window.covered += rr if rr <= longest else 0

        fits = plausible = linked and shortest <= rr <= longest
        early = linked and rr < shortest
        if plausible:
            usual = sorted(history)[HISTORY // 2] if history else rr
            fits = USUAL_PARTS * abs(rr - usual) <= usual or GRADUAL_PARTS * abs(rr - last_nn) <= last_nn
            early = not fits and rr < usual
            history.extend([rr] * (1 if history else HISTORY))
        normal, usable = (not early, fits) if label == Beat.UNLABELLED else (label == Beat.NORMAL, plausible)

        nn = rr if usable and normal and last_normal else 0
        if nn:
            window.add(nn, now, window.end == now - nn and last_nn > 0, capacity)
        found.append(nn)
        last_nn, last_normal = nn, normal
    return [window for window in windows if window.rr_count >= FEWEST_INTERVALS], found


def timed(series: Ints) -> tuple[Ints, Ints]:
    """The NN intervals, and the ticks from the end of the first to the end of each."""
    return series[series > 0], np.abs(series).cumsum()[series > 0] - series[0]


def successive(series: Ints) -> tuple[Ints, Ints]:
    """The earlier and later of each two NN intervals that share a beat."""
    paired = (series[:-1] > 0) & (series[1:] > 0)
    return series[:-1][paired], series[1:][paired]
