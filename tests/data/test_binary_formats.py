"""EDF, BDF, .npy and long WFDB records."""

import tracemalloc

import edfio
import numpy as np
import pytest
import wfdb

from beatforge_trainer.data import open_recording, read_recording
from beatforge_trainer.data.formats import edf, npy, wfdb_signals
from beatforge_trainer.reference.errors import InputError
from beatforge_trainer.reference.events import INVALID

COUNTS = np.random.default_rng(0).integers(-2000, 2000, 1000)


@pytest.fixture(autouse=True)
def short_blocks(monkeypatch):
    for module in edf, npy, wfdb_signals:
        monkeypatch.setattr(module, "BLOCK", 333)


def write_edf(path, counts=COUNTS, unit="uV", physical_range=(-5000, 5000), onsets=()):
    """Ten records of 1 s. `onsets` are pairs of old and new times of the same length."""
    file, signal, top, dtype = (
        (edfio.Bdf, edfio.BdfSignal, 8_000_000, np.int32)
        if path.suffix == ".bdf"
        else (edfio.Edf, edfio.EdfSignal, 10_000, np.int16)
    )
    ranges = {"physical_range": physical_range, "digital_range": (-top, top)}
    signals = [
        signal(np.arange(100.0), 10, label="Resp"),
        signal.from_digital(counts.astype(dtype), 100, label="ECG II", physical_dimension=unit, **ranges),
    ]
    note = edfio.EdfAnnotation(0.5, None, "a note that leaves room in each record")
    file(signals, patient=edfio.Patient(name="Zora_Quux"), annotations=[note]).write(path)
    content = path.read_bytes()
    for old, new in onsets:
        content = content.replace(b"DF+C", b"DF+D").replace(f"+{old}\x14\x14".encode().ljust(16, b"\0"), b"?" * 16)
        content = content.replace(b"?" * 16, f"+{new}\x14\x14".encode().ljust(16, b"\0"))
    path.write_bytes(content)
    return path


@pytest.mark.parametrize(("name", "scale", "gain", "bits"), [("r.edf", 1, 2000, 16), ("r.bdf", 999, 1_600_000, 24)])
def test_edf_and_bdf_keep_their_counts(tmp_path, name, scale, gain, bits):
    recording = read_recording(write_edf(tmp_path / name, COUNTS * scale))
    assert recording.counts.tolist() == (COUNTS * scale).tolist()
    assert (recording.fs, recording.gain, recording.adc_bits, recording.channel) == (100, gain, bits, "ECG II")


@pytest.mark.parametrize("name", ["r.edf", "r.bdf"])
def test_a_discontinuous_file_keeps_its_times(tmp_path, name):
    stream = open_recording(write_edf(tmp_path / name, onsets=[(9, 21.5), (8, 20.5)]))
    assert stream.length == 2250
    assert stream.read().counts.tolist() == [*COUNTS[:800], *[INVALID] * 1250, *COUNTS[800:]]


def test_a_backwards_range_turns_the_lead_over(tmp_path):
    file = write_edf(tmp_path / "r.edf")
    file.write_bytes(file.read_bytes().replace(b"-5000   ", b"low     ").replace(b"5000    ", b"-5000   ", 1))
    file.write_bytes(file.read_bytes().replace(b"low     ", b"5000    "))
    assert read_recording(file).counts.tolist() == (-COUNTS).tolist()


def test_a_missing_unit_is_asked_for(tmp_path):
    file = write_edf(tmp_path / "r.edf", unit="")
    with pytest.raises(InputError, match="--unit"):
        read_recording(file)
    assert read_recording(file, unit="mV").gain == 2


def test_a_recorder_that_lost_power_leaves_its_whole_records(tmp_path):
    content = (file := write_edf(tmp_path / "r.edf")).read_bytes()
    file.write_bytes(content[:236] + b"-1      " + content[244:-5])
    assert read_recording(file).counts.tolist() == COUNTS[:900].tolist()


@pytest.mark.parametrize(
    ("onsets", "keep", "cause"),
    [([(9, 10**9)], None, "limit is 12"), ([(9, 2)], None, "overlap"), ([], -5, "truncated"), ([], 100, "truncated")],
)
def test_bad_edf_is_refused_without_the_patient(tmp_path, onsets, keep, cause):
    file = write_edf(tmp_path / "r.edf", onsets=onsets)
    file.write_bytes(file.read_bytes()[:keep])
    with pytest.raises(InputError, match=cause) as caught:
        open_recording(file)
    assert "Quux" not in str(caught.value)


@pytest.mark.parametrize(
    ("array", "options"),
    [
        (COUNTS.astype(">i2"), {"gain": 1000}),
        (COUNTS / 1000, {"unit": "mV"}),
        (COUNTS[None] / 1e6, {"unit": "V"}),
        (np.c_[np.arange(1000) / 250, COUNTS], {"unit": "uV"}),
        (np.array([-COUNTS, COUNTS]), {"gain": 1000, "channel": 1}),
    ],
)
def test_arrays_are_read_along_their_longer_axis(tmp_path, array, options):
    np.save(tmp_path / "r.npy", array)
    recording = read_recording(tmp_path / "r.npy", fs=250, **options)
    assert (recording.counts.tolist(), recording.gain) == (COUNTS.tolist(), 1000)


@pytest.mark.parametrize(
    ("array", "cause"),
    [(COUNTS, "--fs"), (np.zeros((99, 99)), "shape"), (np.array(["a"]), "real numbers"), (np.array([{}]), "damaged")],
)
def test_bad_arrays_are_refused(tmp_path, array, cause):
    np.save(tmp_path / "r.npy", array)
    with pytest.raises(InputError, match=cause):
        read_recording(tmp_path / "r.npy", gain=1)


@pytest.mark.parametrize("fmt", ["16", "24", "32", "212", "516"])
def test_wfdb_chunks_join_up(tmp_path, fmt):
    fields = {"fmt": [fmt], "adc_gain": [200], "baseline": [0], "write_dir": str(tmp_path)}
    wfdb.wrsamp("r", 360, ["mV"], ["II"], d_signal=COUNTS[:, None], **fields)
    chunks = list(open_recording(tmp_path / "r").chunks())
    assert len(chunks) > 1
    assert np.concatenate(chunks).tolist() == COUNTS.tolist()


def test_wfdb_differences_add_up_across_chunks(tmp_path):
    (steps := (COUNTS // 20).astype(np.int8)).tofile(tmp_path / "r.dat")
    (tmp_path / "r.hea").write_text("r 1 360 1000\nr.dat 8 200/mV 12 0 5 0 0 II\n")
    assert read_recording(tmp_path / "r").counts.tolist() == (5 + np.cumsum(steps)).tolist()


def test_a_wfdb_header_may_leave_out_the_length(tmp_path, write_record):
    write_record(tmp_path / "r", COUNTS)
    (tmp_path / "r.hea").write_text("r 1 360\nr.dat 16 200/mV 16 0 0 0 0 II\n")
    assert read_recording(tmp_path / "r").counts.tolist() == COUNTS.tolist()


def test_a_chunk_may_lie_wholly_between_segments(tmp_path, write_record):
    write_record(tmp_path / "a", [1, 2])
    (tmp_path / "r.hea").write_text("r/3 1 360 2004\na 2\n~ 2000\na 2\n")
    assert read_recording(tmp_path / "r").counts.tolist() == [1, 2, *[INVALID] * 2000, 1, 2]


@pytest.mark.parametrize(("frames", "cause"), [(10**12, "limit is 2,147,483,648"), (10**9, "reading it whole")])
def test_size_limits_are_refused_before_any_sample_is_read(tmp_path, frames, cause):
    (tmp_path / "r.hea").write_text(f"r 1 360 {frames}\nr.dat 16 200/mV 16 0 0 0 0 II\n")
    with pytest.raises(InputError, match=cause):
        read_recording(tmp_path / "r")


def test_a_long_gap_is_never_held_whole(tmp_path):
    stream = open_recording(write_edf(tmp_path / "r.edf", onsets=[(9, 40_009)]), fs=100)
    tracemalloc.start()
    total = sum(map(len, stream.chunks()))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert total == 4_001_000
    assert peak < 8 * total
