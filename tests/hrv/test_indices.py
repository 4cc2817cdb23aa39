"""What the indices and the NN intervals mean."""

import runpy
from pathlib import Path

import numpy as np
import pytest

import beatforge
from beatforge_trainer.data import resolve
from beatforge_trainer.learn.hrv.beats import annotated_beats


@pytest.mark.parametrize("record", ["mitdb:101", "mitdb:208", "svdb:800", "chfdb:chf03", "afdb:04015"])
def test_every_index_is_within_two_percent_of_the_float_one(record, data_root):
    pytest.importorskip("neurokit2")
    index_errors = runpy.run_path(str(Path(__file__).parents[2] / "benchmarks/hrv.py"))["index_errors"]
    errors = index_errors(annotated_beats(resolve(record)[0].annotations())[:2000])
    assert len(errors) >= 2
    assert errors.max() < 2


def test_breathing_has_its_power_in_hf(heart):
    result = beatforge.hrv(heart(1500, swing=40, noise=0), unit="ms")
    assert result.indices["hf"] == pytest.approx(40**2 / 2, rel=0.03)
    assert result.indices["lf_hf"] < 0.01
    hertz, density = result.spectrum
    assert hertz[density.argmax()] == pytest.approx(0.25)


@pytest.mark.parametrize(
    ("disturbance", "kept"),
    [
        ([500, 1100], []),
        ([500, 800], []),
        ([1600, 800], [800]),
        ([200, 600, 790], []),
        ([5000, 810], [810]),
        ([900], [900]),
    ],
)
def test_the_rule_sets_aside_both_sides_of_an_early_beat_and_one_of_a_late_one(disturbance, kept):
    nn = beatforge.hrv([790] * 20 + disturbance + [790] * 20, unit="ms").nn_ms
    assert nn[~np.isnan(nn)].tolist() == [790] * 20 + kept + [790] * 20


def test_labels_overrule_timing_and_no_difference_spans_a_gap():
    result = beatforge.hrv([700] * 20 + [700, 700] + [1000] * 20, unit="ms", labels="N" * 20 + "V" + "N" * 21)
    assert (result["nn_count"][0], result.indices["mean_nn"], result.indices["rmssd"]) == (40, 850, 0)


def test_a_paced_heart_has_zeros_and_undefined_indices_and_bigeminy_only_a_share():
    paced = beatforge.hrv([1000] * 100, unit="ms").indices
    assert (paced["sdnn"], paced["lf"], paced["lf_hf"], paced["higuchi_dimension"]) == (0, 0, None, None)
    bigeminy = beatforge.hrv([500, 1100] * 50, unit="ms", labels="VN" * 50).indices
    assert {name: value for name, value in bigeminy.items() if value is not None} == {"non_nn": 100}


def test_long_term_indices_leave_out_a_short_last_window(heart):
    rr = heart(1200) + np.linspace(0, 50, 1200).astype(int)
    windows = [rr[rr.cumsum() // 300_000 == number] for number in range(3)]
    expected = {
        "sdnn": rr.std(ddof=1),
        "sdann": np.std([window.mean() for window in windows], ddof=1),
        "sdnn_index": np.mean([window.std(ddof=1) for window in windows]),
    }
    assert beatforge.hrv(rr, unit="ms").long_term == pytest.approx(expected, rel=1e-4)


def test_the_screens_grid_hides_the_clock(heart):
    ticks = np.rint(heart(800).cumsum() * 0.128).astype(int)
    slow, fast = (beatforge.hrv(ticks * n, fs=128 * n, model="hrv-screen").trace.windows for n in (1, 7))
    assert np.array_equal(slow, fast)
