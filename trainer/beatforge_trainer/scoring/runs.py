"""Compares one record's runs of V and S beats with its reference, by the method of `rxr` and ANSI/AAMI EC57."""

from dataclasses import dataclass

import numpy as np

from ..data.labels import Beats, inside
from ..reference.arithmetic import Ints
from ..reference.events import BEAT_CLASSES
from .counts import Detections

LONG = 6
RUN_LENGTHS = {"couplets": range(2, 3), "short_runs": range(3, LONG), "long_runs": range(LONG, LONG + 1)}
"""In beats. A longer run counts as `LONG`."""
RUN_CLASSES = {"V": ("VF", "VF"), "S": ("S", "AF")}
"""The classes of beat that make up each kind of run, and the episode that counts as a long one."""


@dataclass(frozen=True)
class Runs:
    """Those of one kind, on one side of the comparison."""

    samples: Ints
    """Of each beat in a run, even of one."""
    numbers: Ints
    """Which run each belongs to."""
    episodes: Ints

    @classmethod
    def of(cls, beats: Beats, classes: str, episodes: Ints) -> "Runs":
        wanted = np.isin(beats.classes, [BEAT_CLASSES.index(name) for name in classes])
        wanted &= ~inside(beats.samples, episodes)
        numbers = np.cumsum(~wanted) + np.searchsorted(episodes[:, 0], beats.samples)
        return cls(beats.samples[wanted], numbers[wanted], episodes)

    def listed(self, start: int) -> list[tuple[int, int, int]]:
        """The first sample, last sample and length of each run of two or more that reaches `start`."""
        parts = np.split(self.samples, np.flatnonzero(np.diff(self.numbers)) + 1)
        runs = [(part[0], part[-1], min(len(part), LONG)) for part in parts if len(part) > 1]
        runs += [(first, last, LONG) for first, last in self.episodes.tolist()]
        return [run for run in runs if run[1] >= start]

    def longest_between(self, first: int, last: int) -> int:
        if ((self.episodes[:, 0] <= last) & (self.episodes[:, 1] >= first)).any():
            return LONG
        low, high = np.searchsorted(self.samples, [first, last + 1])
        return int(np.unique(self.numbers[low:high], return_counts=True)[1].max(initial=0))


def score_runs(reference: Runs, test: Runs, window: int, start: int) -> dict[str, Detections]:
    """A run is true if, within `window` samples of it, the other side has one of its own group or a longer."""
    sides = [
        [(length, other.longest_between(first - window, last + window)) for first, last, length in own.listed(start)]
        for own, other in ((reference, test), (test, reference))
    ]
    scores = {}
    for name, lengths in RUN_LENGTHS.items():
        found, true = ([other >= lengths.start for own, other in side if own in lengths] for side in sides)
        scores[name] = Detections(sum(found), len(found), sum(true), len(true))
    return scores
