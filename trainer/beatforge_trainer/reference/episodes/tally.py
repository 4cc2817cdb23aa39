"""Turns votes into episodes, by a cumulative sum that dates each boundary back to the first vote for it."""

from collections.abc import Callable
from dataclasses import dataclass

from ..classifier import SCORE_ONE
from ..events import Kind
from .settings import STRONGEST_VOTE, Detector

MOST_DOUBT = 120 * SCORE_ONE

Report = Callable[[int, Kind, str, int], None]
"""Takes an event's sample, kind, label and interval."""


@dataclass(slots=True)
class Tally:
    """One kind of episode."""

    label: str
    report: Report
    is_open: bool = False
    evidence: int = 0
    """For a change."""
    doubt: int = 0
    """The same by a laxer count, which dates a classifier's episodes."""
    turn: int = 0
    """The sample at which that change would be dated."""

    def cross(self, sample: int) -> None:
        self.is_open, self.evidence, self.doubt = not self.is_open, 0, 0
        self.report(sample, Kind.EPISODE_START if self.is_open else Kind.EPISODE_END, self.label, 0)

    def close(self, sample: int) -> None:
        if self.is_open:
            self.cross(sample)
        self.evidence = self.doubt = 0

    def tips(self, vote: int, sample: int, to_open: int, to_close: int) -> bool:
        """Adds a vote, which above zero is for the episode from `sample` on. Says whether it is time to cross."""
        if not self.evidence:
            self.turn = sample
        self.evidence = max(self.evidence + (-vote if self.is_open else vote), 0)
        return self.evidence >= (to_close if self.is_open else to_open)

    def score_tips(self, score: int, sample: int, detector: Detector, lowest: int = -STRONGEST_VOTE) -> bool:
        """The same for a classifier's score. An end must overcome all of `hold`, but is dated by half of it."""
        hold = self.is_open * detector.hold * SCORE_ONE
        vote, dating_vote = (min(max(score + added, lowest), STRONGEST_VOTE) for added in (hold, hold // 2))
        turn = self.turn if self.doubt else sample
        self.doubt = min(max(self.doubt + (-dating_vote if self.is_open else dating_vote), 0), MOST_DOUBT)
        tipped = self.tips(vote, sample, detector.to_open * SCORE_ONE, detector.to_close * SCORE_ONE)
        self.turn = turn
        return tipped

    def count_majority(self, holds: bool, sample: int, needed: int) -> None:
        """Opens once a rule has held so many times more than it has failed, and closes on the reverse."""
        if self.tips(1 if holds else -1, sample, needed, needed):
            self.cross(self.turn)

    def count_streak(self, holds: bool, sample: int, needed: int) -> None:
        """Opens once a rule has held so many times in a row, and closes when it first fails."""
        if self.tips(1 if holds else -needed, sample, needed, 1):
            self.cross(self.turn)
