"""A rendered C library."""

from dataclasses import dataclass

from beatforge_trainer.reference.binding import Binding


@dataclass(frozen=True)
class Library:
    """The two files that ship, and what a harness must know to drive them."""

    prefix: str
    binding: Binding
    header: str
    source: str
    stages: tuple[str, ...]
    """The names that the trace macro is called with, in pipeline order."""
