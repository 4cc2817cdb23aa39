"""The compiled C of `default` over a week, and at other rates."""

import numpy as np
import pytest

import beatforge
from beatforge_host_sim.analyser import Analyser
from beatforge_trainer.data import Beats, synthesize
from beatforge_trainer.reference.events import INVALID
from beatforge_trainer.scoring import score_beats


def test_the_last_hour_of_a_week_is_as_the_second():
    hour = synthesize(3600, 250, seed=5)[0].counts
    hour[100_000:110_000] = INVALID
    analyser = Analyser(beatforge.load("default").library(250, 1000), first_sample=2**32 - 80 * len(hour))
    hours = [analyser.process(hour) for _ in range(7 * 24)]
    second, last = hours[1], hours[-1]
    last["sample"] -= (len(hours) - 2) * len(hour)
    assert len(second) > 8000
    assert np.array_equal(second, last)


@pytest.mark.parametrize("fs", [100, 125, 130, 199.7, 250, 256, 500, 512, 1000, 2000])
def test_any_rate_gives_the_same_beats(fs):
    recording, labels = synthesize(240, fs, seed=6)
    score = score_beats(labels, Beats.from_events(beatforge.load("default").analyse(recording).array), fs)
    assert score.qrs.errors == 0
    assert score.veb.errors == 0
    assert abs(score.timing_ms.mean()) < 3 and score.timing_ms.std() < 5
