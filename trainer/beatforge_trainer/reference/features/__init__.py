"""Stage 5: what the beat classifier is told of each beat, in groups that a recipe chooses.

A new group is a module here, a member of `Group`, and a template of the same name in `templates/features/`.
"""

from collections.abc import Sequence
from typing import Annotated

import numpy as np
from pydantic import Field

from ..arithmetic import Ints
from .base import BeatTable
from .qrs import Qrs
from .rhythm import Rhythm
from .waves import Waves

Group = Annotated[Rhythm | Qrs | Waves, Field(discriminator="group")]


def measure(groups: Sequence[Group], beats: BeatTable) -> Ints:
    """A row for each beat: the groups side by side."""
    return np.hstack([group.measure(beats).reshape(len(beats), group.width) for group in groups], dtype=np.int64)


__all__ = ["BeatTable", "Group", "Qrs", "Rhythm", "Waves", "measure"]
