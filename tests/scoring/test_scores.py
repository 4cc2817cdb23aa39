import json

import numpy as np
import pytest

from beatforge_trainer.data import Annotations, read_annotations, resolve
from beatforge_trainer.reference.errors import InputError
from beatforge_trainer.scoring import MEASURES, Counts, Rates, Scores, score_beats

START = 300_000


def labels(marks, length=600_000):
    """At 1 kHz: a dict of symbols by sample, or a string with a symbol for each second after the learning period."""
    if isinstance(marks, str):
        marks = {START + 1000 * second: symbol for second, symbol in enumerate(marks, 1) if symbol != " "}
    symbols = np.array(list(marks.values()), str)
    return Annotations(np.array(list(marks), int), symbols, np.full(len(marks), ""), 1000, length)


def score(reference, test, length=600_000, **options):
    return score_beats(labels(reference, length), labels(test).beats(), 1000, **options)


def test_counts_equal_those_of_bxb(referee):
    expected = json.loads((referee / "expected.json").read_text())
    found = {}
    for name in expected:
        reference = resolve(name.replace("/", ":"))[0].annotations()
        test = read_annotations(referee / f"{name.split('/')[1]}.tst", reference.fs)
        result = score_beats(reference, test.beats(), reference.fs)
        found[name] = {measure: vars(getattr(result, measure)) for measure in MEASURES}
    assert found
    assert found == expected


@pytest.mark.parametrize(
    ("truth", "false_v", "false_s"), [("N", 1, 1), ("A", 1, 0), ("V", 0, 1), ("F", 0, 1), ("Q", 0, 0), (" ", 1, 1)]
)
def test_which_calls_are_false(truth, false_v, false_s):
    assert (score(truth, "V").veb.fp, score(truth, "S").sveb.fp) == (false_v, false_s)


def test_missed_and_false_beats_have_their_own_column_and_row():
    result = score("NV VV", "N SVN")
    assert (result.qrs, result.veb) == (Counts(3, 1, 1), Counts(1, 2, 0))
    assert np.argwhere(result.confusion).tolist() == [[0, 0], [2, 0], [2, 2], [2, 5], [5, 1]]
    assert result.samples[result.reference != result.test].tolist() == [302_000, 303_000, 305_000]


def test_the_labelling_decides_what_an_escape_beat_is():
    assert (score("j", "N").sveb.fn, score("j", "N", labelling="de-chazal").sveb.fn) == (1, 0)


def test_nothing_counts_in_fibrillation_or_after_the_end():
    assert score("N[V ]N", "N  V N V", length=307_000).qrs == Counts(2, 0, 0)


@pytest.mark.parametrize(
    ("reference", "test", "expected"),
    [
        ([1000], [5000], Counts()),
        ([START + 20], [START - 20], Counts(tp=1)),
        ([START - 20, START + 800], [START + 20, START + 800], Counts(tp=1)),
        ([START + 800], [START + 151, START + 800], Counts(tp=1, fp=1)),
    ],
)
def test_the_edge_of_the_learning_period(reference, test, expected):
    assert score(dict.fromkeys(reference, "N"), dict.fromkeys(test, "N")).qrs == expected


def test_a_short_record_is_scored_whole_and_says_so():
    short = score({0: "N", 1000: "N"}, {0: "N", 5000: "N"}, length=10_000)
    assert short.qrs == Counts(1, 1, 1)
    assert Scores({"short": short, "long": score("N", "N")}).to_json()["scored_whole"] == ["short"]


def test_beats_found_at_another_rate_are_compared_in_time():
    assert score_beats(labels({400_000: "N"}), labels({100_000: "N"}).beats(), 250).qrs == Counts(tp=1)


def test_a_negative_start_is_refused():
    with pytest.raises(InputError, match="start"):
        score("N", "N", start_s=-1)


def test_gross_pools_beats_and_average_pools_records():
    scores = Scores({"a": score("VVV", "VVV"), "b": score("V", "N"), "c": score("N", "N")})
    assert scores.gross("veb").rates == Rates(75, 100, 600 / 7)
    assert scores.average("veb") == Rates(50, 100, 50)
    assert scores.average("sveb") == Rates(None, None, None)


def test_s_is_also_given_without_record_232():
    scores = Scores({"mitdb/232": score("AAA", "SSS"), "mitdb/100": score("A", "N")})
    report = scores.to_json()
    assert (report["gross"]["sveb"]["se"], report["sveb_without_232"]["se"]) == (75, 0)
    assert report["records"]["mitdb/100"]["sveb"]["fn"] == 1
    assert scores.without("mitdb/232").sveb_without_232 is None


def test_timing_is_of_normal_beats_only():
    result = score("NNV", {301_002: "N", 302_008: "V", 303_100: "V"})
    assert Scores({"a": result}).timing == {"beats": 2, "mean_ms": 5, "sd_ms": 3}


@pytest.mark.parametrize("records", [{}, {"empty": score("", "")}, {"some": score("NV", "VV")}])
def test_the_report_is_strict_json(records):
    report = Scores(records).to_json()
    assert json.loads(json.dumps(report, allow_nan=False)) == report
