"""Trains a model from a recipe, and measures it on patients that it has not seen."""

import operator
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TypeVar

import numpy as np

from ..data import Beats, Source
from ..parallel import Progress, map_on_cores
from ..reference.binding import bind
from ..reference.classifier import SCORE_ONE, Classifier
from ..reference.errors import InputError
from ..reference.events import BEAT_CLASSES
from ..reference.features import BeatTable, measure
from ..reference.gate import detect
from ..reference.model import Model, Provenance
from ..reference.pipeline import gather, peak_times
from ..scoring import MEASURES, RecordScore, Scores, score_beats
from .augment import Strip
from .augment.strip import DOUBTFUL
from .examples import Examples, beat_examples, gate_examples, temper
from .families import FloatModel
from .lessons import lessons, read_noise, ventricular_samples
from .recipe import Recipe

Result = TypeVar("Result")

GROUPS = 4
"""The patients are dealt into this many groups. The last is left out of the trial fit."""
FEWEST_PATIENTS = 2
CALIBRATION_ROWS = 100_000


@dataclass(frozen=True)
class Training:
    model: Model
    held_out: dict[str, Scores]
    """The `float` and `integer` scores of a trial fit, on the patients left out of it."""


@dataclass(frozen=True)
class _Fitted:
    """A classifier before and after quantising."""

    float_model: FloatModel
    classifier: Classifier


def train(recipe: Recipe, progress: Progress) -> Training:
    """The same recipe and data give the same model, on any number of cores."""
    sources = recipe.sources()
    course = _Course(recipe, sources, progress)
    tested = [source for source, group in zip(sources, course.groups, strict=True) if group == max(course.groups)]
    (gate, beats), (trial_gate, trial_beats) = course.run(
        sources, [source for source in sources if source not in tested]
    )
    held_out = {
        name: _score(recipe, trial_gate, trial_beats, tested, name == "float", progress)
        for name in ("float", "integer")
    }
    provenance = Provenance(
        recipe=recipe.model_dump(mode="json", exclude={"own_data"}),  # whose patient map may hold names
        seed=recipe.seed,
        records={source.name: source.digest() for source in sources},
        credits=tuple(dict.fromkeys(each.credit for each in sources + recipe.noise_sources() if each.credit)),
        quantisation={
            name: {each: scores.gross(each).rates.f1 for each in MEASURES} for name, scores in held_out.items()
        },
    )
    features = recipe.beats.features
    model = Model(
        name=recipe.name, provenance=provenance, gate=gate.classifier, features=features, beats=beats.classifier
    )
    return Training(model, held_out)


def cross_validate(recipe: Recipe, folds: int, progress: Progress) -> Scores:
    """Scores each patient, end to end and in integers, by a model trained from scratch on the other folds."""
    sources = recipe.sources()
    dealt = _deal(sources, folds)
    if folds < 2 or len(set(dealt)) < folds:
        raise InputError(f"folds must number from 2 up to the {_count_patients(sources)} patients, not {folds}")
    records: dict[str, RecordScore] = {}
    for fold in range(folds):
        kept = [source for source, place in zip(sources, dealt, strict=True) if place != fold]
        tested = [source for source in sources if source not in kept]
        report = partial(_in_fold, progress, f"Fold {fold + 1} of {folds}")
        [(gate, beats)] = _Course(recipe, kept, report).run(kept)
        records |= _score(recipe, gate, beats, tested, False, report).records
    return Scores({source.name: records[source.name] for source in sources})


class _Course:
    """The passes over the training data. Each draws fresh augmentation."""

    def __init__(self, recipe: Recipe, sources: list[Source], progress: Progress) -> None:
        if (patients := _count_patients(sources)) < FEWEST_PATIENTS:
            raise InputError(
                f"the training data has {patients} patient, and needs {FEWEST_PATIENTS} or more so that one can be "
                "left out for testing: add recordings, or check the patient map"
            )
        self.recipe, self.sources, self.progress = recipe, sources, progress
        self.groups = _deal(sources, GROUPS)
        _require_classes(recipe, sources)
        self.noises = [read_noise(source) for source in recipe.noise_sources()]
        jobs = [partial(ventricular_samples, source, recipe.labelling) for source in sources]
        samples = _each("Reading", jobs, progress)
        # Ventricular beats are lent only within a group, so that a left-out group lends none to the others.
        self.strangers: dict[int, list[Strip]] = {group: [] for group in self.groups}
        for group, strips in zip(self.groups, samples, strict=True):
            self.strangers[group] += strips

    def run(self, *subsets: list[Source]) -> list[tuple[_Fitted, _Fitted]]:
        """A gate and a beat classifier for each subset of the sources. The first subset's gate makes the examples."""
        recipe, rounds = self.recipe, self.recipe.gate.rounds
        gate: Classifier | None = None
        passes: list[dict[Source, Examples]] = []
        for number in range(rounds):
            # The first two rounds only have to reach sensible states.
            early = number < min(2, rounds - 1)
            examples = self._collect(
                f"Gate, round {number + 1} of {rounds}", number, 0.125 if early else 1, gate, False
            )
            passes = [examples] if number <= 2 else [*passes[-2:], examples]
            fitted = subsets if number == rounds - 1 else subsets[:1]
            jobs = [
                partial(_fit_gate, recipe, [each[source] for each in passes for source in subset]) for subset in fitted
            ]
            gates = _each("Fitting the gate", jobs, self.progress)
            gate = gates[0].classifier
        examples = self._collect("Beats", rounds, 1.5, gate, True)
        jobs = [partial(_fit_beats, recipe, [examples[source] for source in subset]) for subset in subsets]
        return list(zip(gates, _each("Fitting the beat classifier", jobs, self.progress), strict=True))

    def _collect(
        self, what: str, number: int, share: float, gate: Classifier | None, of_beats: bool
    ) -> dict[Source, Examples]:
        jobs = [
            partial(
                _study, source, self.recipe, self.noises, self.strangers[group], share, gate, of_beats, (number, index)
            )
            for index, (source, group) in enumerate(zip(self.sources, self.groups, strict=True))
        ]
        return dict(zip(self.sources, _each(what, jobs, self.progress), strict=True))


def _study(
    source: Source,
    recipe: Recipe,
    noises: list[Strip],
    strangers: list[Strip],
    share: float,
    gate: Classifier | None,
    of_beats: bool,
    stream: tuple[int, int],
) -> Examples:
    random = np.random.default_rng([recipe.seed, *stream])
    course = lessons(source, recipe, noises, strangers, share, random)
    if gate and of_beats:
        return temper(Examples.join(beat_examples(lesson, gate, recipe.beats.features, random) for lesson in course))
    return Examples.join(gate_examples(lesson, gate, random) for lesson in course)


def _fit_gate(recipe: Recipe, parts: list[Examples]) -> _Fitted:
    rows = Examples.join(parts)
    model = recipe.gate.classifier.fit(rows.features, rows.classes, rows.weights, recipe.seed)
    return _lower(model.with_offsets([0, recipe.gate.offset]), rows, ("other", "beat"))


def _fit_beats(recipe: Recipe, parts: list[Examples]) -> _Fitted:
    """Q is learned, listed or not, where there are false or swamped beats to learn it from."""
    rows = Examples.join(parts)
    wanted = [BEAT_CLASSES.index(label) for label in recipe.beats.classes]
    classes = np.intersect1d([*wanted, DOUBTFUL], rows.classes)
    rows = rows[np.isin(rows.classes, classes)]
    labels = [BEAT_CLASSES[index] for index in classes]
    model = recipe.beats.classifier.fit(
        rows.features, np.searchsorted(classes, rows.classes), rows.weights, recipe.seed
    )
    return _lower(model.with_offsets([recipe.beats.offsets.get(label, 0) for label in labels]), rows, labels)


def _lower(model: FloatModel, rows: Examples, labels: Sequence[str]) -> _Fitted:
    return _Fitted(model, model.lower(rows.features[:: len(rows.classes) // CALIBRATION_ROWS + 1], labels))


def _score(
    recipe: Recipe, gate: _Fitted, beats: _Fitted, sources: list[Source], in_float: bool, progress: Progress
) -> Scores:
    jobs = [partial(_score_record, recipe, gate, beats, source, in_float) for source in sources]
    scores = _each("Scoring unseen patients", jobs, progress)
    return Scores({source.name: score for source, score in zip(sources, scores, strict=True)})


def _score_record(recipe: Recipe, gate: _Fitted, beats: _Fitted, source: Source, in_float: bool) -> RecordScore:
    recording = source.recording()
    binding = bind(recording.fs, recording.gain, recording.adc_bits)
    evidence = gather(recording.counts, binding)
    judge, scale = (gate.float_model, SCORE_ONE) if in_float else (gate.classifier, 1)
    table = BeatTable(evidence, detect(evidence, lambda _, row: round(scale * judge.scores(row).item())).beats)
    verdicts = (beats.float_model if in_float else beats.classifier).predict(measure(recipe.beats.features, table))
    classes = np.array([BEAT_CLASSES.index(label) for label in beats.classifier.labels])[verdicts]
    found = Beats(binding.sample_at(peak_times(table)), classes)
    return score_beats(source.annotations(), found, recording.fs, recipe.labelling)


def _require_classes(recipe: Recipe, sources: list[Source]) -> None:
    present = {index for source in sources for index in np.unique(source.annotations().beats(recipe.labelling).classes)}
    if missing := [
        label for label in recipe.beats.classes if BEAT_CLASSES.index(label) not in present and label != "Q"
    ]:
        raise InputError(
            f"the training data has no beat of class {' or '.join(missing)}: "
            "add recordings that have some, check the label map, or change `classes` under [beats]"
        )


def _count_patients(sources: list[Source]) -> int:
    return len({source.patient for source in sources})


def _deal(sources: list[Source], hands: int) -> list[int]:
    """Deals the patients out in turn, and says where each source went."""
    turns = {patient: turn for turn, patient in enumerate(dict.fromkeys(source.patient for source in sources))}
    return [turns[source.patient] % max(hands, 1) for source in sources]


def _each(what: str, jobs: Sequence[Callable[[], Result]], progress: Progress) -> list[Result]:
    return map_on_cores(operator.call, jobs, what, progress, "processes")


def _in_fold(progress: Progress, fold: str, what: str, done: int, total: int) -> None:
    progress(f"{fold}: {what}", done, total)
