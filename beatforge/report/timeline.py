"""Lays out a whole recording on one time axis: heart rate, ectopic beats, and a row for each kind of episode."""

from dataclasses import dataclass
from itertools import groupby

import numpy as np

from .findings import Findings
from .strips import Span, spans

WIDTH = 880
RATE_HEIGHT = 170
MOST_BINS = 220
SHORTEST_BIN_S = 2
_TICKS_S = (1, 2, 5, 10, 30, 60, 120, 300, 600, 1800, *(3600 * hours for hours in (1, 2, 4, 12, 24, 48, 168, 720)))


@dataclass(frozen=True)
class Timeline:
    bin_s: float
    bin_width: float
    mean: str
    """SVG path data of each bin's mean heart rate..."""
    band: str
    """...and of its lowest and highest."""
    rate_ticks: list[tuple[float, int]]
    time_ticks: list[tuple[float, int]]
    beats: dict[str, list[int]]
    """For each class but N that occurs, its beats in each bin."""
    episodes: dict[str, list[Span]]


def lay_out(findings: Findings) -> Timeline:
    events, beats = findings.events, findings.beats
    length, seconds = max(events.length, 1), max(events.seconds, 1e-3)
    bins = min(max(int(seconds / SHORTEST_BIN_S), 1), MOST_BINS)
    samples, bpm = findings.rates
    low, high = findings.rate_range or (60, 100)
    step = 20 if high - low < 120 else 40
    floor, ceiling = int(low // step) * step, int(high // step + 1) * step

    def y(rate: float) -> float:
        return round(RATE_HEIGHT * (ceiling - rate) / (ceiling - floor), 1)

    by_bin = np.split(bpm, np.searchsorted(samples, np.arange(1, bins) * length / bins))
    mean, band = [], []
    for has_beats, stretch in groupby(enumerate(by_bin), lambda item: len(item[1]) > 0):
        if has_beats:
            columns = [(round((index + 0.5) * WIDTH / bins, 1), rates) for index, rates in stretch]
            mean.append("M" + " ".join(f"{x} {y(rates.mean())}" for x, rates in columns) + "h0")
            outline = [(x, rates.max()) for x, rates in columns] + [(x, rates.min()) for x, rates in columns[::-1]]
            band.append("M" + " ".join(f"{x} {y(rate)}" for x, rate in outline) + "z")

    tick_s = next((tick for tick in _TICKS_S if seconds / tick <= 8), _TICKS_S[-1])
    labels, episodes = beats.label, spans(events, 0, length, WIDTH)
    return Timeline(
        seconds / bins,
        WIDTH / bins,
        "".join(mean),
        "".join(band),
        [(y(rate), rate) for rate in range(floor, ceiling + 1, step)],
        [(time * WIDTH / seconds, time) for time in range(0, int(seconds) + 1, tick_s)],
        {
            label: np.histogram(beats.sample[labels == label], bins, (0, length))[0].tolist()
            for label in "SVFQ"
            if label in labels
        },
        {label: [span for span in episodes if span.label == label] for label in events.episode_labels},
    )
