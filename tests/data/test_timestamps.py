"""Rates and gaps from timestamps as real clocks write them."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from beatforge_trainer.data import read_recording
from beatforge_trainer.data.formats.text import rows
from beatforge_trainer.reference.errors import InputError
from beatforge_trainer.reference.events import INVALID


def signal(count):
    return np.random.default_rng(0).integers(200, 500, count)


def read(folder, stamps, values=None, header="time_ms,ecg", **options):
    values = signal(len(stamps)) if values is None else values
    lines = [header, *(f"{stamp},{value}" for stamp, value in zip(stamps, values, strict=True))]
    (folder / "log.csv").write_text("\n".join(lines) + "\n")
    return read_recording(folder / "log.csv", gain=150, **options)


def clock_face(seconds):
    return f"{seconds // 3600 % 24:02.0f}:{seconds // 60 % 60:02.0f}:{seconds % 60:06.3f}"


CLOCKS = {
    "whole milliseconds": ("time_ms", lambda seconds: int(seconds * 1000 + 1207.001)),
    "unit left out": ("Time", lambda seconds: f"{seconds:.4f}"),
    "unix milliseconds": ("timestamp", lambda seconds: round(seconds * 1000) + 1709283600000),
    "unix nanoseconds": ("time", lambda seconds: round(seconds * 1e9) + 1709283600 * 10**9),
    "micros that wrap": ("micros", lambda seconds: (round(seconds * 1e6) - 3_000_000) % 2**32),
    "over midnight": ("clock", lambda seconds: clock_face(round(seconds + 86397, 3))),
    "day first": ("when", lambda seconds: f"01.03.2024 {clock_face(round(seconds, 3))}"),
    "ISO": ("when", lambda seconds: f"2024-03-01T{clock_face(round(seconds, 3))}+01:00"),
}


@pytest.mark.parametrize("fs", [130, 360, 1000])
@pytest.mark.parametrize("clock", CLOCKS)
def test_a_jump_is_lost_samples(tmp_path, clock, fs):
    name, stamp = CLOCKS[clock]
    values, kept = signal(8 * fs), np.r_[: 4 * fs, 5 * fs : 8 * fs]
    recording = read(tmp_path, [stamp(index / fs) for index in kept], values[kept], f"{name},ecg")
    values[4 * fs : 5 * fs] = INVALID
    assert (recording.fs, recording.counts.tolist()) == (fs, values.tolist())


@given(st.sets(st.integers(10, 2980), max_size=40), st.sampled_from([100, 128, 250, 500]), st.booleans())
def test_every_dropped_row_keeps_its_place(tmp_path_factory, dropped, fs, in_small_pieces):
    values, kept = signal(3000), np.setdiff1d(np.arange(3000), list(dropped))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(rows, "PIECE_BYTES", 9001 if in_small_pieces else rows.PIECE_BYTES)
        recording = read(tmp_path_factory.mktemp("log"), np.round(kept * 1000 / fs, 2), values[kept])
    values[list(dropped)] = INVALID
    assert (recording.fs, recording.counts.tolist()) == (fs, values.tolist())


@pytest.mark.parametrize("period_ms", [1.02, 4.13, 7.3])
def test_a_loop_that_runs_slow_has_its_true_rate_and_no_gaps(tmp_path, period_ms):
    recording = read(tmp_path, (np.arange(8000) * period_ms).astype(int))
    assert recording.fs == pytest.approx(1000 / period_ms, rel=2e-4)
    assert recording.counts.tolist() == signal(8000).tolist()


@pytest.mark.parametrize(("packet", "late_ms", "spread_ms"), [(1, 3, 0), (8, 15, 0), (73, 60, 0), (73, 60, 0.02)])
@pytest.mark.parametrize("lost_packets", [0, 1])
def test_late_packets_are_no_gaps_and_lost_ones_are(tmp_path, packet, late_ms, spread_ms, lost_packets):
    index = np.arange(7000)
    late = np.random.default_rng(1).uniform(0, late_ms, 7000)[index // packet]
    stamps = (index // packet + 1) * packet * 4 + late + index % packet * spread_ms
    kept = (index < 2920) | (index >= 2920 + 584 * lost_packets)
    recording = read(tmp_path, stamps[kept].round(3), signal(7000)[kept])
    assert recording.fs == pytest.approx(250, rel=0.003)
    assert (recording.counts == INVALID).sum() == pytest.approx(584 * lost_packets, rel=0.03)


def test_timestamps_in_whole_seconds_give_the_rate(tmp_path):
    recording = read(tmp_path, 1709283600 + np.arange(100, 7600) // 250, header="timestamp,ecg")
    assert (recording.fs, len(recording.counts)) == (250, 7500)


@pytest.mark.parametrize("row", [0, 500, 999])
@pytest.mark.parametrize("wild", [7, 10**15, "?"])
def test_one_wild_timestamp_is_overruled(tmp_path, row, wild):
    stamps = list(range(90000, 94000, 4))
    stamps[row] = wild
    recording = read(tmp_path, stamps)
    assert (recording.fs, recording.counts.tolist()) == (250, signal(1000).tolist())


def test_a_counter_that_wraps_shows_lost_rows(tmp_path):
    kept = np.r_[:300, 305:600]
    counts = read(tmp_path, kept % 16, header="nSeq,ecg", fs=100).counts
    assert np.flatnonzero(counts == INVALID).tolist() == [300, 301, 302, 303, 304]


@pytest.mark.parametrize(
    ("stamps", "header", "cause"),
    [
        (np.r_[0:2000:4, 10**12 : 10**12 + 2000 : 4], "time_ms,ecg", "jumps by .* limit is 12"),
        (np.r_[9000:19000:4, 0:2000:4], "time_ms,ecg", "jump back.*--fs"),
        (np.r_[2000:0:-4], "time_ms,ecg", "backwards"),
        (np.r_[0:2000:4], "Sample rate: 500 Hz\ntime_ms,ecg", "states 500 Hz.*give 250 Hz.*--fs"),
        (np.r_[0:2000:4], "time [s],ecg", "0.25 Hz.*--fs"),
        (np.r_[0:500], "time,ecg", "--fs"),
        (np.r_[0:500], "sample,ecg", "--fs"),
        (np.r_[0:2000:4], "", "--fs"),
        (np.zeros(500), "time_ms,ecg", "--fs"),
    ],
)
def test_a_rate_is_never_guessed(tmp_path, stamps, header, cause):
    with pytest.raises(InputError, match=cause):
        read(tmp_path, stamps, header=header)


def test_the_option_settles_a_disagreement_and_a_restart(tmp_path):
    recording = read(tmp_path, np.r_[9000:19000:4, 0:2000:4], header="fs=500\ntime_ms,ecg", fs=250)
    assert (recording.fs, recording.counts.tolist()) == (250, signal(3000).tolist())
