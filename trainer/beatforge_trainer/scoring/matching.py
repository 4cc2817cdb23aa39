"""Pairs reference and test beats one to one, by the rule of PhysioNet's `bxb`."""

import math

import numpy as np

from ..reference.arithmetic import Ints

WINDOW_MS = 150


def match_window(fs: float) -> int:
    """In samples. Rounded half up, as `bxb` rounds it."""
    return math.floor(WINDOW_MS * fs / 1000 + 0.5)


def match(reference: Ints, test: Ints, fs: float) -> tuple[Ints, Ints]:
    """The indexes of the paired reference beats, and of their partners. Both inputs are samples in time order."""
    window = match_window(fs)
    # Two beats at the far ends of time give every real one a successor. They differ, so that they do not pair.
    truths, guesses = [*reference.tolist(), 2**61, 2**61], [*test.tolist(), 2**62, 2**62]
    pairs = []
    i = j = 0
    while i < len(reference) and j < len(test):
        truth, guess = truths[i], guesses[j]
        if guess < truth:
            paired = _pairs(guess, guesses[j + 1], truth, truths[i + 1], window)
        else:
            paired = _pairs(truth, truths[i + 1], guess, guesses[j + 1], window)
        if paired:
            pairs.append((i, j))
        i += paired or guess >= truth
        j += paired or guess < truth
    indexes = np.array(pairs, dtype=np.int64).reshape(-1, 2)
    return indexes[:, 0], indexes[:, 1]


def _pairs(early: int, rival: int, late: int, after_late: int, window: int) -> bool:
    """Whether `early` takes `late`. The next beat of its own file wins if as near, unless it has a nearer partner."""
    gap, rival_gap = late - early, abs(late - rival)
    return gap <= window and (gap < rival_gap or abs(after_late - rival) < rival_gap)
