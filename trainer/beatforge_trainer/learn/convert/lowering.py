"""Chooses how a user's features become integers, and lowers their model on those."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from pydantic import ValidationError

from ...reference.arithmetic import Ints
from ...reference.classifier import Classifier
from ...reference.errors import InputError
from ...reference.ops.base import ACTIVATION_LIMIT
from ...reference.ops.encoding import ANY_INT16, Encoding
from ..families import FloatModel
from ..families.stages import Convolution, Forest, Rescale
from ..quantise import Floats, Layer, Signal, Stage, lower_stages, run_stages, thinned
from .source import Source

CALIBRATION_ROWS = 4000
COUNTS_PER_SPREAD = 512
"""For a standard deviation, so that a feature saturates 64 of them from its mean..."""
FARTHEST_COUNT = 2**14
"""...or at twice its farthest calibration value, if that is farther."""
HIDDEN_PEAK = 2**11
"""Lower than in the pipeline, as nothing keeps a user's inputs near the calibration rows."""
USUAL_SCORE = 8
"""In logits, a sixteenth of where scores saturate."""
COMPACT_AGREEMENT = 0.993
"""What a smaller form of a forest must keep..."""
PROBES = 12_000
"""...on so many points, which measures it to about 0.001."""
FEWEST_PROBED_ROWS = 200
PALETTES = (256, 1024, 4096)


@dataclass(frozen=True)
class Conversion:
    encoding: Encoding
    classifier: Classifier
    """Its labels are the numbers of the source's."""

    def predict(self, rows: Floats) -> Ints:
        return self.classifier.predict(self.encoding.apply(rows))


def lower_source(source: Source, rows: Floats) -> Conversion:
    """`rows` calibrate it. A scaler at the start of the model becomes part of the encoding."""
    rows = thinned(rows, CALIBRATION_ROWS)
    stages, front = source.stages, Rescale(np.ones(source.inputs), np.zeros(source.inputs))
    if isinstance(stages[0], Rescale) and (stages[0].gains > 0).all():
        front, stages = stages[0], stages[1:]
    try:
        if isinstance(stages[0], Forest):
            return _lower_forest(stages[0], stages[1:], front, rows, len(source.labels))
        return _lower(_normalised(stages, front(rows)), front, _units(stages[0], front(rows)), rows, len(source.labels))
    except ValidationError as error:
        first = error.errors(include_input=False)[0]
        place = ".".join(map(str, (error.title, *first["loc"])))
        raise InputError(f"this {source.name} is too large ({place}: {first['msg']}): fit a smaller one") from error


def _lower(stages: list[Stage], front: Rescale, units: tuple[Floats, Floats], rows: Floats, labels: int) -> Conversion:
    steps, origins = units
    encoding = Encoding(
        offsets=((origins - front.offsets) / front.gains).tolist(), scales=(front.gains / steps).tolist()
    )
    scores = lower_stages(stages, Signal(encoding.apply(rows), front(rows), steps, origins, ANY_INT16, HIDDEN_PEAK))
    ops = scores.in_units(scores.steps.max(), 0).ops
    classifier = Classifier(inputs=len(steps), labels=tuple(map(str, range(labels))), ops=ops)
    classifier.check_ranges(ANY_INT16)
    return Conversion(encoding, classifier)


def _units(first: Stage, values: Floats) -> tuple[Floats, Floats]:
    """The step and the origin of each feature. A convolution needs the same all along a channel."""
    origins, spreads = values.mean(axis=0), values.std(axis=0)
    reaches = np.abs(values - origins).max(axis=0)
    if isinstance(first, Convolution):
        for places in first.sweep.by_frame(np.arange(values.shape[1])[None])[0].T:
            origins[places] = 0 if any(first.sweep.padding) else origins[places].mean()
            gaps = values[:, places] - origins[places]
            spreads[places], reaches[places] = np.sqrt(np.mean(gaps**2)), np.abs(gaps).max()
    steps = np.maximum(spreads / COUNTS_PER_SPREAD, reaches / FARTHEST_COUNT)
    varies = reaches > 1e-12 * np.abs(origins)
    return np.where(varies, steps, steps[varies].min(initial=1)), origins


def _normalised(stages: list[Stage], values: Floats) -> list[Stage]:
    """Only the order of the scores matters, so a last layer is centred, and scaled to suit 16 bits."""
    *before, last = stages
    if not isinstance(last, Layer):
        return stages
    if len(last.bias) > 1:
        last = Layer(last.weights - last.weights.mean(axis=0), last.bias - last.bias.mean())
    usual = np.quantile(np.abs(last(run_stages(before, values))).max(axis=1), 0.9) or 1
    return [*before, Layer(last.weights * USUAL_SCORE / usual, last.bias * USUAL_SCORE / usual)]


def _lower_forest(forest: Forest, rest: list[Stage], front: Rescale, rows: Floats, labels: int) -> Conversion:
    """Takes the smallest form that keeps the forest's answers.

    A forest is surer of the rows that it was fitted to than of new ones, so it is asked about points between them.
    """
    first, second = np.random.default_rng(0).choice(len(rows), (2, PROBES))
    between = (3 * rows[first] + rows[second]) / 4
    wanted = FloatModel((front, forest, *rest)).predict(between)
    for form, thresholds in _forms(forest, *rows.shape):
        conversion = _lower([form, *rest], front, _threshold_units(forest, front(rows), thresholds), rows, labels)
        if np.mean(conversion.predict(between) == wanted) >= COMPACT_AGREEMENT:
            break
    return conversion


def _forms(forest: Forest, rows: int, inputs: int) -> Iterator[tuple[Forest, range]]:
    """Each with the range of its thresholds, smallest first. The last is the most exact."""
    wide = range(-ACTIVATION_LIMIT, ACTIVATION_LIMIT)
    if len(forest.trees) > 1 and rows >= FEWEST_PROBED_ROWS:
        limit = 2 ** (15 - max(1, (inputs - 1).bit_length()))
        narrow = [range(-limit, limit)] if limit >= 2**8 else []  # these share 16 bits with the feature's number
        if forest.levels == 1:
            yield from ((forest, each) for each in [range(2**8), *narrow])  # a byte fits in a compare instruction
        elif forest.gives_probabilities:
            yield from ((forest.compacted(palette), each) for palette in PALETTES for each in [*narrow, wide])
    yield forest, wide


def _threshold_units(forest: Forest, values: Floats, counts: range) -> tuple[Floats, Floats]:
    """Only the range of a feature's thresholds needs any counts: beyond it, saturation changes no decision."""
    features = np.concatenate([tree.features for tree in forest.trees])
    thresholds = np.concatenate([tree.thresholds for tree in forest.trees])
    steps, origins = np.ones(values.shape[1]), np.zeros(values.shape[1])
    for feature in np.unique(features):
        used = thresholds[(features == feature) & np.isfinite(thresholds)]
        if used.size:
            steps[feature] = (np.ptp(used) or values[:, feature].std() or 1) / (len(counts) - 3)
            origins[feature] = used.min() - counts[1] * steps[feature]
    return steps, origins
