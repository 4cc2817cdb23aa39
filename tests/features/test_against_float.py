"""Each group's integers agree with a float library's result."""

import numpy as np
import pytest
import pywt
from numpy.polynomial.hermite import hermval
from pydantic import TypeAdapter, ValidationError
from scipy import signal, special, stats
from statsmodels.regression.linear_model import burg
from statsmodels.tsa.stattools import acf

import beatforge
from beatforge_trainer.data import synthesize
from beatforge_trainer.reference.arithmetic import OCTAVE
from beatforge_trainer.reference.binding import SUBTICKS, TICK_HZ, UNITS_PER_MV, bind
from beatforge_trainer.reference.features import (
    BeatTable,
    Burg,
    Cumulants,
    Group,
    Hermite,
    Intervals,
    Morphology,
    Samples,
    Wavelet,
)
from beatforge_trainer.reference.pipeline import gather, run_gate


def beats_of(gain=200, **options):
    recording, _ = synthesize(60, 360, 5, **{"ventricular": 0.15, "noise_mv": 0.03} | options)
    evidence = gather(recording.counts, bind(360, gain * recording.gain / 200))
    return BeatTable(evidence, run_gate(evidence, beatforge.load("default").definition.gate).beats)


@pytest.fixture(scope="module")
def beats():
    table = beats_of()
    assert len(table) > 50
    return table


def waveform(beats, ticks):
    """In floats, around each beat's centre."""
    ecg, centres = beats.evidence.frames.signal, beats.evidence.shapes.centre[beats.candidate] / SUBTICKS
    return np.interp(centres[:, None] + np.array(ticks), np.arange(len(ecg)), ecg, left=0)


def test_samples(beats):
    found = Samples(scale="mv", first=-35, step=3, points=25).measure(beats)
    np.testing.assert_allclose(found, waveform(beats, range(-35, 38, 3)), atol=1)


def test_scaling_by_the_qrs_takes_out_the_gain(beats):
    usual, tripled = (np.median(Samples().measure(each), axis=0) for each in (beats, beats_of(gain=200 / 3)))
    np.testing.assert_allclose(tripled, usual, atol=0.03 * np.abs(usual).max())


def test_relative_features_are_less_a_running_mean_of_normal_beats(beats):
    plain, relative = (Hermite(relative=each).measure(beats)[beats.akin] for each in (False, True))
    start = plain[3] - relative[3]
    means, _ = signal.lfilter([1 / 8], [1, -7 / 8], plain[3:], axis=0, zi=start[None] * 7 / 8)
    np.testing.assert_allclose(relative[4:], plain[4:] - means[:-1], atol=4)


@pytest.mark.parametrize("level", [1, 2, 3, 4])
@pytest.mark.parametrize("name", ["spline", "haar"])
def test_wavelet(beats, name, level):
    spline = [np.array([1, 3, 3, 1]) / 8, [0, 2, -2, 0]]
    wavelet = pywt.Wavelet(filter_bank=spline * 2) if name == "spline" else "db1"
    details = pywt.swt(waveform(beats, range(-32, 32)), wavelet, level)[0][1]
    if name == "haar":
        details *= -(2 ** (-level / 2))
    start = 32 - 9 - 2 ** (level - 1)  # PyWavelets dates a coefficient this much before its filter's centre
    found = Wavelet(wavelet=name, level=level, first=-9, step=2, points=10, scale="mv").measure(beats)
    np.testing.assert_allclose(found, details[:, start : start + 20 : 2], atol=3.5)


def test_denoising(beats):
    options = {"scale": "mv", "first": -32, "step": 1, "points": 64}
    noisy = Samples(**options).measure(beats)
    approximation, *details = pywt.swt(noisy.astype(float), "haar", 3, trim_approx=True)
    kept = [pywt.threshold(each + 1e-9, 0.04 * UNITS_PER_MV, "soft") for each in details]
    expected = np.array(
        [pywt.iswt([level[row] for level in (approximation, *kept)], "haar") for row in range(len(noisy))]
    )
    found = Samples(**options, denoise_uv=40).measure(beats)
    np.testing.assert_allclose(found[:, 7:-7], expected[:, 7:-7], atol=1)  # PyWavelets wraps around at the ends
    assert np.abs(found - noisy).max() > 10


@pytest.mark.parametrize("sigma_ms", [10, 25, 80])
def test_hermite(beats, sigma_ms):
    sigma, orders = sigma_ms * TICK_HZ / 1000, np.arange(16)[:, None]
    time = np.arange(-31, 32) / sigma
    norms = np.sqrt(sigma * 2.0**orders * special.factorial(orders) * np.sqrt(np.pi))
    functions = hermval(time, np.eye(16)) * np.exp(-(time**2) / 2) / norms
    found = Hermite(count=16, sigma_ms=sigma_ms, reach=31, scale="mv").measure(beats)
    np.testing.assert_allclose(found, waveform(beats, range(-31, 32)) @ functions.T, atol=5)


def test_cumulants(beats):
    group = Cumulants(lags=(0, 3))
    rows, found = waveform(beats, group.ticks), group.measure(beats) / 256
    z = stats.zscore(rows, axis=1)
    second, third, fourth = ((z[:, :-3] * z[:, 3:] ** power).sum(axis=1) / group.points for power in (1, 2, 3))
    np.testing.assert_allclose(second, [acf(row, nlags=3)[3] for row in rows])
    at_zero = np.ones(len(rows)), stats.skew(rows, axis=1), stats.kurtosis(rows, axis=1)
    np.testing.assert_allclose(found.T, [*at_zero, second, third, fourth - 3 * second], rtol=0.02, atol=0.04)


@pytest.mark.parametrize(("order", "tolerance"), [(1, 0.01), (4, 0.01), (6, 0.03), (8, 0.07)])
def test_burg(beats, order, tolerance):
    """High orders fit the band that the notch has emptied, where rounding shows."""
    group = Burg(order=order, first=-32, points=64)
    expected = [burg(row, order)[0] for row in group.excerpt(beats).astype(float)]
    np.testing.assert_allclose(group.measure(beats) / 256, expected, atol=tolerance * np.abs(expected).max())


def test_morphology(beats):
    rows = waveform(beats, range(-12, 13))
    rows -= rows[:, [0, -1]].mean(axis=1, keepdims=True)
    slopes = np.diff(rows)
    travel = np.pad(np.abs(slopes).cumsum(axis=1), [(0, 0), (1, 0)])
    widths = [np.ptp(np.interp([1 / 8, 7 / 8], each / each[-1], SUBTICKS * np.arange(25))) for each in travel]
    areas = rows.clip(min=0).sum(axis=1) / 8, -rows.clip(max=0).sum(axis=1) / 8
    expected = widths, rows.max(axis=1), rows.min(axis=1), *areas, slopes.max(axis=1), slopes.min(axis=1)
    found = Morphology().measure(beats)
    np.testing.assert_allclose(found.T, expected, atol=4)
    assert np.median(found[~beats.akin, 0]) > 1.2 * np.median(found[beats.akin, 0])


def test_intervals(beats):
    seconds = beats["interval"][1:] / (SUBTICKS * TICK_HZ)
    mean = signal.lfilter([1 / 4], [1, -3 / 4], seconds)
    before, after = seconds[:-1], seconds[1:]
    expected = np.log2([before / mean[:-1], after / mean[:-1], after / before, mean[:-1]])
    found = Intervals(memory=4).measure(beats)[1:-1].T / OCTAVE
    np.testing.assert_allclose(found[:, 20:], expected[:, 20:], atol=0.03)


@pytest.mark.parametrize(
    "options",
    [
        {"group": "samples", "first": -36},
        {"group": "samples", "first": 0, "points": 40, "step": 1},
        {"group": "samples", "points": 10**9},
        {"group": "samples", "denoise_uv": 251},
        {"group": "wavelet", "level": 4, "first": -30},
        {"group": "wavelet", "level": 40},
        {"group": "hermite", "sigma_ms": 0},
        {"group": "cumulants", "lags": [16]},
        {"group": "cumulants", "first": 20},
        {"group": "burg", "order": 9},
        {"group": "morphology", "reach": 16},
        {"group": "intervals", "ratios": []},
    ],
    ids=str,
)
def test_options_are_bounded(options):
    with pytest.raises(ValidationError):
        TypeAdapter(Group).validate_python(options)
