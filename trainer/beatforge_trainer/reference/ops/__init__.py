"""The integer ops that classifiers are made of. Each maps a vector of int16 to another.

A new op is a module here and a member of `Op`, with a template and a kernel of the same name in the code generator.
"""

from typing import Annotated

from pydantic import Field

from .base import Span
from .dense import Dense

Op = Annotated[Dense, Field(discriminator="op")]

__all__ = ["Dense", "Op", "Span"]
