"""Plain RR ratios, for models that should not have all of `rhythm`."""

from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from ..arithmetic import Ints, follow, log, logs
from ..binding import SECOND
from .base import BaseGroup, BeatTable

Ratio = Literal["before", "after", "pause", "mean"]


class Intervals(BaseGroup):
    """As logs: the interval before the beat and the one after it over the mean, after over before, the mean over 1 s.

    An interval that is not known is taken to be the mean.
    """

    group: Literal["intervals"] = "intervals"
    ratios: Annotated[tuple[Ratio, ...], Field(min_length=1, max_length=4)] = ("before", "after", "pause", "mean")
    memory: Literal[4, 8, 16, 32, 64, 128] = 128
    """About how many intervals the mean is of. A long one outlasts a run of early beats."""

    @property
    def width(self) -> int:
        return len(self.ratios)

    def measure(self, beats: BeatTable) -> Ints:
        mean, count, means = SECOND << 3, 0, []  # in eighths of a subtick
        for subticks in beats["interval"].tolist():
            if subticks:
                count = min(count + 1, self.memory)
                mean = follow(mean, subticks << 3, count.bit_length() - 1)
            means.append(mean >> 3)
        usual = logs(np.array(means, np.int64))
        before = np.where(beats["interval"] > 0, logs(beats["interval"]), usual)
        after = beats.of_next(before, usual)
        ratios = {
            "before": before - usual,
            "after": after - usual,
            "pause": after - before,
            "mean": usual - log(SECOND),
        }
        return np.column_stack([ratios[name] for name in self.ratios])
