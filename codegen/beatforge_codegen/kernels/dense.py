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
    if rows == 1 and op.outputs > 1:
        return _plan_in_two(op, place)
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


def _plan_in_two(op: Dense, place: Place) -> Step:
    """Whole tiles, then the rows left over: tiles of one row would load each input once for every row."""
    cut = op.outputs - op.outputs % SHARED_ROWS
    head, tail = (
        plan_dense(op.model_copy(update={"weights": op.weights[part], "bias": op.bias[part]}), Place(name, last=True))
        for name, part in ((place.name, slice(cut)), (f"{place.name}_rest", slice(cut, None)))
    )
    call = f"{head.call}\n    {tail.call.format(source='{source}', target=f'&{{target}}[{cut}]')}"
    definitions = f"{head.definitions}\n{tail.definitions}"
    return Step(definitions, call, op.outputs, head.kernels + tail.kernels, needs_products=True)
