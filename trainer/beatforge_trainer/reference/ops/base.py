"""What every op has in common."""

from abc import abstractmethod
from collections.abc import Mapping
from typing import Annotated, Any, NamedTuple, Self

from pydantic import BaseModel, ConfigDict, Field

from ..arithmetic import Ints

ACTIVATION_LIMIT = 2**15 - 1
"""The largest value that passes between ops."""
SUM_LIMIT = 2**31 - 1
"""The largest magnitude of a sum of products."""
LONGEST_VECTOR = 4096

Int16 = Annotated[int, Field(strict=True, ge=-ACTIVATION_LIMIT, le=ACTIVATION_LIMIT)]
Int32 = Annotated[int, Field(strict=True, ge=-SUM_LIMIT, le=SUM_LIMIT)]


class Span(NamedTuple):
    """The least and the greatest value of each element of a vector."""

    low: Ints
    high: Ints


class BaseOp(BaseModel):
    """An op holds only bounded integers and flags, so a stranger's model file cannot put text into the C."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    @property
    @abstractmethod
    def inputs(self) -> int:
        """The length of the vector that it takes."""

    @property
    @abstractmethod
    def outputs(self) -> int:
        """The length of the vector that it gives."""

    @abstractmethod
    def apply(self, values: Ints) -> Ints:
        """The op's meaning, on one vector or on a row for each."""

    @abstractmethod
    def span(self, inputs: Span) -> Span:
        """Bounds the outputs. Raises `OverflowError` if inputs within these bounds could overflow the C."""

    def model_copy(self, *, update: Mapping[str, Any] | None = None, deep: bool = False) -> Self:
        """Builds the copy afresh: pydantic's own would keep arrays cached from the old parameters."""
        return self.model_validate({**self.model_dump(), **(update or {})})
