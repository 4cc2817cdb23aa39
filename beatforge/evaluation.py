"""Scores a model's compiled C, or anyone's annotations, by ANSI/AAMI EC57."""

import functools
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from beatforge_trainer.data import Beats, Source, read_annotations
from beatforge_trainer.data.channels import Channel
from beatforge_trainer.parallel import Progress, map_on_cores, no_progress
from beatforge_trainer.reference.errors import InputError
from beatforge_trainer.scoring import RecordScore, Scores, score_beats

from . import defaults
from .events import Events
from .records import Data, credits_of, find_records
from .shipped import StrPath

if TYPE_CHECKING:
    from .model import Model


@dataclass(frozen=True)
class RecordResult:
    score: RecordScore
    channel: str
    seconds: float
    unreadable_s: float
    in_training: bool


@dataclass(frozen=True)
class Evaluation:
    model: "Model"
    labelling: str
    records: dict[str, RecordResult]
    credits: tuple[str, ...]
    """Whom to thank for the data, wherever these results are shown."""

    @property
    def scores(self) -> Scores:
        """The headline: the records that the model was not trained on."""
        return self._scores(in_training=False)

    @property
    def training_scores(self) -> Scores:
        """The other records. They flatter the model."""
        return self._scores(in_training=True)

    @property
    def unreadable_percent(self) -> float | None:
        """Of the whole time of the headline's records."""
        return self._unreadable_percent(in_training=False)

    def to_json(self) -> dict[str, Any]:
        return {
            "model": self.model.identity(),
            "labelling": self.labelling,
            **self._group_json(in_training=False),
            "training": self._group_json(in_training=True),
            "credits": self.credits,
        }

    def _group(self, in_training: bool) -> dict[str, RecordResult]:
        return {name: result for name, result in self.records.items() if result.in_training == in_training}

    def _scores(self, in_training: bool) -> Scores:
        return Scores({name: result.score for name, result in self._group(in_training).items()})

    def _unreadable_percent(self, in_training: bool) -> float | None:
        results = self._group(in_training).values()
        seconds = sum(result.seconds for result in results)
        return 100 * sum(result.unreadable_s for result in results) / seconds if seconds else None

    def _group_json(self, in_training: bool) -> dict[str, Any]:
        document = self._scores(in_training).to_json()
        for name, result in self._group(in_training).items():
            document["records"][name].update(
                channel=result.channel, seconds=result.seconds, unreadable_s=result.unreadable_s
            )
        return document | {"unreadable_percent": self._unreadable_percent(in_training)}


def evaluate(
    model: "Model",
    data: Data = defaults.DATA,
    *,
    channel: Channel = None,
    labelling: str = defaults.LABELLING,
    progress: Progress = no_progress,
) -> Evaluation:
    """Scores the C end to end, at each record's own rate and gain. Training records are known by content, not name."""
    records = find_records(data)
    if unlabelled := [record.name for record in records if not record.is_annotated]:
        raise InputError(f"{unlabelled[0]} has no reference beats to score against: add its .atr file, or leave it out")
    work = functools.partial(_evaluate_record, model, channel, labelling)
    results = map_on_cores(work, records, "Scoring", progress, "threads")
    by_name = {record.name: result for record, result in zip(records, results, strict=True)}
    return Evaluation(model, labelling, by_name, credits_of(records))


def score(record: StrPath | Source, test: StrPath | Events, *, labelling: str = defaults.LABELLING) -> Scores:
    """Scores a WFDB annotation file, or the events of `run`, against one record's reference."""
    source, *others = find_records(record)
    if others:
        raise InputError(f"{record} is {1 + len(others)} records: name the one that the annotations are for")
    reference = source.annotations()
    if isinstance(test, Events):
        beats, fs = Beats.from_events(test.array), test.fs
    else:
        beats, fs = read_annotations(test, reference.fs).beats(labelling), reference.fs
    return Scores({source.name: score_beats(reference, beats, fs, labelling)})


def _evaluate_record(model: "Model", channel: Channel, labelling: str, record: Source) -> RecordResult:
    recording = record.recording(channel)
    events = model.analyse(recording)
    return RecordResult(
        score_beats(record.annotations(), Beats.from_events(events.array), recording.fs, labelling),
        recording.channel,
        recording.seconds,
        events.unreadable_s,
        record.digest() in model.definition.provenance.records.values(),
    )
