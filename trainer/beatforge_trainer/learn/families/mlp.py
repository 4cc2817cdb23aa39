"""A multilayer perceptron with ReLU units."""

import math
import warnings
from typing import Annotated, Literal

import numpy as np
from pydantic import Field, NonNegativeFloat, PositiveFloat, PositiveInt
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier

from ...reference.arithmetic import Ints
from ..quantise import Layer, Stage
from .base import FEWEST_BATCHES, BaseFamily, Singles, Units


class Mlp(BaseFamily):
    """Trained by Adam, at a rate that falls to nothing along half a cosine."""

    family: Literal["mlp"] = "mlp"
    hidden: Annotated[tuple[Units, ...], Field(min_length=1, max_length=8)] = (24, 12)
    """The units of each hidden layer. The C works on four at a time, so multiples of four waste nothing."""
    alpha: NonNegativeFloat = 0.01
    """The L2 penalty, against the summed loss of a batch."""
    epochs: PositiveInt = 30
    batch_size: PositiveInt = 512
    learning_rate: PositiveFloat = 0.005
    """In the first epoch."""

    def _fit_stages(self, rows: Singles, classes: Ints, weights: Singles, seed: int) -> list[Stage]:
        network = MLPClassifier(
            self.hidden,
            alpha=self.alpha,
            batch_size=min(self.batch_size, math.ceil(len(rows) / FEWEST_BATCHES)),
            max_iter=1,
            warm_start=True,
            shuffle=False,
            random_state=seed,
        )
        random = np.random.default_rng(seed)
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", ConvergenceWarning)  # each call is meant to stop after one epoch
            for epoch in range(self.epochs):
                decay = (1 + math.cos(math.pi * epoch / self.epochs)) / 2
                network.set_params(learning_rate_init=self.learning_rate * decay)
                order = random.permutation(len(rows))  # faster than scikit-learn's gathering of each batch
                network.fit(rows[order], classes[order], sample_weight=weights[order])
        return [
            Layer(columns.T.astype(np.float64), bias.astype(np.float64))
            for columns, bias in zip(network.coefs_, network.intercepts_, strict=True)
        ]
