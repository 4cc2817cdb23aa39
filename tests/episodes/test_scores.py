"""Episodes and runs are counted as EC57 says, and reach the reports."""

import numpy as np
import pytest

import beatforge
from beatforge.report.model_page import write_evaluation_page
from beatforge_trainer.data import Annotations, Beats
from beatforge_trainer.reference.events import BEAT_CLASSES
from beatforge_trainer.scoring import Counts
from beatforge_trainer.scoring.counts import Detections
from beatforge_trainer.scoring.episodes import reference_spans, score_episodes, unscored_spans
from beatforge_trainer.scoring.runs import Runs, score_runs

NONE = np.zeros((0, 2), np.int64)


def marked(*marks):
    """1,000 s at a sample a second."""
    samples, notes = zip(*marks, strict=True)
    symbols = [note if note in "[]" else "+" for note in notes]
    return Annotations(np.array(samples), np.array(symbols), np.array(notes), 1, 1000)


def test_any_overlap_counts_after_the_learning_period():
    reference = marked((100, "(AFIB"), (200, "(N"), (280, "(AFIB"), (400, "(AFL"), (900, "(AFIB"))
    score = score_episodes(reference, "AF", np.array([[10, 20], [310, 320], [390, 450], [500, 510]]))
    assert score.episodes == Detections(found=1, reference=2, true=2, reported=3)
    assert (score.milliseconds, score.clear_ms) == (Counts(20_000, 180_000, 60_000), 440_000)


def test_vf_is_between_brackets_or_else_by_rhythm():
    assert reference_spans(marked((5, "["), (6, "(VFL"), (9, "]")), "VF").tolist() == [[5, 9]]
    reference = marked((400, "(VT"), (500, "(VFL"), (550, "(VFIB"), (600, "(NOISE"), (700, "(N"))
    test = np.array([[450, 720]])
    assert score_episodes(reference, "VF", test).milliseconds == Counts(100_000, 0, 170_000)
    assert score_episodes(reference, "VF", test, 0, unscored_spans(reference, "VF")).milliseconds.fp == 20_000


def runs(labels, episodes=NONE):
    classes = np.array([BEAT_CLASSES.index(label) for label in labels])
    return Runs.of(Beats(100 * np.arange(len(labels)), classes), "VF", np.array(episodes))


def test_a_run_is_found_by_one_of_its_group_or_longer():
    truth = runs("NVVNNVFNNVVVVNNVVVVVVVNNNN")
    found = runs("NVVVNVNNNVVVNNNVVVNVVVNNVV")
    assert score_runs(truth, found, window=15, start=0) == {
        "couplets": Detections(found=1, reference=2, true=0, reported=1),
        "short_runs": Detections(found=1, reference=1, true=3, reported=4),
        "long_runs": Detections(found=0, reference=1, true=0, reported=0),
    }
    assert score_runs(truth, runs("N", [[1500, 2000]]), window=15, start=1400)["long_runs"] == Detections(1, 1, 1, 1)


def test_a_record_without_beat_labels_gives_episodes_only(data_root):
    document = beatforge.evaluate("monitor", "vfdb:426").to_json()["training"]
    assert document["episodes"]["VF"]["duration"]["se"] > 80
    assert (document["runs"], document["gross"]["qrs"]["fp"]) == ({}, 0)


def test_the_page_shows_episodes_and_runs(data_root, tmp_path):
    evaluation = beatforge.evaluate("monitor", ["mitdb:221", "vfdb:426"])
    write_evaluation_page(page := tmp_path / "scores.html", evaluation)
    assert evaluation.rhythm_scores().episodes["AF"].episodes.found
    assert all(text in page.read_text() for text in ("Episodes and runs", "V couplets"))


RECIPE = """
data = ["mitdb:119"]
augment = { disturbed = 0.1, invented = 0.2 }
[episodes]
model = "default"
limits = { pause_s = 3 }
af = { data = ["mitdb:201"], to_open = 30, to_close = 30, classifier = { family = "tree", depth = 4 } }
vf = { data = ["cudb:cu05"], to_open = 10, to_close = 10, classifier = { family = "linear-svm" } }
"""


def test_training_with_other_families(data_root, tmp_path):
    (recipe := tmp_path / "own.toml").write_text(RECIPE)
    model = beatforge.train(recipe)
    assert model.definition.episodes.limits.pause_s == 3
    assert {"mitdb/201", "cudb/cu05", "mitdb/101"} <= set(model.definition.provenance.records)
    assert model.verify("cudb:cu05").exact
    assert model.evaluate("cudb:cu05").rhythm_scores("training").episodes["VF"].episodes.found == 1
    with pytest.raises(beatforge.InputError, match="trains no beat classifier"):
        beatforge.cross_validate(recipe, 2)
