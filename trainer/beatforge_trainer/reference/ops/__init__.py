"""The integer ops that classifiers are made of. Each maps a vector of int16 to another.

A new op is a module here and a member of `Op`, with a planner and a template in the code generator.
"""

from typing import Annotated

from pydantic import Field

from .base import Span
from .conv1d import Conv1d, Sweep
from .dense import Dense
from .distance import Neighbours, Radial
from .lookup import Lookup
from .mix import Mix
from .scale import Scale
from .softmax import Softmax
from .trees import Tree, Trees

Op = Annotated[Dense | Conv1d | Scale | Lookup | Softmax | Radial | Neighbours | Trees | Mix, Field(discriminator="op")]
Chain = Annotated[tuple[Op, ...], Field(min_length=1, max_length=32)]
Mix.model_rebuild()

__all__ = [
    "Chain",
    "Conv1d",
    "Dense",
    "Lookup",
    "Mix",
    "Neighbours",
    "Op",
    "Radial",
    "Scale",
    "Softmax",
    "Span",
    "Sweep",
    "Tree",
    "Trees",
]
