import subprocess
import sys

import numpy as np
import pytest
from pydantic import TypeAdapter, ValidationError
from sklearn.datasets import make_classification
from sklearn.metrics import f1_score
from threadpoolctl import threadpool_limits

from beatforge_codegen.alone import render_alone
from beatforge_host_sim.classifiers import run_classifier
from beatforge_trainer.learn.families import Cnn, Family, FloatModel, LinearSvm, Mlp
from beatforge_trainer.learn.families.base import subsample
from beatforge_trainer.learn.quantise import Layer, run_stages
from beatforge_trainer.reference.classifier import SCORE_ONE
from beatforge_trainer.reference.errors import InputError, MissingToolError

each_family = pytest.mark.parametrize("family", [Mlp(hidden=(12, 7), epochs=10), LinearSvm()], ids=["mlp", "svm"])


def examples(classes, rows=12_000):
    """Features whose spreads differ thirtyfold, with offsets, and one that never changes."""
    X, y = make_classification(rows, 18, n_informative=8, n_redundant=4, n_classes=classes, class_sep=2, random_state=0)
    X = X / X.std(axis=0) * np.geomspace(8, 240, 18) + np.linspace(500, -100, 18)
    return np.column_stack([X.clip(-1023, 1023).round(), np.full(rows, 77)]).astype(np.int16), y


@each_family
@pytest.mark.parametrize("labels", ["NV", "NSV"])
def test_quantising_keeps_the_decisions_on_unseen_rows(family, labels):
    X, y = examples(len(labels))
    model = family.fit(X[:6000], y[:6000], None, seed=0)
    classifier = model.lower(X[:6000], labels)
    X, y = X[6000:], y[6000:]
    exact, quantised = (f1_score(y, each.predict(X), average="macro") for each in (model, classifier))
    assert exact > 0.8
    assert exact - quantised < 0.002
    assert np.mean(model.predict(X) == classifier.predict(X)) > 0.997
    assert np.abs(classifier.scores(X) / SCORE_ONE - model.scores(X)).mean() < 0.1


@each_family
def test_the_seed_fixes_the_model_whatever_the_threads(family):
    X, y = examples(3, 2000)
    with threadpool_limits(1):
        first = family.fit(X, y, None, seed=5).lower(X, "NSV")
    with threadpool_limits(2):
        assert family.fit(X, y, None, seed=5).lower(X, "NSV") == first


@each_family
@pytest.mark.parametrize("layout", [np.ascontiguousarray, np.asfortranarray])
def test_weights_favour_their_rows(family, layout):
    X, y = examples(3, 2000)
    light, heavy = (family.fit(layout(X), y, np.where(y == 1, weight, 1), 0).predict(X) for weight in (0.05, 20))
    assert np.sum(heavy == 1) > 1.1 * np.sum(light == 1)


@pytest.mark.parametrize(("offsets", "change"), [((1, 3), [2]), ((1, 0, -2), [1, 0, -2])])
def test_offsets_move_the_scores(offsets, change):
    X, y = examples(len(offsets), 500)
    model = LinearSvm().fit(X, y, None, seed=0)
    assert np.allclose(model.with_offsets(offsets).scores(X) - model.scores(X), change)


def test_dead_and_nearly_constant_units_cost_no_precision():
    hidden = Layer(np.array([[0.01, 0], [0, 0], [1e-30, 0], [0.01, 0.01], [0, 1e-5]]), np.array([0, 2, 1, -99, 9.0]))
    model = FloatModel((hidden, Layer(np.ones((1, 5)), np.zeros(1))))
    X = np.random.default_rng(0).integers(-1023, 1024, (1000, 2))
    assert np.abs(model.lower(X, "ab").scores(X) / SCORE_ONE - model.scores(X)).max() < 0.05


def test_a_missing_class_is_refused():
    with pytest.raises(InputError, match="no example of class 1"):
        LinearSvm().fit([[0], [1]], [0, 2], None, seed=0)


def test_recipes_find_a_family_by_name():
    find = TypeAdapter(Family).validate_python
    assert find({"family": "mlp", "hidden": [20]}) == Mlp(hidden=(20,))
    assert find({"family": "linear-svm", "c": 1}) == LinearSvm(c=1)
    with pytest.raises(ValidationError, match="hiden"):
        find({"family": "mlp", "hiden": [20]})
    with pytest.raises(ValidationError, match="linear-svm"):
        find({"family": "svn"})


RECIPES = [
    {"family": "lda"},
    {"family": "nearest-mean", "projection": {"method": "lda", "components": 1}},
    {"family": "rbf-svm", "prototypes": 40, "sample": 1500},
    {"family": "knn", "prototypes": 40, "sample": 1500, "projection": {"method": "pca", "components": 12}},
    {"family": "tree", "projection": {"method": "ica", "components": 12}},
    {"family": "forest", "trees": 8, "depth": 7},
    {"family": "adaboost", "trees": 10},
    {"family": "cnn", "span": 14, "filters": [6, 4], "taps": 3, "pool": 2, "epochs": 8},
    {"family": "experts", "epochs": 5},
    {"family": "mixture", "members": [{"family": "lda"}, {"family": "tree"}], "weights": [1, 2]},
    {"family": "mixture", "members": [{"family": "lda"}, {"family": "tree"}, {"family": "knn"}], "vote": "hard"},
]


def family_of(recipe):
    if recipe["family"] in ("cnn", "experts"):
        pytest.importorskip("jax")
    return TypeAdapter(Family).validate_python(recipe)


@pytest.mark.parametrize("labels", ["NV", "NSV"])
@pytest.mark.parametrize("recipe", RECIPES, ids=lambda recipe: recipe["family"])
def test_each_family_learns_survives_quantising_and_runs_in_c(recipe, labels):
    X, y = examples(len(labels), 8000)
    model = family_of(recipe).fit(X[:2000], y[:2000], 1 + y[:2000], seed=0)
    classifier = model.lower(X[:2000], labels)
    exact, quantised = (f1_score(y[2000:], each.predict(X[2000:]), average="macro") for each in (model, classifier))
    assert exact > 0.6
    assert exact - quantised < 0.002
    assert np.median(np.abs(classifier.scores(X) / SCORE_ONE - model.scores(X))) < 0.1

    leaning = model.with_offsets([0, 9, 0][: len(labels)]).lower(X[:500], labels)
    assert np.mean(leaning.predict(X) == 1) > np.mean(classifier.predict(X) == 1) + 0.05
    target = "cortex-m0" if labels == "NV" else "cortex-m4"
    assert run_classifier(render_alone(leaning), X[:50], target).tolist() == leaning.predict(X[:50]).tolist()


@pytest.mark.parametrize("name", ["lda", "rbf-svm", "knn", "tree", "forest", "adaboost"])
def test_weights_move_the_boundary_between_overlapping_classes(name):
    y = np.arange(1500) % 2
    X = (np.random.default_rng(0).normal(y[:, None], 1, (1500, 2)) * 100).astype(np.int16)
    light, heavy = (family_of({"family": name}).fit(X, y, np.where(y, weight, 1), 0).predict(X) for weight in (0.1, 10))
    assert heavy.mean() > light.mean() + 0.2


def test_a_subsample_keeps_rare_classes_and_each_share_of_the_weight():
    y = np.repeat([0, 1, 2], [290_000, 9_950, 50])
    weights = np.random.default_rng(0).uniform(1, 2, len(y)).astype(np.float32) * (1 + y)
    _, classes, kept = subsample(np.zeros((len(y), 1)), y, weights, 1000, seed=0)
    assert np.bincount(classes).tolist() == [475, 475, 50]
    assert np.allclose(np.bincount(classes, kept) / kept.sum(), np.bincount(y, weights) / weights.sum(), rtol=1e-3)


def test_the_correlation_term_drives_experts_apart():
    X, y = examples(3, 1000)
    spreads = []
    for correlation in (0, 1):
        recipe = {"family": "experts", "method": "negative-correlation", "correlation": correlation, "epochs": 8}
        rescale, blend, _ = family_of(recipe).fit(X, y, None, seed=0).stages
        assert blend.gate is None
        spreads.append(np.var([run_stages(member, rescale(X)) for member in blend.members], axis=0).mean())
    assert spreads[1] > 2 * spreads[0]


def test_jax_is_loaded_only_to_fit(monkeypatch):
    script = "import sys, beatforge_trainer.learn.families; sys.exit('jax' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0
    monkeypatch.setitem(sys.modules, "jax", None)
    with pytest.raises(MissingToolError, match=r"beatforge\[networks\]"):
        Cnn().fit(*examples(2, 50), None, seed=0)
