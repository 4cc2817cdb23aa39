import re

import numpy as np
import pytest

import beatforge
from beatforge.report import write_plot
from beatforge.report.findings import Findings
from beatforge.report.strips import Moment, cut_strips
from beatforge_trainer.data import Recording, open_recording, synthesize
from beatforge_trainer.data.formats.track import BLOCK
from beatforge_trainer.reference.events import EVENT, LABELS, Kind


def beats(labels, rr_ms, length):
    """At 1 kHz."""
    rows = zip(np.cumsum(rr_ms), labels, rr_ms, strict=True)
    array = np.array([(at, Kind.BEAT, LABELS.index(label), rr) for at, label, rr in rows], EVENT)
    return beatforge.Events(array, 1000, length)


def test_a_spike_is_drawn_to_scale_under_its_label_even_at_the_edge_of_a_chunk(tmp_path):
    millivolts = np.zeros(BLOCK + 20_000)
    millivolts[BLOCK] = 1
    np.save(tmp_path / "spike.npy", millivolts)
    events = beatforge.Events(np.array([(BLOCK, Kind.BEAT, 2, 0)], EVENT), 1000, len(millivolts))
    (strip,) = cut_strips(open_recording(tmp_path / "spike.npy", fs=1000, unit="mV"), events, [Moment("", BLOCK)])
    x, y = np.array(re.findall(r"-?\d+", strip.path), int).reshape(-1, 2).cumsum(axis=0).T
    assert (np.ptp(y), strip.mm_per_mv, x[-1]) == (100, 10, pytest.approx(2500, abs=2))
    assert [(mark.x, mark.label) for mark in strip.beats] == [(x[y.argmin()], "V")]
    assert x[y.argmin()] == round((BLOCK / 1000 - strip.start_s) * 250)


def test_lost_samples_break_the_trace_and_a_tall_signal_is_scaled_down():
    millivolts = 2.5 * np.sin(np.arange(10_000) / 100)
    millivolts[4000:5000] = np.nan
    (strip,) = cut_strips(Recording.from_millivolts(millivolts, 1000), beats("", [], 10_000), [Moment("", 0)])
    assert (strip.path.count("M"), strip.mm_per_mv) == (2, 5)


def test_runs_rates_and_pauses_are_counted():
    findings = Findings(beats("NVNVVNVVVVN" + "N" * 9, [500] * 11 + [1000] * 8 + [3000], 100_000))
    assert (findings.run_counts("V"), findings.run_counts("S")) == ([1, 1, 1], [0, 0, 0])
    assert (findings.rate_range, findings.longest_rr_s) == ((48, 120), 3)
    assert Moment("Longest V run, 4 beats", 3500) in findings.moments()


def test_a_plot_is_a_png_or_an_svg(model, tmp_path):
    recording = synthesize(20, 250)[0]
    events = model.analyse(recording)
    for name in ("plot.png", "plot.svg"):
        write_plot(tmp_path / name, recording, events)
    assert (tmp_path / "plot.png").read_bytes().startswith(b"\x89PNG")
    assert re.findall(r">([NSVFQ])</text>", (tmp_path / "plot.svg").read_text()) == events.beats.label.tolist()
