"""A gain and an offset for each value."""

from typing import Annotated, Literal, Self

import numpy as np
from pydantic import Field, model_validator

from ..arithmetic import Ints
from .base import LONGEST_VECTOR, BaseOp, Int16, Int32, Row, Shift, Span, require_32_bits


class Scale(BaseOp):
    """`clamp((bias + gains * inputs) >> shift, low, high)`."""

    op: Literal["scale"] = "scale"
    gains: Row
    bias: Annotated[tuple[Int32, ...], Field(max_length=LONGEST_VECTOR)]
    shift: Shift
    low: Int16
    high: Int16

    @model_validator(mode="after")
    def _check_shape(self) -> Self:
        if len(self.bias) != len(self.gains):
            raise ValueError(f"there are {len(self.gains)} gains but {len(self.bias)} biases")
        if self.low > self.high:
            raise ValueError(f"the range {self.low} to {self.high} is empty")
        return self

    @property
    def inputs(self) -> int:
        return len(self.gains)

    @property
    def outputs(self) -> int:
        return len(self.gains)

    def apply(self, values: Ints) -> Ints:
        sums: Ints = values * np.array(self.gains) + np.array(self.bias)
        return np.asarray(np.clip(sums >> self.shift, self.low, self.high))

    def span(self, inputs: Span) -> Span:
        require_32_bits(np.abs(self.bias) + np.abs(self.gains) * inputs.magnitude)
        ends = self.apply(np.array(inputs))
        return Span(ends.min(axis=0), ends.max(axis=0))
