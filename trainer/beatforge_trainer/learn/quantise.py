"""Turns a float network into integer ops.

Layers are taken in order. Each is refitted to the integers that the layers before it really give, and its weights
are rounded one input at a time, so that the weights still free make up for each rounding error.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray
from threadpoolctl import threadpool_limits

from ..reference.arithmetic import Ints
from ..reference.classifier import SCORE_ONE
from ..reference.ops import Dense
from ..reference.ops.base import ACTIVATION_LIMIT, SUM_LIMIT
from ..reference.ops.dense import NARROW_LIMIT

Floats = NDArray[np.float64]

CALIBRATION_ROWS = 100_000
"""Larger sets are thinned evenly to about this."""
DAMPING = 0.01
"""The share of each input's variance that is treated as noise, so that corrections do not lean on fine correlations."""
IDLE = 1e-4
"""A hidden unit with less than this share of the strongest one's influence is dropped."""
USUAL_PEAK = 2**12
"""Where the median hidden unit, by influence, peaks on the calibration rows..."""
HIGHEST_PEAK = 2**14
"""...and where any may, which leaves a factor of two before saturation."""


@dataclass(frozen=True)
class Layer:
    """A float layer. `weights` has a row for each output."""

    weights: Floats
    bias: Floats

    def __call__(self, values: Floats) -> Floats:
        return values @ self.weights.T + self.bias


def quantise(layers: Sequence[Layer], features: ArrayLike, feature_limit: int) -> tuple[Dense, ...]:
    """Lowers layers that have a ReLU between them, calibrating on rows of integer `features`.

    Hidden layers get 8-bit weights. The last gets up to 16 bits: it is small, and nothing after it can mend its errors.
    """
    rows = np.asarray(features)
    integers = rows[:: max(1, len(rows) // CALIBRATION_ROWS)].astype(np.int64)
    exact = integers.astype(np.float64)
    steps = np.ones(integers.shape[1])  # what one count of each integer input is worth in the float network
    limit = feature_limit
    ops = []
    with threadpool_limits(1):  # the order of a sum, and so a rounding, would otherwise hang on the thread count
        for layer, following in zip(layers, [*layers[1:], None], strict=True):
            sums = layer(exact)
            covariance = _damped_covariance(integers)
            fitted = _refit(layer.weights * steps, integers, sums, covariance)
            if following is None:
                scales, shift = _score_scales(fitted, limit)
                weight_limit = _widest_weight(fitted, limit)
            else:
                scales, shift = _hidden_scales(fitted, sums, following)
                weight_limit = NARROW_LIMIT
            weights = _round_weights(fitted.weights * scales[:, None], covariance, weight_limit)
            bias = np.rint(sums.mean(axis=0) * scales - weights @ integers.mean(axis=0)).astype(np.int64)
            bias += (1 << shift) // 2
            ops.append(Dense(weights=weights.tolist(), bias=bias.tolist(), shift=shift, relu=following is not None))
            integers, exact = ops[-1].apply(integers), np.maximum(sums, 0)
            steps = np.divide(2.0**shift, scales, out=np.zeros_like(scales), where=scales > 0)
            limit = ACTIVATION_LIMIT
    return tuple(ops)


def _damped_covariance(inputs: Ints) -> Floats:
    covariance = np.atleast_2d(np.cov(inputs, rowvar=False, bias=True))
    rounding_variance = 1 / 12
    return covariance + np.diag(DAMPING * covariance.diagonal() + rounding_variance)


def _refit(weights: Floats, inputs: Ints, sums: Floats, covariance: Floats) -> Layer:
    """Corrects `weights` by ridge regression, so that the integer `inputs` give the float network's `sums`."""
    mean = inputs.mean(axis=0)
    centred = inputs - mean
    errors = sums - centred @ weights.T
    weights = weights + np.linalg.solve(covariance, centred.T @ errors / len(inputs)).T
    return Layer(weights, sums.mean(axis=0) - weights @ mean)


def _hidden_scales(layer: Layer, sums: Floats, following: Layer) -> tuple[Floats, int]:
    """A scale for each row that fills 8 bits (0 for an idle unit), and a shift that fits the activations to 16."""
    influence = np.maximum(sums, 0).std(axis=0) * np.abs(following.weights).max(axis=0)
    live = influence > IDLE * influence.max()
    scales = np.zeros(len(live))
    if not live.any():
        return scales, 0
    peaks = sums[:, live].max(axis=0)
    filling = NARROW_LIMIT / np.abs(layer.weights[live]).max(axis=1)
    usual_peak = np.quantile(peaks * filling, 0.5, weights=influence[live], method="inverted_cdf")
    shift = int(usual_peak / USUAL_PEAK).bit_length()
    scales[live] = np.minimum(filling, HIGHEST_PEAK * 2**shift / peaks)
    return scales, shift


def _widest_weight(layer: Layer, input_limit: int) -> int:
    """Leaves half of the sum's range to the products, and half to the bias."""
    return min(ACTIVATION_LIMIT, SUM_LIMIT // 2 // (input_limit * int(layer.weights.shape[1])))


def _score_scales(layer: Layer, input_limit: int) -> tuple[Floats, int]:
    """The finest scale, common to all rows, that a shift turns into score units and that cannot overflow."""
    fullness = max(
        np.abs(layer.weights).max() / _widest_weight(layer, input_limit), np.abs(layer.bias).max() / (SUM_LIMIT // 4)
    )
    shift = max((bits for bits in range(25) if fullness * SCORE_ONE * 2**bits <= 1), default=0)
    return np.full(len(layer.bias), SCORE_ONE * 2.0**shift), shift


def _round_weights(weights: Floats, covariance: Floats, limit: int) -> Ints:
    """Rounds the inputs of widest spread first, and moves each error onto the correlated inputs that remain."""
    order = np.argsort(-covariance.diagonal(), kind="stable")
    spill = np.linalg.cholesky(np.linalg.inv(covariance[np.ix_(order, order)])).T
    remaining = weights[:, order]
    rounded = np.empty(weights.shape, np.int64)
    for turn, column in enumerate(order):
        rounded[:, column] = np.clip(np.rint(remaining[:, turn]), -limit, limit)
        remaining -= np.outer(remaining[:, turn] - rounded[:, column], spill[turn] / spill[turn, turn])
    return rounded
