"""Instructions and flash for one inference, on the shapes of docs/classifiers.md."""

import numpy as np
import pytest
from sklearn.datasets import make_classification
from sklearn.ensemble import RandomForestClassifier

import beatforge
from beatforge_codegen.alone import render_alone
from beatforge_host_sim.classifiers import count_classifier, run_classifier
from beatforge_host_sim.machines import machine_for
from beatforge_trainer.learn.families import FloatModel
from beatforge_trainer.learn.families.stages import Convolution
from beatforge_trainer.learn.quantise import Layer
from beatforge_trainer.reference.ops import Sweep

KB = 1024


@pytest.fixture(autouse=True)
def the_compiler_of_the_figures():
    if not machine_for("cortex-m4").compiler.name.startswith("arm-none-eabi-gcc 12."):
        pytest.skip("the budgets are for arm-none-eabi-gcc 12")


def check_budget(library, features, labels, m4, m0, flash):
    costs = [count_classifier(library, features, target) for target in ("cortex-m4", "cortex-m0")]
    assert m4 / 2 < costs[0].mean <= m4
    assert m0 / 2 < costs[1].mean <= m0
    assert costs[0].flash_bytes <= flash
    for target in ("cortex-m4", "cortex-m0"):
        assert run_classifier(library, features, target).tolist() == labels.tolist()


def layer(inputs, outputs, relu=False):
    random = np.random.default_rng(inputs + outputs)
    return Layer(random.normal(0, 0.2 / inputs**0.5, (outputs, inputs)), random.normal(0, 1, outputs), relu)


FILTERS = Convolution(Sweep(length=128, taps=7, pool=4, pool_stride=4), layer(7, 8, relu=True))


@pytest.mark.parametrize(
    ("inputs", "stages", "budget"),
    [
        (32, (layer(32, 32), layer(32, 16), layer(16, 5)), (2945, 7361, 6 * KB)),
        (32, (layer(32, 5),), (216, 678, KB)),
        (128, (FILTERS, layer(240, 16), layer(16, 5)), (18_000, 51_000, 8 * KB)),
    ],
    ids=["mlp", "linear", "cnn"],
)
def test_networks(inputs, stages, budget):
    features = np.random.default_rng(0).integers(-300, 300, (300, inputs))
    classifier = FloatModel(stages).lower(features, "abcde")
    check_budget(render_alone(classifier), features[:20], classifier.predict(features[:20]), *budget)


@pytest.mark.filterwarnings("ignore:the converted")
@pytest.mark.parametrize(
    ("majority", "agreement", "budget"), [(False, 0.99, (1166, 2969, 20 * KB)), (True, 0.97, (766, 1137, 31 * KB))]
)
def test_a_forest(majority, agreement, budget):
    X, y = make_classification(12_000, 32, n_informative=16, n_classes=5, class_sep=2, random_state=0)
    forest = RandomForestClassifier(20, max_depth=8, random_state=0).fit(X[:8000], y[:8000])
    assert sum(tree.tree_.node_count // 2 for tree in forest.estimators_) > 4000
    model = beatforge.convert(forest, X[:4000], majority=majority)
    assert np.mean(model.predict(X[8000:]) == forest.predict(X[8000:])) >= agreement
    check_budget(model.library(speed=majority), model.encode(X[-50:]), model.predict(X[-50:]), *budget)
