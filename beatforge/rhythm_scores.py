"""Scores the episodes and the runs among a model's events."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from beatforge_trainer.data import Annotations, Beats
from beatforge_trainer.scoring.counts import Detections
from beatforge_trainer.scoring.episodes import SCORED_EPISODES, EpisodeScore, reference_spans, score_episodes
from beatforge_trainer.scoring.matching import match_window
from beatforge_trainer.scoring.runs import RUN_CLASSES, Runs, score_runs

from .events import Events


@dataclass(frozen=True)
class RhythmScores:
    """Of one record, or pooled."""

    episodes: Mapping[str, EpisodeScore]
    """By label. Empty for a model without episodes."""
    runs: Mapping[tuple[str, str], Detections]
    """By class and length, such as `("V", "couplets")`. Empty without reference beats."""

    @classmethod
    def of(
        cls, reference: Annotations, events: Events, labelling: str, start_s: float, has_episodes: bool
    ) -> "RhythmScores":
        reference = reference.at_rate(events.fs)
        labels = SCORED_EPISODES if has_episodes else ()
        episodes = {label: score_episodes(reference, label, events.episodes(label), start_s) for label in labels}
        runs: dict[tuple[str, str], Detections] = {}
        for name, (classes, label) in () if reference.is_rhythm_only else RUN_CLASSES.items():
            truth = Runs.of(reference.beats(labelling), classes, reference_spans(reference, label))
            test = Runs.of(Beats.from_events(events.array), classes, events.episodes(label))
            scores = score_runs(truth, test, match_window(events.fs), round(start_s * events.fs))
            runs |= {(name, length): score for length, score in scores.items()}
        return cls(episodes, runs)

    @classmethod
    def pooled(cls, records: Iterable["RhythmScores"]) -> "RhythmScores":
        episodes: dict[str, EpisodeScore] = {}
        runs: dict[tuple[str, str], Detections] = {}
        for record in records:
            episodes |= {label: episodes.get(label, EpisodeScore()) + each for label, each in record.episodes.items()}
            runs |= {key: runs.get(key, Detections()) + each for key, each in record.runs.items()}
        return cls(episodes, runs)

    def rows(self) -> list[tuple[str, Detections, tuple[float | None, ...]]]:
        """For a table: a title, the counts, and for an episode its Se, +P and specificity by duration."""
        episodes = [
            (label, each.episodes, (each.milliseconds.rates.se, each.milliseconds.rates.ppv, each.specificity))
            for label, each in self.episodes.items()
        ]
        runs = [(f"{name} {length.replace('_', ' ')}", each, ()) for (name, length), each in self.runs.items()]
        return [*episodes, *(run for run in runs if run[1].reference or run[1].reported)]

    def to_json(self) -> dict[str, Any]:
        runs: dict[str, Any] = {}
        for (name, length), each in self.runs.items():
            runs.setdefault(name, {})[length] = each.to_json()
        return {"episodes": {label: each.to_json() for label, each in self.episodes.items()}, "runs": runs}
