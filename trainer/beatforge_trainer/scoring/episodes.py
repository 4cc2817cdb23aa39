"""Compares one record's AF and VF episodes with its reference, as `epicmp` applies ANSI/AAMI EC57."""

from dataclasses import asdict, dataclass, field
from typing import Any

import numpy as np

from ..data.labels import Annotations
from ..reference.arithmetic import Ints
from .beats import LEARNING_S
from .counts import Counts, Detections

SCORED_EPISODES = ("AF", "VF")
_NO_SPANS = np.zeros((0, 2), np.int64)


@dataclass(frozen=True)
class EpisodeScore:
    """Scores add up over records."""

    episodes: Detections = field(default_factory=Detections)
    """Any overlap makes an episode true."""
    milliseconds: Counts = field(default_factory=Counts)
    clear_ms: int = 0
    """In which neither the reference nor the test has an episode."""

    def __add__(self, other: "EpisodeScore") -> "EpisodeScore":
        return EpisodeScore(
            self.episodes + other.episodes, self.milliseconds + other.milliseconds, self.clear_ms + other.clear_ms
        )

    @property
    def specificity(self) -> float | None:
        """By duration, in percent."""
        return Counts(self.clear_ms, self.milliseconds.fp).rates.se

    def to_json(self) -> dict[str, Any]:
        seconds = {name: value / 1000 for name, value in asdict(self.milliseconds).items()}
        duration = seconds | asdict(self.milliseconds.rates) | {"specificity": self.specificity}
        return {"episodes": self.episodes.to_json(), "duration": duration}


def reference_spans(reference: Annotations, label: str) -> Ints:
    """Of one of `SCORED_EPISODES`. A record with no brackets marks VF by its rhythm labels."""
    if label == "AF":
        return reference.rhythm_spans("AFIB")
    return brackets if len(brackets := reference.vf_spans()) else reference.rhythm_spans("VF", "VFIB", "VFL")


def unscored_spans(reference: Annotations, label: str) -> Ints:
    """What studies of VF leave out, and EC57 does not: VT, which shades into flutter, and marked noise."""
    return reference.rhythm_spans("VT", "NOISE") if label == "VF" else _NO_SPANS


def score_episodes(
    reference: Annotations, label: str, test: Ints, start_s: float = LEARNING_S, left_out: Ints = _NO_SPANS
) -> EpisodeScore:
    """Spans are rows of start and end, at the reference's rate. A record that ends by `start_s` is scored whole."""
    start = round(start_s * reference.fs)
    start = 0 if reference.length <= start else start
    truth = reference_spans(reference, label)
    # Between neighbouring edges nothing changes, so each such piece is judged by its first sample.
    edges = np.unique(np.concatenate([[start, reference.length], truth.ravel(), test.ravel(), left_out.ravel()]))
    edges = edges[(edges >= start) & (edges <= reference.length)]
    true, called, skipped = (_span_at(edges[:-1], spans) for spans in (truth, test, left_out))
    lengths = np.where((skipped >= 0) & (true < 0), 0, np.diff(edges))
    true, called, lengths = true[lengths > 0], called[lengths > 0], lengths[lengths > 0]
    is_true, is_called = true >= 0, called >= 0
    both = is_true & is_called
    pieces = (both, is_true & ~is_called, ~is_true & is_called, ~is_true & ~is_called)
    tp, fn, fp, clear = (round(1000 * int(lengths[each].sum()) / reference.fs) for each in pieces)
    numbers = (true[both], true[is_true], called[both], called[is_called])
    return EpisodeScore(Detections(*(len(np.unique(each)) for each in numbers)), Counts(tp, fn, fp), clear)


def _span_at(samples: Ints, spans: Ints) -> Ints:
    """The number of the ordered span that holds each sample, or -1."""
    started = np.searchsorted(spans[:, 0], samples, side="right")
    return np.where(started > np.searchsorted(spans[:, 1], samples, side="right"), started - 1, -1)
