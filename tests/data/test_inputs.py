"""One stretch of MIT-BIH record 119, as a dozen devices write it."""

import json

import numpy as np
import pytest
from scipy.signal import butter, sosfiltfilt

from beatforge.cli import main
from beatforge_trainer.data import read_recording, resolve

CASES = [
    "afe-24-bit-offset.csv",
    "chest-strap-logger.txt",
    "millis-and-counts.csv",
    "one-line.txt",
    "opensignals.txt",
    "power-on-transient.csv",
    "serial-lead-off.txt",
    "serial-monitor.txt",
    "spreadsheet-de.csv",
    "two-signals.edf",
    "volts-with-gap.csv",
    "watch-export.csv",
]


@pytest.fixture(scope="module")
def folder(data_root):
    if not (data_root.parent / "inputs").is_dir():
        pytest.skip(f"needs the input cases in {data_root.parent / 'inputs'}")
    return data_root.parent / "inputs"


@pytest.fixture(scope="module")
def expected(folder):
    return json.loads((folder / "expected.json").read_text())


@pytest.fixture(params=CASES)
def case(request, folder, expected):
    """The recording, read with only its listed options, and the seconds between which it has no signal."""
    listed = expected["files"][request.param]
    words = listed["options"].split()
    options = {
        option.removeprefix("--"): value if option == "--unit" else float(value)
        for option, value in zip(words[::2], words[1::2], strict=True)
    }
    return read_recording(folder / request.param, **options), listed.get("unreadable_s", (0, 0))


def in_qrs_band(recording, seconds):
    millivolts = recording.millivolts()[: round(30 * recording.fs)]
    time, present = np.arange(len(millivolts)) / recording.fs, np.isfinite(millivolts)
    filled = np.interp(time, time[present], millivolts[present])
    return np.interp(seconds, time, sosfiltfilt(butter(2, (3, 20), "band", fs=recording.fs, output="sos"), filled))


def test_each_case_is_the_record_in_time_and_size(case):
    recording, (start, end) = case
    assert recording.seconds == 30
    lost = np.isnan(recording.millivolts())
    gap = slice(round(start * recording.fs), round(end * recording.fs))
    assert lost[gap].all()
    assert np.delete(lost, gap).sum() <= 1, "EDF puts the signal's lowest sample at -32768"
    seconds = np.arange(2, 29, 0.01)
    seconds = seconds[(seconds < start - 1) | (seconds > end + 1)]
    size = 0.5 if recording.name == "opensignals" else 1  # that case holds the record at half its size
    original = size * in_qrs_band(resolve("mitdb:119")[0].recording(), seconds)
    assert in_qrs_band(recording, seconds) == pytest.approx(original, abs=0.1)


@pytest.fixture
def beats_of(folder, expected, capsys):
    """What `run` finds in a case with only its listed options, as times and labels."""

    def run(name):
        assert main(["run", "default", str(folder / name), *expected["files"][name]["options"].split(), "--json"]) == 0
        beats = [event for event in json.loads(capsys.readouterr().out)["events"] if event["kind"] == "beat"]
        return np.array([beat["time_s"] for beat in beats]), np.array([beat["label"] for beat in beats])

    return run


@pytest.mark.parametrize("name", CASES)
def test_each_case_gives_its_expected_beats(beats_of, expected, name):
    times, labels = beats_of(name)
    start, end = expected["files"][name].get("unreadable_s", (0, 0))
    wanted = [(time, label) for time, label in expected["beats"] if not start <= time <= end]
    found = [
        (next((known for known, _ in wanted if abs(known - time) <= 0.15), round(time, 3)), label)
        for time, label in zip(times.tolist(), labels.tolist(), strict=True)
    ]
    assert found == wanted
