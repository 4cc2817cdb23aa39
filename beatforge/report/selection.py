"""A feature sweep as one picture: the accuracy of every subset, and the features of the best and worst."""

import numpy as np

from beatforge_trainer.learn.selection.sweep import BANDS, Outcome
from beatforge_trainer.learn.table import spread_evenly

from .charts import Axis, points
from .pages import render
from .plot import rasterise

MOST_POINTS = 1000


def draw_selection(outcome: Outcome) -> tuple[str, bytes]:
    """As SVG and as PNG."""
    ranked, count = outcome.accuracy[outcome.ranked], len(outcome.subsets)
    rank = Axis.spanning("Subsets, best first (%)", 0, 100, 1140)
    accuracy = Axis.spanning("Accuracy (%)", min(ranked[-1], 99), ranked[0], 300)
    shown = np.unique([0, *spread_evenly(count, MOST_POINTS), count - 1])
    steps = points(rank, accuracy, np.column_stack([shown, shown + 1]).ravel() * 100 / count, ranked[shown].repeat(2))
    bands = outcome.bands
    svg = render(
        "selection.svg",
        outcome=outcome,
        sweep=(rank, accuracy),
        curve=steps,
        percents=BANDS,
        names=sorted(outcome.candidates, key=lambda name: bands["bottom_10"][name] - bands["top_10"][name]),
    )
    return svg, rasterise(svg)
