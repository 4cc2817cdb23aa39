"""Tells a signal that cannot be read from a heart that has paused."""

from typing import NamedTuple

from .arithmetic import OCTAVE, follow
from .binding import SECOND, SUBTICKS
from .candidates import REACH
from .condition import FRAME_SUBTICKS, GAP, Frames

PATIENCE = 30
"""Frames (2 s) of constant or busy signal, with no beat, that open an episode."""
RAIL_WEIGHT = 8
"""A constant frame that a jump led into counts this many times, so a rail opens one in a quarter of a second."""
RESTLESS = 7 * OCTAVE - OCTAVE // 4
"""The least activity that counts as busy: that of about 0.03 mV a tick."""
ABOVE_USUAL = 3 * OCTAVE // 2
"""Busy also means this far above the calmest frames between the last beats."""
MARGIN = 7 * SUBTICKS
"""An episode keeps this far from the centre of a beat, which is further than its peak can be."""
SETTLING = SECOND // 5
OLDEST = 30 * SECOND
"""A boundary is dated back no further."""
NO_CALM = 17 * OCTAVE


class Boundary(NamedTuple):
    """The start or the end of an unreadable episode."""

    frame: int
    """When it was decided."""
    opens: bool
    time: int
    """In subticks."""


class Quality:
    """Watches the frames that candidates come from, so it runs `REACH` frames behind the input."""

    def __init__(self, frames: Frames) -> None:
        seen = zip(frames.activity.tolist(), frames.constant.tolist(), frames.gap.tolist(), strict=True)
        self._frames: list[tuple[int, bool, bool]] = [(0, True, False)] * REACH + list(seen)
        self.troubles: list[int] = []
        """After each frame. Trouble rises with a bad frame and falls with a good one, and a beat clears it."""
        self.boundaries: list[Boundary] = []
        self.unreadable = False
        self.broken = True
        """Whether no interval can be measured from the last beat."""
        self._trouble = 0
        self._turn = 0
        """The time at which the next boundary will be dated."""
        self._usual = 0
        self._calmest = NO_CALM

    def advance(self, last_frame: int) -> None:
        """Catches up with the input."""
        busy = max(RESTLESS, self._usual + ABOVE_USUAL)
        for frame in range(len(self.troubles), last_frame + 1):
            activity, constant, gap = self._frames[frame]
            end = (frame - REACH + 1) * FRAME_SUBTICKS
            if activity < self._calmest:
                self._calmest = activity
            if gap:
                self._turn = max(self._turn, end - FRAME_SUBTICKS - GAP * SUBTICKS)

            if gap or constant or activity > busy:
                weight = PATIENCE if gap else RAIL_WEIGHT if constant and activity > RESTLESS else 1
                self._trouble = min(self._trouble + weight, PATIENCE)
                if self._trouble == PATIENCE and not self.unreadable:
                    self._cross(frame)
                if self.unreadable:
                    self._turn = max(self._turn, end)
            else:
                self._trouble = max(self._trouble - 2, 0)
                if self._trouble == 0:
                    if self.unreadable:
                        self._cross(frame)
                    self._turn = max(self._turn, end)
            self.troubles.append(self._trouble)

    def allows(self, frame: int, centre: int) -> bool:
        """A beat cannot lie in a gap, or before the last boundary, which has been reported."""
        return centre >= self._last_boundary + MARGIN and not self._frames[frame][2]

    def is_unsettled(self, centre: int) -> bool:
        """In an episode, or just after one or after power-on, when the front end may still be ringing."""
        return self.unreadable or centre < self._last_boundary + SETTLING

    @property
    def _last_boundary(self) -> int:
        return self.boundaries[-1].time if self.boundaries else 0

    def note_beat(self, frame: int, centre: int) -> None:
        """A beat shows that the signal can be read."""
        if self.unreadable:
            self._turn = min(self._turn, centre - MARGIN)
            self._cross(frame)
        self._turn = centre + MARGIN
        self._trouble = 0
        self._usual = follow(self._usual, self._calmest, 2)
        self._calmest = NO_CALM
        self.broken = False

    def _cross(self, frame: int) -> None:
        self.unreadable = not self.unreadable
        self.broken = True
        self.boundaries.append(Boundary(frame, self.unreadable, max(self._turn, (frame + 1) * FRAME_SUBTICKS - OLDEST)))
