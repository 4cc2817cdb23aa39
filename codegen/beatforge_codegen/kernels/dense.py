"""Lays a dense layer out for the C: in tiles of a few rows by four inputs, in the order that its kernel reads them."""

import math
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from beatforge_trainer.reference.ops import Dense

QUAD = 4
"""Kernels read their inputs four at a time."""
SHARED_ROWS = 4
"""The rows in a tile of every layer that feeds another, so that one kernel serves them all."""
MOST_ROWS = 5
"""The sums that a Cortex-M can keep in registers."""


@dataclass(frozen=True, order=True)
class DenseKernel:
    """A C function. Layers that agree on these fields share it."""

    template: ClassVar[str] = "ops/dense_kernel.c.j2"

    weight_bits: int
    rows: int
    relu: bool

    @property
    def name(self) -> str:
        return f"dense{self.weight_bits}_by{self.rows}{'_relu' if self.relu else ''}"


@dataclass(frozen=True)
class DenseStep:
    """A layer's tables and the call that applies them. Sizes include the padding, whose weights are zero."""

    template: ClassVar[str] = "ops/dense.c.j2"

    name: str
    op: Dense
    kernel: DenseKernel
    inputs: int
    outputs: int
    quads: list[str]
    bias: list[int]


def padded(length: int, multiple: int = QUAD) -> int:
    """`length`, rounded up."""
    return math.ceil(length / multiple) * multiple


def plan_dense(name: str, op: Dense, last: bool) -> DenseStep:
    """The last layer writes exactly its outputs. The others pad theirs with zeros, to whole quads."""
    rows = max(rows for rows in range(1, MOST_ROWS + 1) if op.outputs % rows == 0) if last else SHARED_ROWS
    bits = op.weight_bits if rows == SHARED_ROWS else 16  # the 8-bit loop is written for four rows
    inputs, outputs = padded(op.inputs), padded(op.outputs, rows)
    weights = np.pad(op.weights, ((0, outputs - op.outputs), (0, inputs - op.inputs)))
    tiles = weights.reshape(outputs // rows, rows, inputs // QUAD, QUAD).swapaxes(1, 2)
    width = len(str(-np.abs(weights).max()))
    quads = [", ".join(f"{weight:{width}}" for weight in quad) for quad in tiles.reshape(-1, QUAD)]
    return DenseStep(
        name,
        op,
        DenseKernel(bits, rows, op.relu),
        inputs,
        outputs,
        [f"WEIGHTS{bits}({quad})" for quad in quads],
        [*op.bias, *[0] * (outputs - op.outputs)],
    )
