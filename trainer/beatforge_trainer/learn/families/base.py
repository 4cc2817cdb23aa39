"""What every family has in common."""

from abc import abstractmethod

import numpy as np
from numpy.typing import ArrayLike, NDArray
from pydantic import BaseModel, ConfigDict
from threadpoolctl import threadpool_limits

from ...reference.arithmetic import Ints
from ...reference.errors import InputError
from ..quantise import Layer
from .float_model import FloatModel

Singles = NDArray[np.float32]

NARROWEST_SPREAD = 1 / 8
"""Of the median feature's. Scaling up a narrower feature in full would leave the others few of a row's 8 bits."""


class BaseFamily(BaseModel):
    """A family's fields are its options in a recipe."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    def fit(self, features: ArrayLike, classes: ArrayLike, weights: ArrayLike | None, seed: int) -> FloatModel:
        """Fits rows of `features` to `classes`, which count from 0. Only the ratios of the rows' `weights` matter."""
        targets = np.asarray(classes, np.int64)
        counts = np.bincount(targets, minlength=2)
        if not counts.all():
            raise InputError(f"the training data has no example of class {counts.argmin()}: train on more records")
        importance = np.ones(len(targets), np.float32) if weights is None else np.asarray(weights, np.float32)

        rows = np.array(features, np.float32)
        mean, spread = rows.mean(axis=0, dtype=np.float64), rows.std(axis=0, dtype=np.float64)
        gain = (spread > 0) / np.maximum(spread, max(NARROWEST_SPREAD * float(np.median(spread)), 1e-9))
        rows -= mean
        rows *= gain
        with threadpool_limits(1):  # the same model whatever the number of cores
            first, *rest = self._fit_layers(rows, targets, importance / importance.mean(), seed)
        folded = first.weights * gain
        return FloatModel((Layer(folded, first.bias - (folded * mean).sum(axis=1)), *rest))

    @abstractmethod
    def _fit_layers(self, rows: Singles, classes: Ints, weights: Singles, seed: int) -> list[Layer]:
        """Fits standardised rows, whose weights average 1."""
