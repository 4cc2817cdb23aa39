"""The model families. A recipe names one and gives its options: `family = "mlp"`, `hidden = [24, 12]`.

A field of type `Family` in a pydantic model finds the family by that name. A new family is a module here and a
member of `Family`.
"""

from typing import Annotated

from pydantic import Field

from .float_model import FloatModel
from .linear_svm import LinearSvm
from .mlp import Mlp

Family = Annotated[Mlp | LinearSvm, Field(discriminator="family")]

__all__ = ["Family", "FloatModel", "LinearSvm", "Mlp"]
