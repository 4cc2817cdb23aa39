"""Ranks each feature by itself."""

import numpy as np
from numpy.typing import NDArray
from scipy.stats import entropy

from ...reference.arithmetic import Ints
from ..table import Table

BINS = 16


def anova(table: Table) -> NDArray[np.float64]:
    """The F ratio of each column, and 0 for a constant one. Its noise counts as no less than its rounding."""
    groups = [table.features[table.classes == each] for each in np.unique(table.classes)]
    between = sum(len(group) * (group.mean(axis=0) - table.features.mean(axis=0)) ** 2 for group in groups)
    within = sum(len(group) * group.var(axis=0) for group in groups) / max(len(table) - len(groups), 1)
    return np.asarray(between / (len(groups) - 1) / np.maximum(within, 1 / 12))


def information_gain(table: Table) -> NDArray[np.float64]:
    """Bits by which each column, in `BINS` equally full bins, lowers the entropy of the class."""

    def bits(values: Ints) -> float:
        return float(entropy(np.bincount(values), base=2))

    def gain(column: Ints) -> float:
        bins = np.searchsorted(np.quantile(column, np.arange(1, BINS) / BINS), column)
        return max(0, bits(bins) + bits(table.classes) - bits(bins * len(table.labels) + table.classes))

    return np.array([gain(column) for column in table.features.T])
