"""A fitted model before quantisation."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from ...reference.arithmetic import FEATURE_LIMIT, Ints
from ...reference.classifier import Classifier
from ..quantise import Floats, Layer, quantise


@dataclass(frozen=True)
class FloatModel:
    """Dense layers with a ReLU between them. It takes the same features as its `Classifier`."""

    layers: tuple[Layer, ...]

    def scores(self, features: ArrayLike) -> Floats:
        """Logits (an SVM's margins), shaped as `Classifier.scores` but in units of 1."""
        values = np.asarray(features, np.float64)
        for layer in self.layers[:-1]:
            values = np.maximum(layer(values), 0)
        return self.layers[-1](values)

    def predict(self, features: ArrayLike) -> Ints:
        """Class indices, by the rule of `Classifier.predict`."""
        scores = self.scores(features)
        return np.asarray(scores[..., 0] > 0 if scores.shape[-1] == 1 else scores.argmax(axis=-1), np.int64)

    def with_offsets(self, offsets: Sequence[float]) -> "FloatModel":
        """Adds a logit to each class's score, which moves the thresholds. Two classes take two offsets."""
        *hidden, last = self.layers
        classes = max(2, len(last.bias))
        if len(offsets) != classes:
            raise ValueError(f"{classes} classes need {classes} offsets, not {len(offsets)}")
        change = np.diff(offsets) if classes == 2 else np.asarray(offsets)
        return FloatModel((*hidden, Layer(last.weights, last.bias + change)))

    def lower(self, features: ArrayLike, labels: Sequence[str], feature_limit: int = FEATURE_LIMIT) -> Classifier:
        """Quantises, calibrating on rows of integer `features`."""
        ops = quantise(self.layers, features, feature_limit)
        classifier = Classifier(inputs=ops[0].inputs, labels=tuple(labels), ops=ops)
        classifier.check_ranges(feature_limit)
        return classifier
