import subprocess
import sys

import numpy as np
import pytest
import wfdb

from beatforge_trainer.data import read_annotations, read_recording, resolve
from beatforge_trainer.reference.errors import InputError
from beatforge_trainer.reference.events import INVALID


@pytest.mark.parametrize(("fmt", "bits"), [("80", 8), ("212", 12), ("16", 16), ("24", 24), ("516", 16)])
def test_counts_are_exact_and_invalid_samples_are_lost(tmp_path, fmt, bits):
    top = 2 ** (bits - 1) - 1
    counts = np.array([[0], [top], [-top - 1], [-top], [7]])
    fields = {"fmt": [fmt], "adc_gain": [123.5], "baseline": [9], "write_dir": str(tmp_path)}
    wfdb.wrsamp("r", 257.5, ["mV"], ["II"], d_signal=counts, **fields)
    recording = read_recording(tmp_path / "r")
    assert recording.counts.tolist() == [0, top, INVALID, -top, 7]
    assert (recording.fs, recording.gain, recording.adc_bits) == (257.5, 123.5, max(16, bits))


@pytest.mark.parametrize("suffix", ["", ".hea", ".dat"])
def test_a_record_is_found_by_any_of_its_names(tmp_path, write_record, suffix):
    record = write_record(tmp_path / "ward [2] v1.0" / "r", [1, 2])
    assert read_recording(f"{record}{suffix}").counts.tolist() == [1, 2]


@pytest.mark.parametrize(("stated", "gain"), [("0", 200), ("2/uV", 2000), ("500000/V", 500), ("100(7)/mV", 100)])
def test_gain_is_per_millivolt(tmp_path, write_record, stated, gain):
    assert read_recording(write_record(tmp_path / "r", [1], [(stated, "II")])).gain == gain


def test_a_negative_gain_turns_the_lead_over(tmp_path, write_record):
    recording = read_recording(write_record(tmp_path / "r", [5, -32768], [("-200/mV", "II")]))
    assert (recording.counts.tolist(), recording.gain) == ([-5, INVALID], 200)


@pytest.fixture
def bedside(tmp_path, write_record):
    signals = [("1/mmHg", "ABP"), ("1/uV", "C3-A2"), ("200/mV", "V5"), ("200/mV", "ECG"), ("200/mV", "ECG")]
    return write_record(tmp_path / "r", [0, 1, 2, 3, 4], signals)


@pytest.mark.parametrize(("channel", "index"), [(None, 2), (4, 4), ("3", 3), ("v5", 2)])
def test_channels_are_chosen(bedside, channel, index):
    assert read_recording(bedside, channel).counts.tolist() == [index]


@pytest.mark.parametrize(
    ("channel", "cause"), [(5, r"2 \(V5\)"), (-1, "no channel"), ("ECG", "by number"), (0, "mmHg")]
)
def test_bad_channels_are_named(bedside, channel, cause):
    with pytest.raises(InputError, match=cause):
        read_recording(bedside, channel)


def test_a_record_without_ecg_is_refused(tmp_path, write_record):
    with pytest.raises(InputError, match="looks like an ECG"):
        read_recording(write_record(tmp_path / "r", [1, 2], [("1/mmHg", "ABP"), ("1/mV", "RESP")]))


def test_segments_are_joined_with_their_gaps(tmp_path, write_record):
    write_record(tmp_path / "a", [1, 2])
    write_record(tmp_path / "b", [3, 4])
    (tmp_path / "r.hea").write_text("r/3 1 360 5\na 2\n~ 1\nb 2\n")
    (source,) = resolve(tmp_path)
    assert source.recording().counts.tolist() == [1, 2, INVALID, 3, 4]


def test_segments_of_different_gains_are_put_on_one_scale(tmp_path, write_record):
    write_record(tmp_path / "a", [100, 200])
    write_record(tmp_path / "b", [9, 100, 9, 200], [("1/mmHg", "ABP"), ("400/mV", "II")])
    (tmp_path / "layout.hea").write_text("layout 2 360 0\n~ 0 1/mmHg 16 0 0 0 0 ABP\n~ 0 200/mV 16 0 0 0 0 II\n")
    (tmp_path / "r.hea").write_text("r/3 2 360 4\nlayout 0\na 2\nb 2\n")
    assert read_recording(tmp_path / "r").millivolts().tolist() == [0.5, 1, 0.25, 0.5]


def test_a_fast_channel_keeps_every_sample_and_its_labels(tmp_path, write_labels):
    np.arange(8, dtype="<i2").tofile(tmp_path / "r.dat")
    (tmp_path / "r.hea").write_text("r 1 125 2\nr.dat 16x4 200/mV 16 0 0 0 0 II\n")
    write_labels(tmp_path / "r.atr", [1], "N")
    (source,) = resolve(tmp_path)
    assert (source.recording().fs, source.recording().counts.tolist()) == (500, list(range(8)))
    assert (source.annotations().fs, source.annotations().samples.tolist()) == (500, [4])


@pytest.mark.parametrize(
    ("file", "content", "cause"),
    [
        ("r.hea", None, r"r\.hea is missing"),
        ("r.dat", None, r"r\.dat is missing"),
        ("r.dat", b"\1" * 50, "truncated"),
        ("r.dat", b"", "truncated"),
        ("r.hea", b"", "damaged"),
        ("r.hea", b"\xff\xfe not a header", "damaged"),
        ("r.hea", b"r 2 360 100\nr.dat 16\n", "damaged"),
        ("r.hea", b"r 1 360 100\nr.dat 99\n", "damaged"),
        ("r.hea", b"r 0 360 100\n", "no signals"),
    ],
)
def test_bad_records_are_named(tmp_path, write_record, file, content, cause):
    record = write_record(tmp_path / "r", range(100))
    (tmp_path / file).unlink()
    if content is not None:
        (tmp_path / file).write_bytes(content)
    with pytest.raises(InputError, match=cause):
        read_recording(record)


def test_annotations_keep_symbols_and_notes(tmp_path, write_labels):
    labels = read_annotations(write_labels(tmp_path / "r.tst", [3, 5000], "+V", aux_note=["(AFIB\0", ""]), 360)
    assert labels.samples.tolist() == [3, 5000]
    assert (labels.symbols.tolist(), labels.notes.tolist()) == (["+", "V"], ["(AFIB", ""])


def test_annotations_at_another_resolution_are_converted(tmp_path, write_labels):
    assert read_annotations(write_labels(tmp_path / "r.tst", [2000], "N", fs=1000), 360).samples.tolist() == [720]


def test_an_analyser_may_have_found_nothing(tmp_path):
    (tmp_path / "r.tst").write_bytes(b"\0\0")
    assert len(read_annotations(tmp_path / "r.tst", 360).beats()) == 0


def test_bad_annotation_files_are_named(tmp_path, write_labels):
    file = write_labels(tmp_path / "r.tst", [100, 200, 300], "NNN")
    with pytest.raises(InputError, match="sampling rate"):
        read_annotations(file)
    for content in file.read_bytes()[:4], b"sample,label\n1,N\n", b"":
        file.write_bytes(content)
        with pytest.raises(InputError, match="truncated"):
            read_annotations(file, 360)
    with pytest.raises(InputError, match="missing"):
        read_annotations(tmp_path / "other.tst", 360)


def test_importing_loads_nothing_heavy():
    code = "import sys, beatforge_trainer.scoring; print({'wfdb', 'pandas', 'scipy', 'pooch'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
