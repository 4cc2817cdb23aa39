import json

import numpy as np
import pytest
from sklearn.metrics import f1_score, roc_auc_score

import beatforge
from beatforge.cli import main
from beatforge.training import load_recipe
from beatforge_host_sim.comparison import first_difference
from beatforge_host_sim.tracing import trace
from beatforge_trainer.data import Beats
from beatforge_trainer.learn.course import Course
from beatforge_trainer.learn.fitting import assemble
from beatforge_trainer.learn.training import provenance_of
from beatforge_trainer.parallel import no_progress
from beatforge_trainer.reference.pipeline import analyse
from beatforge_trainer.scoring import RecordScore, Scores, score_beats
from beatforge_trainer.scoring.labels import LabelScores, Roc

FAMILIES = {
    "linear-svm": "",
    "lda": "",
    "nearest-mean": "",
    "mlp": ", hidden = [8], epochs = 10",
    "rbf-svm": ", prototypes = 12",
    "knn": ', prototypes = 12, projection = { method = "pca", components = 6 }',
    "tree": "",
    "forest": ", trees = 3",
    "adaboost": ", trees = 4",
    "cnn": ", span = 12, taps = 3, pool = 2, epochs = 5",
    "experts": ", experts = 2, epochs = 5",
    "mixture": ', members = [{ family = "lda" }, { family = "tree" }]',
}


def test_every_family_classifies_beats_in_the_pipeline(recipe):
    paths = [recipe(name, classifier=f'{{ family = "{name}"{options} }}') for name, options in FAMILIES.items()]
    recipes = [load_recipe(path) for path in paths]
    sources = recipes[0].sources()
    [(gate, fitted)] = Course(recipes, sources, no_progress).run(sources)
    [unseen] = beatforge.find_records("synthetic:1")
    recording = unseen.recording()
    for each, provenance, beats in zip(recipes, provenance_of(recipes, sources), fitted, strict=True):
        model = beatforge.Model(assemble(each, provenance, gate, beats))
        library = model.library_for(recording)
        found = trace(library, recording.counts)
        assert first_difference(analyse(model.definition, library.binding, recording.counts), found) is None, each.name
        score = score_beats(unseen.annotations(), Beats.from_events(found.events), recording.fs)
        assert score.veb.rates.f1 > 80, each.name


def test_compare_scores_each_recipe_as_if_alone_and_draws_them(recipe, tmp_path, capsys):
    small, large = recipe("small", features='["intervals"]'), recipe("large")
    assert main(["compare", str(small), str(large), "--folds", "2", "--json", "--plot", str(tmp_path / "p.png")]) == 0
    first, second = json.loads(capsys.readouterr().out)["recipes"]
    assert first["ec57"]["gross"] == beatforge.cross_validate(small, 2).to_json()["gross"]
    assert all(first[figure] < second[figure] for figure in ("mean_f1", "per_second", "flash_bytes"))
    assert (tmp_path / "p.png").read_bytes().startswith(b"\x89PNG")


def test_compare_says_when_scores_are_not_like_for_like(recipe, capsys):
    assert main(["compare", str(recipe("a")), str(recipe("b", classes='["N", "OTHER"]')), "--folds", "2"]) == 0
    assert "not like for like" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("arguments", "message"),
    [(["--folds", "3"], "2 patients"), (["--target", "z80"], "z80"), (["--plot", "a.txt"], ".svg"), (["x"], "recipe")],
)
def test_compare_refuses_bad_input_before_it_trains(recipe, capsys, arguments, message):
    assert main(["compare", str(recipe()), *arguments]) == 2
    assert message in (complaint := capsys.readouterr().err)
    assert "Reading" not in complaint


def test_label_scores_and_roc_agree_with_scikit_learn():
    random = np.random.default_rng(0)
    truth = random.integers(0, 2, 500)
    scores = 3 * truth + random.integers(-4, 2, 500)
    found = LabelScores.of_beats(("N", "OTHER"), truth, (scores > 0).astype(int))
    assert found.mean_f1 == pytest.approx(100 * f1_score(truth, scores > 0, average="macro"))
    assert found.specificity("OTHER") == pytest.approx(100 * np.mean(scores[truth == 0] <= 0))
    assert Roc.of(truth, scores).area == pytest.approx(roc_auc_score(truth, scores))


@pytest.mark.parametrize(
    ("labels", "expected"),
    [
        (("N", "V", "OTHER"), [[1, 0, 1, 0], [0, 1, 0, 1], [0, 1, 1, 0], [1, 0, 1, 0]]),
        (("N", "V"), [[1, 0, 1], [0, 1, 1], [1, 0, 0]]),
    ],
)
def test_end_to_end_scores_in_a_model_s_own_labels(labels, expected):
    reference, called = (np.array(["NSVFQ-".index(each) for each in text]) for text in ("NNVVSF--", "NQV-QVNQ"))
    scores = Scores({"a": RecordScore(np.arange(8), reference, called, np.zeros(0), 0)})
    assert LabelScores.of_scores(labels, scores).confusion.tolist() == expected
