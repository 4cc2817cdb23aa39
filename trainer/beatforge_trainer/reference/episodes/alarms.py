"""Decides between VF, asystole, a pause and an unreadable signal, and holds back the beats of VF."""

from ..classifier import SCORE_ONE
from ..events import Kind
from .rules import Rules
from .settings import STRONGEST_VOTE, Episodes
from .tally import Report, Tally

BLIND = 45
"""Frames (3 s) of unreadable signal that interrupt a rhythm. Noise is not reported sooner, as it may prove to be VF."""
LOST_VOTE = -SCORE_ONE
"""A hop with lost samples counts against VF by no more than this, so a short loss does not end VF."""


class Alarms:
    """Takes the events of the other stages, and passes on those that stand."""

    def __init__(self, episodes: Episodes, report: Report, first_sample: int) -> None:
        self._episodes, self._report = episodes, report
        self._rules = Rules(episodes, report)
        self._vf, self._asystole, self._pause, self._unreadable = (
            Tally(label, report) for label in ("VF", "ASYSTOLE", "PAUSE", "UNREADABLE")
        )
        self._troubled = False
        """Whether `quality` has an episode open, reported or not."""
        self._blind = self._trouble = 0
        self._silence = 0
        """Calm frames since the last beat."""
        self._asystole.turn = self._earliest_vf = first_sample
        self._beat = (0, 0)
        """The sample and interval of the last beat."""
        self._waiting = False
        """Whether that was reported, and has no label yet."""
        self._muted = False
        """Whether it fell in VF."""

    @property
    def _suspects_vf(self) -> bool:
        return self._vf.is_open or self._vf.evidence > 0

    def note_boundary(self, sample: int, opens: bool) -> None:
        """Of an unreadable episode."""
        unreadable = self._unreadable
        self._troubled = opens
        if opens:
            unreadable.turn = sample
            return
        if not unreadable.is_open and not self._suspects_vf:
            unreadable.cross(unreadable.turn)
        if unreadable.is_open:
            unreadable.cross(max(sample, unreadable.turn))
            self._earliest_vf = max(self._earliest_vf, sample)

    def note_qrs(self, sample: int, rr_ms: int) -> None:
        rr_ms = 0 if self._muted else rr_ms
        if rr_ms >= self._episodes.limits.pause_ms and not self._asystole.is_open and not self._suspects_vf:
            self._pause.cross(self._beat[0])
            self._pause.cross(sample)
        self._end_silence(sample)
        self._beat, self._muted, self._waiting = (sample, rr_ms), self._vf.is_open, not self._vf.is_open
        if self._waiting:
            self._report(sample, Kind.QRS, "Q", rr_ms)

    def note_label(self, label: str, af_score: int | None) -> None:
        if self._waiting:
            sample, rr_ms = self._beat
            self._release_beat(label)
            if af_score is not None:
                self._rules.note_af(sample, af_score)
            self._rules.note_beat(sample, label, rr_ms)

    def note_window(self, score: int, lost: bool, sample: int, now: int) -> None:
        """The score is about the signal from `sample` on."""
        vf = self._vf
        self._earliest_vf = max(self._earliest_vf, sample)
        if vf.score_tips(score, self._earliest_vf, self._episodes.vf, LOST_VOTE if lost else -STRONGEST_VOTE):
            if not vf.is_open:
                self._make_way_for_vf()
            elif self._troubled:
                self._unreadable.turn = max(self._unreadable.turn, vf.turn)
            vf.cross(vf.turn)
        if vf.is_open and score > 0:
            self._end_silence(now)

    def note_frame(self, trouble: int, faulty: bool, sample: int) -> None:
        """Of the frame that `quality` has just judged, which ends at `sample`. A faulty one is lost or constant."""
        unreadable, asystole, needed = self._unreadable, self._asystole, self._episodes.limits.asystole_frames
        # A bad frame could hide a beat, so it does not count. Nor does it undo the count, or it could hide an asystole.
        if trouble == 0 or trouble < self._trouble:
            self._silence = min(self._silence + 1, needed)
        self._trouble = trouble
        self._blind = min(self._blind + 1, BLIND) if self._troubled else 0
        if self._blind == BLIND:
            self._rules.interrupt()
            asystole.close(max(asystole.turn, unreadable.turn))
            self._end_silence(sample)
        if self._troubled and (faulty or self._blind == BLIND) and not unreadable.is_open and not self._suspects_vf:
            unreadable.cross(unreadable.turn)
        if self._silence == needed and not asystole.is_open and not self._vf.is_open:
            self._rules.interrupt()
            asystole.cross(asystole.turn)

    def finish(self, sample: int) -> None:
        self._rules.interrupt()
        self._vf.close(sample)
        self._asystole.close(sample)

    def _make_way_for_vf(self) -> None:
        self._muted = True
        if self._waiting:
            self._release_beat("Q")
        self._rules.interrupt()
        if self._unreadable.is_open:
            self._unreadable.cross(max(self._unreadable.turn, self._vf.turn))
        self._end_silence(self._vf.turn)

    def _release_beat(self, label: str) -> None:
        self._waiting = False
        self._report(self._beat[0], Kind.BEAT, label, self._beat[1])

    def _end_silence(self, sample: int) -> None:
        self._asystole.turn = max(self._asystole.turn, sample)
        self._asystole.close(self._asystole.turn)
        self._silence = 0
