"""Lays trees out for the C: filled out to one depth where that wastes little, and otherwise with links."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from beatforge_trainer.reference.ops import Tree, Trees

from .step import Entry, Place, Step, entry_for, function_step

WORD_BITS = 31
"""Of an int32_t that stays positive."""
DEEPEST_FULL = 12
FULL_ALLOWANCE = 1.25
"""How much more flash the full layout may take than the linked one, as it is twice as fast."""
CODED_LEVELS = 6
"""The levels that become code for speed. Each further one would double that code."""


@dataclass(frozen=True)
class Branch:
    """A decision written as code. An `int` is the node at which the tables take over."""

    feature: int
    threshold: int
    left: "Branch | int"
    right: "Branch | int"


@dataclass(frozen=True)
class Full:
    kind: ClassVar[str] = "full"

    depth: int
    coded_levels: int
    first: int
    """The node at which the tables start."""
    feature_bits: int
    """If not 0, a feature shares 16 bits with its threshold."""
    tables: list[list[list[int]]]
    """For each tree, the fields of its C struct."""
    tops: list[Branch | int]


@dataclass(frozen=True)
class Linked:
    kind: ClassVar[str] = "linked"

    link: Entry
    features: list[int]
    thresholds: list[int]
    children: list[tuple[int, int]]
    roots: list[int]


def plan_trees(op: Trees, place: Place) -> Step:
    feature, leaf = entry_for(op.length - 1), entry_for(len(op.leaves) - 1)
    decisions, depth = sum(len(tree.features) for tree in op.trees), max(tree.depth for tree in op.trees)
    link = entry_for(max(2**8, decisions, len(op.leaves)))  # signed
    full_bytes = (len(op.trees) << min(depth, DEEPEST_FULL + 1)) * (2 + feature.bytes + leaf.bytes)
    linked_bytes = decisions * (2 + feature.bytes + 2 * link.bytes)
    allowance = FULL_ALLOWANCE * (2 if place.speed else 1)
    full = depth <= DEEPEST_FULL and full_bytes <= allowance * linked_bytes

    lane_bits = max(1, int(op.most_votes.max()).bit_length())
    lanes = WORD_BITS // lane_bits
    votes = np.pad(op.leaves, ((0, 0), (0, -op.outputs % lanes))).reshape(len(op.leaves), -1, lanes)
    words = (votes << lane_bits * np.arange(lanes)).sum(axis=-1)
    return function_step(
        "trees",
        place,
        op.outputs,
        op=op,
        layout=_full(op, depth, place.speed) if full else _linked(op, link),
        feature=feature,
        leaf=leaf,
        lanes=lanes,
        lane_bits=lane_bits,
        words=words.T.tolist(),
    )


def _full(op: Trees, depth: int, speed: bool) -> Full:
    coded_levels = min(CODED_LEVELS, depth - 1) if speed else 0
    feature_bits = max(1, (op.length - 1).bit_length())
    limit = 2 ** (15 - feature_bits)
    packed = all(-limit <= value < limit for tree in op.trees for value in tree.thresholds)
    first = 2**coded_levels if coded_levels else 0  # an unused node 0 saves a subtraction at each level
    tables = []
    for tree in op.trees:
        nodes = [0, 0]  # by number in the full tree. A leaf above the last level is repeated down to it
        for number in range(1, 2**depth):
            node = nodes[number]
            nodes += (node, node) if node < 0 else (tree.left[node], tree.right[node])
        decisions = nodes[first : 2**depth]
        features = [tree.features[node] if node >= 0 else 0 for node in decisions]
        thresholds = [tree.thresholds[node] if node >= 0 else 0 for node in decisions]
        splits = [(value << feature_bits) + feature for value, feature in zip(thresholds, features, strict=True)]
        tables.append([*([splits] if packed else [thresholds, features]), [~node for node in nodes[2**depth :]]])
    tops = [_top(tree, 0, 1, coded_levels) for tree in op.trees] if coded_levels else []
    return Full(depth, coded_levels, first, feature_bits if packed else 0, tables, tops)


def _top(tree: Tree, node: int, number: int, levels: int) -> Branch | int:
    if node < 0 or levels == 0:
        return number << levels
    left = _top(tree, tree.left[node], 2 * number, levels - 1)
    right = _top(tree, tree.right[node], 2 * number + 1, levels - 1)
    return Branch(tree.features[node], tree.thresholds[node], left, right)


def _linked(op: Trees, link: Entry) -> Linked:
    layout = Linked(link, [], [], [], [])
    for tree in op.trees:
        root = len(layout.features)
        left, right = ([child + root if child >= 0 else child for child in side] for side in (tree.left, tree.right))
        layout.roots.append(root)
        layout.features.extend(tree.features)
        layout.thresholds.extend(tree.thresholds)
        layout.children.extend(zip(left, right, strict=True))
    return layout
