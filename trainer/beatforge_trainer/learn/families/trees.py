"""Families of decision trees. They split on the integer features themselves, so their decisions are exact in C."""

from typing import Annotated, Literal

from pydantic import Field, PositiveFloat, PositiveInt
from sklearn.ensemble import AdaBoostClassifier, RandomForestClassifier
from sklearn.tree import DecisionTreeClassifier

from ...reference.arithmetic import Ints
from ..quantise import Stage
from .base import RawFamily, Singles, subsample
from .stages import Forest, to_logits

TreeCount = Annotated[int, Field(ge=1, le=500)]


class DecisionTree(RawFamily):
    family: Literal["tree"] = "tree"
    depth: PositiveInt = 8
    smallest_leaf: PositiveInt = 5
    """In rows."""

    def _fit_stages(self, rows: Singles, classes: Ints, weights: Singles, seed: int) -> list[Stage]:
        tree = DecisionTreeClassifier(max_depth=self.depth, min_samples_leaf=self.smallest_leaf, random_state=seed)
        tree.fit(rows, classes, sample_weight=weights)
        return [Forest.averaging([tree]), to_logits(tree.n_classes_)]


class RandomForest(RawFamily):
    family: Literal["forest"] = "forest"
    trees: TreeCount = 20
    depth: PositiveInt = 8
    smallest_leaf: PositiveInt = 5
    majority: bool = False
    """Counts the trees' votes, and does not average their probabilities. That is smaller and faster."""
    sample: PositiveInt = 100_000
    """The most rows that are fitted."""

    def _fit_stages(self, rows: Singles, classes: Ints, weights: Singles, seed: int) -> list[Stage]:
        forest = RandomForestClassifier(
            self.trees, max_depth=self.depth, min_samples_leaf=self.smallest_leaf, random_state=seed
        )
        forest.fit(*subsample(rows, classes, weights, self.sample, seed))
        return [Forest.averaging(forest.estimators_, self.majority).compacted(), to_logits(forest.n_classes_)]


class AdaBoost(RawFamily):
    """SAMME, on shallow trees."""

    family: Literal["adaboost"] = "adaboost"
    trees: TreeCount = 50
    depth: PositiveInt = 3
    learning_rate: PositiveFloat = 0.5
    sample: PositiveInt = 30_000
    """The most rows that are fitted."""

    def _fit_stages(self, rows: Singles, classes: Ints, weights: Singles, seed: int) -> list[Stage]:
        tree = DecisionTreeClassifier(max_depth=self.depth)
        booster = AdaBoostClassifier(tree, n_estimators=self.trees, learning_rate=self.learning_rate, random_state=seed)
        return [Forest.boosted(booster.fit(*subsample(rows, classes, weights, self.sample, seed)))]
