"""How early a beat is, and whether that means anything in the rhythm around it."""

from typing import Literal

import numpy as np

from ..arithmetic import OCTAVE, Ints, clamp, follow, log, logs
from ..binding import SECOND
from .base import BaseGroup, BeatTable

RESTING = log(SECOND * 5 // 6)
ON_TIME = 20
"""Within 5.5% of the recent interval."""
ABRUPT = 40
"""A change of 11%, which the sinus node does not make from one beat to the next."""
RACING = 100
"""A third faster."""


class Rhythm(BaseGroup):
    """Intervals are logs, so their differences are ratios."""

    group: Literal["rhythm"] = "rhythm"

    @property
    def width(self) -> int:
        return 12

    def measure(self, beats: BeatTable) -> Ints:
        recent = anchor = last = second_last = third_last = RESTING
        """`recent` is between normal beats. `anchor` is the interval before any run of early beats."""
        mean = SECOND * 5 // 6 << 3  # of about 128 intervals, in eighths of a subtick
        count = run = jump = unevenness = disorder = 0
        punctuality, last_akin = OCTAVE // 2, True
        rows, expected = [], []
        for subticks, akin in zip(beats["interval"].tolist(), beats.akin.tolist(), strict=True):
            interval = log(subticks) if subticks else recent
            if subticks and not count:
                recent = anchor = last = second_last = third_last = interval
            step = interval - last
            context = (log(mean >> 3) - recent if count else 0, recent - RESTING, unevenness, disorder, punctuality)
            rows.append(
                (interval - recent, step, anchor - interval, log(run) >> 2, jump, min(count, 16) * 16, *context)
            )
            expected.append((interval, recent))

            if subticks:
                if akin and last_akin:
                    unevenness += clamp(4 * abs(step) - unevenness, 8)  # a running median
                    punctuality = follow(punctuality, OCTAVE * (abs(interval - recent) < ON_TIME), 4)
                    recent += clamp(follow(0, interval - recent, min(count, 2)), 16 if count > 4 else OCTAVE)
                # Bigeminy and trigeminy repeat an earlier interval. Fibrillation does not.
                novelty = min(abs(step), abs(interval - second_last), abs(interval - third_last))
                disorder += clamp(4 * novelty - disorder, 6)
                jump = step if abs(step) > ABRUPT else jump - (jump >> 4)
                if interval < anchor - ABRUPT:
                    # A racing run is remembered for as long as it lasts. A milder one becomes the new normal.
                    run = min(run + 1, 255)
                    anchor -= interval > log(SECOND // 2) or interval > anchor - RACING
                else:
                    run, anchor = 0, follow(anchor, min(interval, anchor + OCTAVE // 4), 2)
                count = min(count + 1, 128)
                mean = follow(mean, subticks << 3, count.bit_length() - 1)
                last, second_last, third_last = interval, last, second_last
            last_akin = akin

        own, usual = np.array(expected, np.int64).reshape(-1, 2).T
        pause = beats.of_next(logs(beats["interval"]), usual) - own
        return np.column_stack([pause, np.array(rows, np.int64).reshape(-1, self.width - 1)])
