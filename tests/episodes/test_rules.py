"""The rules, on beats whose labels and times are given."""

import pytest

import beatforge
from beatforge_trainer.reference.episodes.rules import Rules
from beatforge_trainer.reference.episodes.settings import Limits

EPISODES = beatforge.load("monitor").definition.episodes


def episodes_of(labels, intervals=None, **limits):
    """The first and last beat of each episode, by label. An interval is 800 ms unless given."""
    found = {}
    settings = EPISODES.model_copy(update={"limits": Limits(**limits)})
    rules = Rules(settings, lambda sample, kind, label, rr_ms: found.setdefault(label, []).append(sample))
    for number, (label, rr_ms) in enumerate(zip(labels, intervals or [800] * len(labels), strict=True)):
        rules.note_beat(number, label, rr_ms)
    rules.interrupt()
    return found


@pytest.mark.parametrize(
    ("labels", "expected"),
    [
        ("NNNVNNNNVNNSNNSSN", {}),
        ("NNNVVNNN", {"COUPLET": [3, 4]}),
        ("NNNVVVNN", {}),  # too slow for VT
        ("NNNSSSSNN", {"SV_RUN": [3, 6]}),
        ("NNNVNVNNN", {}),
        ("NNNVNVNVNNNN", {"BIGEMINY": [2, 8]}),
        ("NNNVNNVNNVNNNN", {"TRIGEMINY": [2, 11]}),
    ],
)
def test_patterns(labels, expected):
    assert episodes_of(labels) == expected


def test_vt_needs_its_rate_and_its_length():
    labels, intervals = "NNVVVVNN", [800, 800, 500, 400, 400, 400, 1000, 800]
    assert episodes_of(labels, intervals) == {"VT": [2, 5]}
    assert episodes_of(labels, intervals, vt_beats=5) == {}
    assert episodes_of(labels, intervals, vt_bpm=160) == {}


def test_no_run_spans_an_unknown_interval():
    assert "VT" not in episodes_of("NVVVVN", [800, 400, 400, 0, 400, 800])


@pytest.mark.parametrize(("label", "rr_ms"), [("BRADYCARDIA", 1500), ("TACHYCARDIA", 450)])
def test_a_rate_is_dated_back_and_outlasts_one_odd_interval(label, rr_ms):
    intervals = [800] * 10 + [rr_ms] * 10 + [800] + [rr_ms] * 10 + [800] * 10
    assert episodes_of("N" * 41, intervals) == {label: [9, 30]}
    assert episodes_of("N" * 41, intervals, bradycardia_bpm=35, tachycardia_bpm=140) == {}


def test_limits_that_contradict_each_other_are_refused():
    with pytest.raises(ValueError, match="pause_s"):
        Limits(pause_s=5)
