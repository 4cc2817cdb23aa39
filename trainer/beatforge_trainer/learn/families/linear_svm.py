"""A linear support vector machine."""

from typing import Literal

from pydantic import PositiveFloat
from sklearn.svm import LinearSVC

from ...reference.arithmetic import Ints
from ..quantise import Layer, Stage
from .base import BaseFamily, Singles


class LinearSvm(BaseFamily):
    """Each class against the rest, with the squared hinge loss. Its scores are margins."""

    family: Literal["linear-svm"] = "linear-svm"
    c: PositiveFloat = 0.01
    """The cost of a row inside the margin. Less gives smaller weights."""

    def _fit_stages(self, rows: Singles, classes: Ints, weights: Singles, seed: int) -> list[Stage]:
        machine = LinearSVC(C=self.c, dual=False, random_state=seed).fit(rows, classes, sample_weight=weights)
        return [Layer(machine.coef_, machine.intercept_)]
