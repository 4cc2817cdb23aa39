import numpy as np
import pytest
from pydantic import TypeAdapter, ValidationError
from sklearn.datasets import make_classification
from sklearn.metrics import f1_score
from threadpoolctl import threadpool_limits

from beatforge_trainer.learn.families import Family, FloatModel, LinearSvm, Mlp
from beatforge_trainer.learn.quantise import Layer
from beatforge_trainer.reference.classifier import SCORE_ONE
from beatforge_trainer.reference.errors import InputError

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
