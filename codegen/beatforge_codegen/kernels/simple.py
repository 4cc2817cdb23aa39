"""The ops whose tables go into the C as they are."""

from beatforge_trainer.reference.ops import Lookup, Neighbours, Radial, Scale, Softmax
from beatforge_trainer.reference.ops.base import SCORE_ONE
from beatforge_trainer.reference.ops.distance import RADIAL_DROP
from beatforge_trainer.reference.ops.lookup import CERTAIN, DECAY_ONE, DECAY_SHIFT, DECAY_TABLE

from .step import Place, Step, fragment, function_step


def plan_scale(op: Scale, place: Place) -> Step:
    return function_step("scale", place, op.outputs, op=op)


def plan_lookup(op: Lookup, place: Place) -> Step:
    return function_step("lookup", place, op.outputs, (fragment("interpolate"),), op=op)


def plan_softmax(op: Softmax, place: Place) -> Step:
    kernels = () if op.hard else _decay()
    return function_step("softmax", place, op.outputs, kernels, op=op, certain=CERTAIN, gain=DECAY_ONE // SCORE_ONE)


def plan_radial(op: Radial, place: Place) -> Step:
    return function_step("radial", place, op.outputs, (*_decay(), fragment("distance")), op=op, drop=RADIAL_DROP)


def plan_neighbours(op: Neighbours, place: Place) -> Step:
    return function_step("neighbours", place, op.outputs, (fragment("distance"),), op=op)


def _decay() -> tuple[str, ...]:
    return fragment("interpolate"), fragment("decay", table=DECAY_TABLE, shift=DECAY_SHIFT, one=DECAY_ONE)
