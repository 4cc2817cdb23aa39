"""A vote or a weighted mixture of any families."""

from typing import TYPE_CHECKING, Annotated, Literal, Self

import numpy as np
from pydantic import Field, PositiveFloat, model_validator

from ...reference.arithmetic import Ints
from ...reference.ops.mix import MOST_MEMBERS
from ..quantise import Stage
from .base import RawFamily, Singles
from .stages import Blend, Probabilities, to_logits

if TYPE_CHECKING:
    from . import Family


class Mixture(RawFamily):
    """Each member is fitted alone, with a seed of its own."""

    family: Literal["mixture"] = "mixture"
    members: Annotated[tuple["Family", ...], Field(min_length=2, max_length=MOST_MEMBERS)]
    weights: tuple[PositiveFloat, ...] | None = None
    vote: Literal["soft", "hard"] = "soft"
    """Whether to average the members' probabilities, or to count their decisions."""

    @model_validator(mode="after")
    def _check_weights(self) -> Self:
        if self.weights is not None and len(self.weights) != len(self.members):
            raise ValueError(f"{len(self.members)} members need as many weights, not {len(self.weights)}")
        return self

    def _fit_stages(self, rows: Singles, classes: Ints, weights: Singles, seed: int) -> list[Stage]:
        members: list[list[Stage]] = [
            [*member.fit(rows, classes, weights, seed + number).stages, Probabilities(hard=self.vote == "hard")]
            for number, member in enumerate(self.members)
        ]
        shares = None if self.weights is None else np.array(self.weights)
        return [Blend(members, shares), to_logits(int(classes.max()) + 1)]
