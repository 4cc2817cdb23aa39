"""Plans a convolution: written out in full if its window is short, and otherwise through the dense kernel."""

from dataclasses import replace

from beatforge_trainer.reference.ops import Conv1d

from .dense import plan_dense
from .step import QUAD, Place, Step, fragment, function_step, padded

MOST_WRITTEN_OUT = 64
"""The products for one filter and one pool. Writing them out loads each value once for all the filters."""
LONGEST_WRITTEN_OUT = 16
"""The weights of a filter. Longer ones fill the dense kernel's tiles well."""


def plan_conv1d(op: Conv1d, place: Place) -> Step:
    sweep, window = op.sweep, op.filters.inputs
    hop = sweep.stride * sweep.channels
    written_out = not sweep.average and window <= LONGEST_WRITTEN_OUT and window * sweep.pool <= MOST_WRITTEN_OUT
    dense = None if written_out else plan_dense(op.filters, Place(place.name))
    starts = range(0, sweep.pool * hop, hop)
    before = sweep.padding[0] * sweep.channels
    step = function_step(
        "conv1d",
        place,
        op.outputs,
        dense.kernels if dense else (fragment("pairs"),),
        op=op,
        dense=dense,
        window=window,
        hop=hop,
        staged=any(sweep.padding) or (sweep.planar and sweep.channels > 1),
        zeros=[(0, before), (before + sweep.size, sweep.frames * sweep.channels)],
        in_place=window % QUAD == 0 and hop % 2 == 0,
        pair_starts=[] if dense else sorted({start + tap for start in starts for tap in range(0, window - 1, 2)}),
        lone_starts=[start + window - 1 for start in starts if window % 2],
        padded=padded,
    )
    return replace(step, needs_products=not written_out)
