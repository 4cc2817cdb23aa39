"""Runs the HRV stages in order."""

from dataclasses import dataclass

import numpy as np

from ..arithmetic import Ints
from . import geometry, scaling, screen, similarity, spectrum, time_domain
from .arithmetic import UNDEFINED, percent
from .binding import Binding
from .indices import INDICES
from .intervals import BeatTimes, Window, split, successive
from .model import HrvModel

STAGES = ("intervals", "spectrum", "screen")
"""Those with values that a window's report does not show."""
COLUMNS = ("number", "rr_count", "nn_count", "label", *INDICES)
"""Of a window's report."""


@dataclass(frozen=True, eq=False)
class Trace:
    """All that one run showed."""

    windows: Ints
    """A row of `COLUMNS` for each."""
    stages: dict[str, Ints]
    """Each beat's NN interval or 0; the power in each bin of each spectrum; each verdict's features and scores."""


def analyse(model: HrvModel, beats: BeatTimes) -> Trace:
    """To the end of the recording, so the last window may be short."""
    binding = model.windows.bind(beats.fs)
    windows, found = split(beats, binding, model.windows.use_labels)
    rows, spectra, judged = [], list[int](), list[int]()
    screened = screen.Features(model.features, model.memory)
    for window in windows:
        indices, powers = measure(window, binding)
        spectra += powers
        label = screen.NO_LABEL
        if model.classifier and window.covered >= screen.least_covered(binding):
            features = screened.of_next(indices)
            judged += [*features, *model.classifier.scores(features).tolist()]
            label = int(model.classifier.predict(features))
        rows.append([window.number, window.rr_count, sum(entry > 0 for entry in window.series), label])
        rows[-1] += indices.values()
    stages = {name: np.array(values, np.int64) for name, values in zip(STAGES, (found, spectra, judged), strict=True)}
    return Trace(np.array(rows, np.int64).reshape(-1, len(COLUMNS)), stages)


def measure(window: Window, binding: Binding) -> tuple[dict[str, int], list[int]]:
    """Every index, in order, and the spectrum if there is one."""
    series = np.array(window.series, np.int64)
    nn = series[series > 0]
    indices = dict.fromkeys(INDICES, UNDEFINED) | {"non_nn": percent(window.rr_count - len(nn), window.rr_count)}
    if len(successive(series)[0]) < time_domain.FEWEST_PAIRS:
        return indices, []
    bands, powers = spectrum.measure(series, binding)
    indices |= time_domain.measure(series, binding) | bands | geometry.measure(series, binding)
    return indices | similarity.measure(nn) | scaling.measure(nn), powers
