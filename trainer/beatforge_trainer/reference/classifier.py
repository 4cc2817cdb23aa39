"""A classifier: a short list of integer ops, from features to scores."""

from typing import Annotated, Self

import numpy as np
from numpy.typing import ArrayLike
from pydantic import BaseModel, ConfigDict, Field, model_validator

from .arithmetic import Ints
from .errors import InputError
from .ops import Op, Span
from .ops.base import LONGEST_VECTOR

SCORE_ONE = 256
"""A score of this much is a logit of 1."""

Label = Annotated[str, Field(pattern=r"^[A-Za-z0-9_+-]{1,32}$")]
"""Safe inside a C string or comment."""


class Classifier(BaseModel):
    """Gives a score for each label or, for two labels, a single score that is positive for the second."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    inputs: Annotated[int, Field(strict=True, ge=1, le=LONGEST_VECTOR)]
    labels: Annotated[tuple[Label, ...], Field(min_length=2, max_length=255)]
    ops: Annotated[tuple[Op, ...], Field(min_length=1, max_length=32)]

    @model_validator(mode="after")
    def _check_shape(self) -> Self:
        if len(set(self.labels)) != len(self.labels):
            raise ValueError(f"the labels {', '.join(self.labels)} are not all different")
        length = self.inputs
        for number, op in enumerate(self.ops, 1):
            if op.inputs != length:
                raise ValueError(f"op {number} takes {op.inputs} values but is given {length}")
            length = op.outputs
        if length != self.outputs:
            raise ValueError(f"{len(self.labels)} labels need {self.outputs} scores, not {length}")
        return self

    @property
    def outputs(self) -> int:
        """The number of scores."""
        return 1 if len(self.labels) == 2 else len(self.labels)

    def scores(self, features: ArrayLike) -> Ints:
        """Logits in units of 1 / `SCORE_ONE`, within int16: `outputs` of them for a vector, or a row for each row."""
        values: Ints = np.asarray(features)
        if values.dtype.kind not in "iu" or values.shape[-1:] != (self.inputs,):
            raise InputError(f"expected rows of {self.inputs} integers, not {values.dtype} of shape {values.shape}")
        values = values.astype(np.int64, copy=False)
        for op in self.ops:
            values = op.apply(values)
        return values

    def predict(self, features: ArrayLike) -> Ints:
        """Indices into `labels`. The first label wins a tie."""
        scores = self.scores(features)
        return np.asarray(scores[..., 0] > 0 if self.outputs == 1 else scores.argmax(axis=-1), np.int64)

    def check_ranges(self, feature_limit: int) -> None:
        """Refuses a classifier whose C could overflow on features within plus or minus `feature_limit`."""
        limits = np.full(self.inputs, feature_limit, np.int64)
        span = Span(-limits, limits)
        for number, op in enumerate(self.ops, 1):
            try:
                span = op.span(span)
            except OverflowError as error:
                raise InputError(f"op {number} ({op.op}) could overflow: {error}. Train the model again") from error
