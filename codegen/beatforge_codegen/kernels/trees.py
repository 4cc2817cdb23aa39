"""Lays trees out for the C: filled out to one depth where that wastes little, else with links; for speed, as code."""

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
DEEPEST_CODED = 60
"""C99 promises 127 levels of blocks, and an `if` with braces takes two."""
MOST_CODED = 20_000
"""Decisions. Beyond this a compiler takes minutes."""

Twig = tuple[list[int], list[int], list[int]]
"""The features and thresholds of three decisions, and their four leaves."""


@dataclass(frozen=True)
class Branch:
    """A decision written as code. An `int` is the number of a twig."""

    feature: int
    threshold: int
    left: "Branch | int"
    right: "Branch | int"


@dataclass(frozen=True)
class Coded:
    kind: ClassVar[str] = "coded"

    entry: Entry
    trees: list[tuple[Branch | int, list[Twig]]]


@dataclass(frozen=True)
class Full:
    kind: ClassVar[str] = "full"

    depth: int
    feature_bits: int
    """If not 0, a feature shares 16 bits with its threshold."""
    tables: list[list[list[int]]]
    """For each tree, the fields of its C struct."""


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
    lane_bits = max(1, int(op.most_votes.max()).bit_length())
    lanes = WORD_BITS // lane_bits
    votes = np.pad(op.leaves, ((0, 0), (0, -op.outputs % lanes))).reshape(len(op.leaves), -1, lanes)
    return function_step(
        "trees",
        place,
        op.outputs,
        op=op,
        layout=_layout(op, feature, leaf, place.speed),
        feature=feature,
        leaf=leaf,
        lanes=lanes,
        lane_bits=lane_bits,
        words=(votes << lane_bits * np.arange(lanes)).sum(axis=-1).T.tolist(),
    )


def _layout(op: Trees, feature: Entry, leaf: Entry, speed: bool) -> Coded | Full | Linked:
    thresholds = [value for tree in op.trees for value in tree.thresholds]
    decisions, depth = len(thresholds), max(tree.heights[0] for tree in op.trees)
    if speed and depth <= DEEPEST_CODED and decisions <= MOST_CODED:
        largest = max(op.length - 1, len(op.leaves) - 1, *thresholds, 2**8 if min(thresholds) < 0 else 0)
        return Coded(entry_for(largest), [_coded(tree) for tree in op.trees])
    link = entry_for(max(2**8, decisions, len(op.leaves)))  # signed
    linked_bytes = decisions * (2 + feature.bytes + 2 * link.bytes)
    if (
        depth > DEEPEST_FULL
        or (len(op.trees) << depth) * (2 + feature.bytes + leaf.bytes) > FULL_ALLOWANCE * linked_bytes
    ):
        return _linked(op, link)
    feature_bits = max(1, (op.length - 1).bit_length())
    limit = 2 ** (15 - feature_bits)
    return _full(op, depth, feature_bits if -limit <= min(thresholds) and max(thresholds) < limit else 0)


def _filled(tree: Tree, root: int, depth: int) -> Twig:
    """The subtree under `root`, level by level. A leaf above the last level is repeated down to it."""
    count, nodes = 2**depth - 1, [root]
    for number in range(count):
        node = nodes[number]
        nodes += (node, node) if node < 0 else (tree.left[node], tree.right[node])
    features, thresholds = (
        [values[node] if node >= 0 else 0 for node in nodes[:count]] for values in (tree.features, tree.thresholds)
    )
    return features, thresholds, [~node for node in nodes[count:]]


def _full(op: Trees, depth: int, feature_bits: int) -> Full:
    tables = []
    for tree in op.trees:
        features, thresholds, leaves = _filled(tree, 0, depth)
        splits = [(value << feature_bits) + feature for value, feature in zip(thresholds, features, strict=True)]
        fields = [splits] if feature_bits else [thresholds, features]
        tables.append([*([0, *field] for field in fields), leaves])  # an unused node 0 saves a subtraction a level
    return Full(depth, feature_bits, tables)


def _coded(tree: Tree) -> tuple[Branch | int, list[Twig]]:
    heights, twigs = tree.heights, list[Twig]()

    def branch(node: int) -> Branch | int:
        if node >= 0 and heights[node] > 2:
            return Branch(tree.features[node], tree.thresholds[node], branch(tree.left[node]), branch(tree.right[node]))
        features, thresholds, leaves = _filled(tree, node, 2)
        twigs.append((features, thresholds, leaves[::2] + leaves[1::2]))
        return len(twigs) - 1

    return branch(0), twigs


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
