"""Lays a dense layer out for the C: in tiles of a few rows by four inputs, in the order that its kernel reads them."""

import numpy as np

from beatforge_trainer.reference.ops import Dense

from .step import QUAD, Place, Step, fragment, padded

SHARED_ROWS = 4
"""The rows in a tile of every layer that feeds another, so that one kernel serves them all."""
MOST_ROWS = 5
"""The sums that a Cortex-M can keep in registers."""


def plan_dense(op: Dense, place: Place) -> Step:
    """The last layer writes exactly its outputs. The others pad theirs with zeros, to whole quads."""
    rows = max(rows for rows in range(1, MOST_ROWS + 1) if op.outputs % rows == 0) if place.last else SHARED_ROWS
    bits = op.weight_bits if rows == SHARED_ROWS else 16  # the 8-bit loop is written for four rows
    inputs, outputs = padded(op.inputs), padded(op.outputs, rows)
    weights = np.pad(op.weights, ((0, outputs - op.outputs), (0, inputs - op.inputs)))
    tiles = weights.reshape(outputs // rows, rows, inputs // QUAD, QUAD).swapaxes(1, 2)
    width = len(str(-np.abs(weights).max()))
    quads = [", ".join(f"{weight:{width}}" for weight in quad) for quad in tiles.reshape(-1, QUAD)]
    name, kernel = place.name, f"dense{bits}_by{rows}{'_relu' if op.relu else ''}"
    tables = fragment(
        "dense",
        name=name,
        op=op,
        rows=rows,
        bits=bits,
        quads=[f"WEIGHTS{bits}({quad})" for quad in quads],
        bias=[*op.bias, *[0] * (outputs - op.outputs)],
    )
    call = f"{kernel}({{source}}, {inputs}u, {{target}}, {outputs}u, {name}_weights, {name}_bias, {op.shift}u);"
    loop = (fragment("dense16_tiles", rows=rows),) if bits == 16 else ()
    shared = fragment("dense_kernel", name=kernel, bits=bits, rows=rows, relu=op.relu)
    return Step(tables, call, outputs, (*loop, shared), needs_products=True)
