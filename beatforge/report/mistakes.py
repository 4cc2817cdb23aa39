"""Finds the records with the most errors, and draws where those are thickest."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from beatforge_trainer.reference.events import BEAT_CLASSES
from beatforge_trainer.scoring import RecordScore
from beatforge_trainer.scoring.beats import NO_BEAT, F, Q, S, V

from ..evaluation import Evaluation
from .strips import SECONDS, WIDTH, Mark, Moment, Strip, cut_strips, position

RECORDS = 4
_NAMES = (*BEAT_CLASSES, "none")


@dataclass(frozen=True)
class Mistakes:
    name: str
    detection: int
    """Beats missed or false."""
    labelling: int
    """Beats found, but wrong as to V or S."""
    strips: list[Strip]


def worst_records(evaluation: Evaluation) -> list[Mistakes]:
    scores = evaluation.scores.records
    errors = {name: int(_wrong(score).sum()) for name, score in scores.items()}
    worst = sorted(errors, key=errors.__getitem__, reverse=True)[:RECORDS]
    return [_mistakes(evaluation, name, scores[name]) for name in worst if errors[name]]


def _undetected(score: RecordScore) -> NDArray[np.bool_]:
    return np.isin(score.reference, NO_BEAT) | np.isin(score.test, NO_BEAT)


def _wrong(score: RecordScore) -> NDArray[np.bool_]:
    """What counts against the QRS, V or S figures. As in EC57, a reference Q may be called anything, and an F V."""
    about_ectopy = np.isin(score.reference, (S, V)) | np.isin(score.test, (S, V))
    excused = (score.reference == Q) | ((score.reference == F) & (score.test == V))
    mislabelled: NDArray[np.bool_] = (score.reference != score.test) & about_ectopy & ~excused
    return _undetected(score) | mislabelled


def _mistakes(evaluation: Evaluation, name: str, score: RecordScore) -> Mistakes:
    recording = evaluation.records[name].source.recording(evaluation.channel)
    wrong, undetected = _wrong(score), _undetected(score)
    kinds = {"Missed or false beats": undetected, "Wrong labels": wrong & ~undetected}
    reach = (SECONDS / 2 - 1) * recording.fs
    moments = []
    for title, chosen in kinds.items():
        if len(samples := score.samples[chosen]):
            neighbours = np.searchsorted(samples, samples + reach) - np.searchsorted(samples, samples - reach)
            moments.append(Moment(title, int(samples[neighbours.argmax()])))
    strips = []
    for strip in cut_strips(recording, evaluation.model.analyse(recording), moments):
        marks = (
            Mark(position(sample, strip.start, strip.fs), _NAMES[truth], is_wrong)
            for sample, truth, is_wrong in zip(score.samples.tolist(), score.reference, wrong, strict=True)
        )
        strips.append(replace(strip, reference=[mark for mark in marks if 0 <= mark.x < WIDTH]))
    return Mistakes(name, int(undetected.sum()), int((wrong & ~undetected).sum()), strips)
