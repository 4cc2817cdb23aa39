"""Runs the episode stage over a whole recording, a frame at a time as the C does."""

import numpy as np

from ..arithmetic import Ints
from ..binding import Binding
from ..candidates import REACH
from ..condition import FRAME_SUBTICKS
from ..events import LABELS, Kind
from ..features import BeatTable, PWave
from ..quality import Quality
from .af import conducted, measure_af
from .alarms import Alarms
from .settings import Episodes
from .vf import HOP, VF_LAG, by_hop, measure_vf

EPISODE_STAGES = ("af_features", "af", "vf_features", "vf")


def monitor(
    episodes: Episodes, rows: Ints, beats: BeatTable, quality: Quality, binding: Binding, length: int
) -> tuple[Ints, tuple[tuple[Ints, Ints], ...]]:
    """Takes the frame and fields of each event so far. Gives the final events, and each stage's frames and values."""
    labelled_at, _, _, labels, rr_ms = rows[rows[:, 2] == Kind.BEAT].T
    used = conducted(labels, rr_ms)
    af_features, vf_features = measure_af(rr_ms[used], PWave().measure(beats)[used]), measure_vf(beats)
    af_scores, vf_scores = episodes.af.classifier.scores(af_features), episodes.vf.classifier.scores(vf_features)
    by_beat = dict(zip(np.flatnonzero(used).tolist(), af_scores.ravel().tolist(), strict=True))
    events = _replay(episodes, rows, by_beat, vf_scores.ravel().tolist(), beats, quality, binding, length)
    af_at, vf_at = labelled_at[used], HOP * np.arange(1, len(vf_scores) + 1) - 1
    return events, ((af_at, af_features), (af_at, af_scores), (vf_at, vf_features), (vf_at, vf_scores))


def _replay(
    episodes: Episodes,
    rows: Ints,
    af_scores: dict[int, int],
    vf_scores: list[int],
    beats: BeatTable,
    quality: Quality,
    binding: Binding,
    length: int,
) -> Ints:
    frames, last_sample = beats.evidence.frames, max(length - 1, 0)
    lost = (by_hop(frames.gap.astype(np.int64)).sum(axis=1) > 0).tolist()
    faulty = np.pad(frames.gap | frames.constant, (REACH, 0), constant_values=True).tolist()
    troubles = np.array(quality.troubles, np.int64)
    troubles[beats.frame] = 0
    events: list[tuple[int, int, int, int]] = []

    def report(sample: int, kind: Kind, label: str, rr_ms: int) -> None:
        events.append((sample, kind, LABELS.index(label), rr_ms))

    def end_of(frame: int) -> int:
        return min(binding.sample_at((frame + 1) * FRAME_SUBTICKS), last_sample)

    alarms, labelled = Alarms(episodes, report, end_of(-1)), 0
    due = rows.tolist()[::-1]
    for frame, trouble in enumerate([*troubles.tolist(), None]):  # what the flush reports comes after the last frame
        while due and due[-1][0] == frame:
            _, sample, kind, label, rr_ms = due.pop()
            if kind == Kind.QRS:
                alarms.note_qrs(sample, rr_ms)
            elif kind == Kind.BEAT:
                alarms.note_label(LABELS[label], af_scores.get(labelled))
                labelled += 1
            else:
                alarms.note_boundary(sample, kind == Kind.EPISODE_START)
        if trouble is not None:
            now = end_of(frame - REACH)
            if frame % HOP == HOP - 1:
                alarms.note_window(vf_scores[frame // HOP], lost[frame // HOP], end_of(frame - VF_LAG), now)
            alarms.note_frame(trouble, faulty[frame], now)
    alarms.finish(last_sample)
    return np.array(events, np.int64).reshape(-1, 4)
