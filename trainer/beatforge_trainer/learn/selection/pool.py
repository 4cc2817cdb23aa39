"""Scores a forest on very many subsets without growing one for each.

Each tree of a pool is grown on a few of the features. A subset's forest is made of trees that know only features of
that subset, so a tree serves hundreds of subsets, and is grown and tested once.
"""

from collections.abc import Sequence
from math import ceil, comb

import numpy as np
from numpy.typing import NDArray
from sklearn.tree import DecisionTreeClassifier

from ...reference.arithmetic import Ints
from ..families import RandomForest
from ..table import Mask, Table

LEAST_USE = 0.04
"""Trees know as many features as lets each serve this share of the subsets, but at least half of a subset's."""
MOST_CANDIDATES = 62
"""A set of them is the bits of one integer."""
CERTAIN = 127
"""A leaf's vote for a class that it is sure of. Those of 500 trees still fit 16 bits."""


def as_bits(members: Sequence[int]) -> int:
    return sum(1 << int(member) for member in members)


def tree_width(candidates: int, k: int) -> int:
    widths = range(ceil(k / 2), k + 1)
    return max((width for width in widths if comb(k, width) >= LEAST_USE * comb(candidates, width)), default=widths[0])


def plan(subsets: Sequence[Sequence[int]], candidates: int, trees: int, seed: int) -> Ints:
    """The features of each tree, as bits, such that every subset has `trees` to choose from."""
    random, width = np.random.default_rng(seed), tree_width(candidates, len(subsets[0]))
    pool = np.empty(0, np.int64)
    # A tree at a time, in random order: filling one subset up would give its neighbours the same trees.
    wanting = random.permutation(len(subsets)).tolist()
    while wanting := [place for place in wanting if len(usable(pool, subsets[place])) < trees]:
        for place in wanting[: ceil(len(wanting) / 10)][:200]:
            pool = np.append(pool, as_bits(random.choice(subsets[place], width, replace=False).tolist()))
        random.shuffle(wanting)
    return pool


def usable(pool: Ints, subset: Sequence[int]) -> Ints:
    return np.flatnonzero(pool & ~as_bits(subset) == 0)


def grow(
    table: Table, folds: Sequence[Mask], forest: RandomForest, columns: Sequence[Sequence[int]], seed: Sequence[int]
) -> NDArray[np.uint8]:
    """For each tree and class, the vote on each row by the tree that was grown on the other folds."""
    random = np.random.default_rng(seed)
    features, weights = table.features.astype(np.float32), table.weights
    votes = np.zeros((len(columns), len(table.labels), len(table)), np.uint8)
    for number, known in enumerate(map(np.asarray, columns)):
        for fold in folds:
            others = np.flatnonzero(~fold)
            rows, draws = np.unique(random.choice(others, min(len(others), forest.sample)), return_counts=True)
            tree = DecisionTreeClassifier(
                max_depth=forest.depth,
                min_samples_leaf=forest.smallest_leaf,
                max_features="sqrt",
                random_state=int(random.integers(2**31)),
            ).fit(features[np.ix_(rows, known)], table.classes[rows], weights[rows] * draws)
            shares = tree.predict_proba(features[np.ix_(fold, known)])
            if forest.majority:
                shares = np.eye(shares.shape[1])[shares.argmax(axis=1)]
            votes[number][np.ix_(tree.classes_, fold)] = np.rint(CERTAIN * shares.T)
    return votes


def score(
    votes: NDArray[np.uint8], pool: Ints, classes: Ints, trees: int, subsets: Sequence[Sequence[int]]
) -> NDArray[np.float64]:
    """The share of rows that each subset's forest gets right."""
    totals = (votes[usable(pool, subset)[:trees]].sum(axis=0, dtype=np.uint16) for subset in subsets)
    return np.array([(total.argmax(axis=0) == classes).mean() for total in totals])
