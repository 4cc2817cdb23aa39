"""What a planner makes of an op, and the C types of its tables."""

import math
from dataclasses import dataclass

from ..environment import render

QUAD = 4
"""Kernels read their inputs four at a time."""


@dataclass(frozen=True)
class Place:
    """Where an op stands in a classifier."""

    name: str
    """Begins each of its C names."""
    last: bool = False
    """The last op of a chain may write nothing beyond its outputs."""
    speed: bool = False
    """Whether to spend flash on speed."""


@dataclass(frozen=True)
class Step:
    """An op as C."""

    definitions: str
    call: str
    """A statement, with `{source}` and `{target}` for the vectors."""
    written: int
    """The elements of the target that the call sets."""
    kernels: tuple[str, ...] = ()
    """The C that it shares with other ops, each piece after those that it needs."""
    needs_products: bool = False
    """Whether it uses the platform's sums of products. Only those read whole, aligned quads."""


@dataclass(frozen=True)
class Entry:
    """The type of a table's entries, and the platform's function that reads one."""

    type: str
    read: str
    bytes: int


def entry_for(largest: int) -> Entry:
    """The smallest that holds 0 to `largest`."""
    if largest < 2**8:
        return Entry("uint_least8_t", "flash_uint8", 1)
    return Entry("int16_t", "flash_int16", 2) if largest < 2**15 else Entry("int32_t", "flash_int32", 4)


def padded(length: int, multiple: int = QUAD) -> int:
    """`length`, rounded up."""
    return math.ceil(length / multiple) * multiple


def fragment(template: str, /, **context: object) -> str:
    """Renders a file of `templates/ops/`. All its names are static, so it needs no prefix."""
    return render(f"ops/{template}.c.j2", "", **context).strip("\n")


def function_step(
    template: str, place: Place, written: int, kernels: tuple[str, ...] = (), /, **context: object
) -> Step:
    """For a template that defines `static void name(const int16_t *inputs, int16_t *outputs)`."""
    definitions = fragment(template, name=place.name, NAME=place.name.upper(), **context)
    return Step(definitions, f"{place.name}({{source}}, {{target}});", written, kernels)
