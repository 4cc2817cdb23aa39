"""The episodes that are read from labelled beats: AF, rates, runs and patterns."""

from .af import AF_LAG
from .settings import Episodes
from .tally import Report, Tally

BEAT_EPISODES = ("AF", "BRADYCARDIA", "TACHYCARDIA", "VT", "SV_RUN", "COUPLET", "BIGEMINY", "TRIGEMINY")


class Rules:
    def __init__(self, episodes: Episodes, report: Report) -> None:
        self._episodes = episodes
        self._tallies = {label: Tally(label, report) for label in BEAT_EPISODES}
        self._recent = ""
        """The last labels, back to an interruption."""
        self._last = self._second_last = 0
        self._conducted: list[int] = []
        """The samples of the last beats that AF was scored at."""

    def interrupt(self) -> None:
        """The beats have stopped, so all these episodes end at the last."""
        for tally in self._tallies.values():
            tally.close(self._last)
        self._recent, self._conducted = "", []

    def note_af(self, sample: int, score: int) -> None:
        self._conducted = self._conducted or [sample] * (AF_LAG + 1)
        af = self._tallies["AF"]
        if af.score_tips(score, self._conducted[0], self._episodes.af):
            af.cross(af.turn)
        self._conducted = [*self._conducted[1:], sample]

    def note_beat(self, sample: int, label: str, rr_ms: int) -> None:
        limits, tallies, last = self._episodes.limits, self._tallies, self._last
        timed = bool(rr_ms and self._recent)
        recent = self._recent = (self._recent[-3:] if timed else "") + label
        if timed:
            tallies["BRADYCARDIA"].count_majority(rr_ms > limits.bradycardia_ms, last, limits.rate_beats)
            tallies["TACHYCARDIA"].count_majority(rr_ms < limits.tachycardia_ms, last, limits.rate_beats)
        tallies["VT"].count_streak(recent.endswith("VV") and rr_ms <= limits.vt_ms, last, limits.vt_beats - 1)
        atrial = recent.endswith("SS") and not tallies["AF"].is_open
        tallies["SV_RUN"].count_streak(atrial, last, limits.sv_run_beats - 1)
        if label != "V" and recent[:-1].endswith("VV") and not recent.startswith("VVV"):
            tallies["COUPLET"].cross(self._second_last)
            tallies["COUPLET"].cross(last)
        for name, period in ("BIGEMINY", 2), ("TRIGEMINY", 3):
            holds = timed and recent[-period:].count("V") == 1
            tallies[name].count_streak(holds, last, period * limits.pattern_cycles)
        self._last, self._second_last = sample, last
