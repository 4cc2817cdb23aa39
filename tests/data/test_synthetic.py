import numpy as np
import pytest

from beatforge_trainer.data import synthesize
from beatforge_trainer.reference.errors import InputError

CLEAN = {"noise_mv": 0, "wander_mv": 0}
SINUS = {"atrial": 0, "ventricular": 0}


def one_beat(**options):
    """From 0.1 s before an R peak to most of the way to the next, in mV at 1 kHz."""
    recording, labels = synthesize(10, 1000, **CLEAN, **SINUS, **options)
    peak, following = labels.samples[1:3]
    return recording.millivolts()[peak - 100 : peak + (following - peak) * 2 // 3]


def test_a_seed_gives_the_same_signal_and_the_same_beats_at_any_rate():
    (first, labels), (again, _), (other, _) = (synthesize(60, 360, seed) for seed in (1, 1, 2))
    assert np.array_equal(first.counts, again.counts)
    assert not np.array_equal(first.counts, other.counts)
    assert np.abs(synthesize(60, 1000, 1)[1].at_rate(360).samples - labels.samples).max() <= 1


@pytest.mark.parametrize("heart_rate", [25, 72, 250])
def test_the_heart_rate_is_as_asked(heart_rate):
    _, labels = synthesize(120, 250, heart_rate=heart_rate, **SINUS)
    assert 60 * 250 / np.diff(labels.samples).mean() == pytest.approx(heart_rate, rel=0.02)


@pytest.mark.parametrize("seed", range(4))
def test_every_label_is_at_its_peak(seed):
    recording, labels = synthesize(60, 500, seed, ventricular=0.2, **CLEAN)
    around = np.abs(recording.counts[labels.samples[:, None] + np.arange(-40, 41)])
    assert np.abs(around.argmax(axis=1) - 40).max() <= 2


def test_ectopic_beats_come_early_and_only_ventricular_ones_are_fully_compensated():
    _, labels = synthesize(600, 1000, heart_rate=60, variability=0, atrial=0.1, ventricular=0.1)
    before, after, symbols = np.diff(labels.samples)[:-1], np.diff(labels.samples)[1:], labels.symbols[1:-1]
    assert before[symbols != "N"].max() < 800 < 1000 < after[symbols != "N"].min()
    assert (before + after)[symbols == "V"] == pytest.approx(2000, abs=1)
    assert (before + after)[symbols == "A"].max() < 1900
    assert [np.mean(symbols == symbol) for symbol in "AV"] == pytest.approx([0.1 / 1.2] * 2, abs=0.03)


def test_waves_have_the_sizes_asked_for():
    beat = one_beat(qrs_mv=-0.5, t_mv=0.9)
    assert (beat.min(), beat.max()) == pytest.approx((-0.5, 0.9), rel=0.08)
    narrow, wide = ((one_beat(qrs_ms=width) > 0.6).sum() for width in (80, 160))
    assert wide / narrow == pytest.approx(2, rel=0.1)


def test_the_t_wave_comes_sooner_at_a_faster_rate():
    slow, usual, fast = (one_beat(heart_rate=rate)[160:].argmax() for rate in (45, 75, 160))
    assert slow > usual > fast


def test_noise_and_mains_have_the_sizes_asked_for():
    clean = synthesize(20, **CLEAN)[0].millivolts()
    noise = synthesize(20, noise_mv=0.1, wander_mv=0)[0].millivolts() - clean
    mains = synthesize(20, mains_mv=0.5, mains_hz=60, **CLEAN)[0].millivolts() - clean
    assert noise.std() == pytest.approx(0.1, rel=0.05)
    assert abs(np.fft.rfft(mains)[60 * 20]) * 2 / len(mains) == pytest.approx(0.5, rel=0.01)


def test_a_signal_may_be_too_short_for_a_beat():
    recording, labels = synthesize(0.1, 100)
    assert (len(recording.counts), len(labels.beats())) == (10, 0)


def test_a_rate_out_of_range_is_named():
    with pytest.raises(InputError, match="heart_rate must be 25 to 250, not 300"):
        synthesize(10, heart_rate=300)
