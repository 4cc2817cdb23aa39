"""A recording's Poincare map and spectrum as one picture."""

from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from beatforge_trainer.reference.errors import InputError
from beatforge_trainer.reference.hrv.spectrum import EDGES_HZ

from .. import outputs
from ..shipped import StrPath
from .charts import Axis, points
from .pages import render
from .plot import check_plot, rasterise

if TYPE_CHECKING:
    from ..variability.analysis import Variability

SIDE = 480
CELL = 3
"""Pairs that fall in one square of this side make one dot, so that a day's map stays a small file."""


def write_hrv_plot(path: StrPath, result: "Variability") -> None:
    check_plot(path := Path(path))
    if not result.usable.any():
        raise InputError("there are too few successive NN intervals to draw: try another way to set beats aside")
    pairs = np.column_stack([result.nn_ms[:-1], result.nn_ms[1:]])
    pairs = pairs[~np.isnan(pairs).any(axis=1)]
    this, following = (
        Axis.spanning(f"{which} NN interval (ms)", pairs.min() - 10, pairs.max() + 10, SIDE)
        for which in ("This", "Next")
    )
    places = this.place(pairs)
    _, firsts, counts = np.unique(places // CELL, axis=0, return_index=True, return_counts=True)
    cells = places[firsts].round(1)
    shades = 0.35 + 0.65 * np.log(counts) / np.log(max(counts.max(), 4))
    dots = zip(cells[:, 0].tolist(), (SIDE - cells[:, 1]).tolist(), shades.round(2).tolist(), strict=True)

    hertz, density = result.spectrum
    shown = hertz >= float(EDGES_HZ[0]) / 2  # slower drifts would dwarf both bands
    frequency = Axis.spanning("Frequency (Hz)", 0, float(EDGES_HZ[-1]), 560)
    power = Axis.spanning("Density (ms²/Hz)", 0, density[shown].max(), SIDE)
    svg = render(
        "hrv.svg",
        result=result,
        indices=result.indices,
        map=(this, following),
        dots=dots,
        spectrum=(frequency, power),
        curve=points(frequency, power, hertz[shown], density[shown]),
        bands=zip(("lf", "hf"), pairwise(frequency.place(list(map(float, EDGES_HZ))).tolist()), strict=True),
    )
    outputs.write_file(path, rasterise(svg) if path.suffix.lower() == ".png" else svg)
