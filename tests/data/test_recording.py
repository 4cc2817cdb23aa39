import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from beatforge_trainer.data import Recording
from beatforge_trainer.reference.binding import bind
from beatforge_trainer.reference.errors import InputError
from beatforge_trainer.reference.events import INVALID


def fits_its_library(recording):
    present = recording.counts[recording.counts != INVALID].astype(np.int64)
    return (np.abs(present) <= bind(360, 200, recording.adc_bits).sample_limit).all()


def test_millivolts_become_microvolts_and_gaps_are_lost():
    millivolts = np.array([0.0014, np.nan, -1.5, np.inf])
    recording = Recording.from_millivolts(millivolts, 250)
    assert recording.counts.tolist() == [1, INVALID, -1500, INVALID]
    np.testing.assert_array_equal(recording.millivolts(), [0.001, np.nan, -1.5, np.nan])
    assert millivolts[2] == -1.5, "the caller's array was changed"


@given(st.integers(-(10**9), 10**9))
def test_an_offset_changes_neither_the_shape_nor_the_library(offset):
    signal = np.array([0, 0.001, 1.234, -0.5, 0.002])
    plain, shifted = (Recording.from_millivolts(signal + shift, 360) for shift in (0, offset))
    assert np.array_equal(np.diff(shifted.counts), np.diff(plain.counts))
    assert (shifted.gain, shifted.adc_bits) == (plain.gain, plain.adc_bits)
    assert fits_its_library(shifted)


def test_one_wild_sample_rails_alone():
    assert Recording.from_millivolts([0, 1, 1e30, -1, 0], 360).counts.tolist() == [0, 1000, 2**23, -1000, 0]


@pytest.mark.parametrize("signal", [[], [np.nan, np.nan]])
def test_a_signal_may_hold_nothing(signal):
    for recording in Recording.from_millivolts(signal, 360), Recording.from_counts(signal, 360, 200):
        assert recording.counts.tolist() == [INVALID] * len(signal)


@pytest.mark.parametrize(
    ("counts", "expected", "adc_bits"),
    [
        (np.array([0, 255], np.uint8), [0, 255], 16),
        (np.array([-32768, -32767, 32767], np.int16), [INVALID, -32767, 32767], 16),
        (np.array([0, 65535], np.uint16), [0, 65535], 24),
        ([INVALID, -32768, 2**23 - 1], [INVALID, -32768, 2**23 - 1], 24),
        ([3.0, np.nan], [3, INVALID], 16),
        (np.ma.array([3, 4], mask=[False, True]), [3, INVALID], 16),
        ([2**24 - 10, 2**24, INVALID], [-5, 5, INVALID], 24),
    ],
)
def test_counts_are_kept(counts, expected, adc_bits):
    recording = Recording.from_counts(counts, 360, 200)
    assert (recording.counts.tolist(), recording.adc_bits, recording.gain) == (expected, adc_bits, 200)
    assert recording.counts.dtype == np.int32


@given(st.lists(st.integers(INVALID + 1, 2**32), min_size=2).filter(lambda counts: -32768 not in counts))
def test_counts_of_any_width_fit_and_keep_their_millivolts(counts):
    recording = Recording.from_counts(counts, 360, 10**6)
    assert fits_its_library(recording)
    assert np.diff(recording.millivolts()) == pytest.approx(np.diff(counts) / 10**6, abs=1.01 / recording.gain)


@pytest.mark.parametrize(
    ("counts", "fs", "gain", "cause"),
    [
        (np.zeros((5, 2)), 360, 200, "one channel"),
        (["a"], 360, 200, "real numbers"),
        ([0.5], 360, 200, "millivolts"),
        ([1], 0, 200, "sampling rate"),
        ([1], 360, np.nan, "gain"),
    ],
)
def test_bad_signals_are_named(counts, fs, gain, cause):
    with pytest.raises(InputError, match=cause):
        Recording.from_counts(counts, fs, gain)
