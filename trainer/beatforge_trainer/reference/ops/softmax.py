"""Scores to probabilities."""

from typing import Annotated, Literal

import numpy as np
from pydantic import Field, StrictBool

from ..arithmetic import Ints
from .base import SCORE_ONE, BaseOp, Span
from .lookup import CERTAIN, DECAY_ONE, decay


class Softmax(BaseOp):
    """Probabilities in units of 1 / `CERTAIN`, rounded down. A single score competes with a 0 that comes before it."""

    op: Literal["softmax"] = "softmax"
    length: Annotated[int, Field(strict=True, ge=1, le=255)]
    hard: StrictBool = False
    """Gives everything to the first of the highest scores."""

    @property
    def inputs(self) -> int:
        return self.length

    @property
    def outputs(self) -> int:
        return self.length

    def apply(self, values: Ints) -> Ints:
        scores = values if self.length > 1 else np.concatenate([np.zeros_like(values), values], axis=-1)
        if self.hard:
            shares = (np.arange(scores.shape[-1]) == scores.argmax(axis=-1, keepdims=True)).astype(np.int64)
        else:
            shares = decay((scores.max(axis=-1, keepdims=True) - scores) * (DECAY_ONE // SCORE_ONE))
        return np.asarray(shares * CERTAIN // shares.sum(axis=-1, keepdims=True))[..., -self.length :]

    def span(self, inputs: Span) -> Span:
        return Span.uniform(self.length, 0, CERTAIN)
