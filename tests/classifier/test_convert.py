import json
import subprocess

import joblib
import numpy as np
import pytest
from sklearn import ensemble, linear_model, preprocessing
from sklearn.base import clone
from sklearn.datasets import make_classification
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.feature_selection import SelectKBest
from sklearn.model_selection import GridSearchCV
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier, NearestCentroid
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC, LinearSVC
from sklearn.tree import DecisionTreeClassifier

import beatforge
from beatforge import InputError
from beatforge.cli import main

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
STRICT = ["-Wall", "-Wextra", "-Wconversion", "-Wshadow", "-pedantic", "-Werror"]


def examples(classes=3, rows=3000, inputs=13):
    """Scales from a thousandth to a hundred thousand, with offsets."""
    X, y = make_classification(rows, inputs, n_informative=8, n_classes=classes, class_sep=1.5, random_state=1)
    return (X + np.linspace(-20, 20, inputs)) * np.geomspace(1e-3, 1e5, inputs), y


def scaled(*steps):
    return make_pipeline(preprocessing.StandardScaler(), *steps)


def voters(*others):
    models = [scaled(linear_model.LogisticRegression()), DecisionTreeClassifier(max_depth=5, random_state=0), *others]
    return [(str(number), model) for number, model in enumerate(models)]


ESTIMATORS = {
    "logistic": scaled(PCA(9, whiten=True), linear_model.LogisticRegression()),
    "linear svm": make_pipeline(preprocessing.MinMaxScaler(), SelectKBest(k=9), LinearSVC()),
    "ridge": GridSearchCV(scaled(linear_model.RidgeClassifier()), {"ridgeclassifier__alpha": [1, 9]}, cv=2),
    "lda": LinearDiscriminantAnalysis(),
    "centroid": NearestCentroid(),
    "mlp": scaled(MLPClassifier((14, 9), max_iter=40, learning_rate_init=0.01, random_state=0)),
    "tanh mlp": scaled(MLPClassifier((9,), "tanh", max_iter=40, learning_rate_init=0.01, random_state=0)),
    "rbf svm": make_pipeline(preprocessing.RobustScaler(), SVC(C=10)),
    "pairwise linear svm": scaled(SVC(kernel="linear")),
    "knn": scaled(PCA(6), KNeighborsClassifier(4)),
    "tree": DecisionTreeClassifier(random_state=0),
    "forest": ensemble.RandomForestClassifier(10, random_state=0),
    "projected trees": scaled(PCA(8), ensemble.ExtraTreesClassifier(10, max_depth=6, random_state=0)),
    "adaboost": ensemble.AdaBoostClassifier(n_estimators=15, random_state=0),
    "gradient boosting": ensemble.GradientBoostingClassifier(n_estimators=8, random_state=0),
    "soft vote": ensemble.VotingClassifier(voters(scaled(KNeighborsClassifier())), voting="soft", weights=[2, 1, 1.5]),
    "tied hard vote": ensemble.VotingClassifier(voters()),
}


@pytest.mark.parametrize("labels", [[-1, 7], ["one", "two", "three", "four"]], ids=["two", "text"])
@pytest.mark.parametrize("name", ESTIMATORS)
def test_each_estimator_keeps_its_answers_on_unseen_rows(name, labels, check_c):
    X, y = examples(len(labels))
    estimator = clone(ESTIMATORS[name]).fit(X[:800], np.array(labels)[y[:800]])
    model = beatforge.convert(estimator, X[:800])
    assert model.agreement == np.mean(model.predict(X[:800]) == estimator.predict(X[:800]))
    assert np.mean(model.predict(X[800:]) == estimator.predict(X[800:])) >= 0.99
    if len(labels) > 2:
        check_c(model, np.vstack([X[-30:], X[:5] * 1e9, X[:5] * -1e9]))


@pytest.mark.parametrize("name", ["logistic", "mlp", "forest"])
def test_inputs_beyond_the_calibrated_range(name):
    X, y = examples()
    estimator = clone(ESTIMATORS[name]).fit(X[:800], y[:800])
    model = beatforge.convert(estimator, X[:800])
    far = X.mean(axis=0) + 6 * (X - X.mean(axis=0))
    assert np.mean(model.predict(far) == estimator.predict(far)) >= 0.99
    assert model.encode(np.full((2, 13), [[np.inf], [-1e300]])).tolist() == [[32767] * 13, [-32767] * 13]


def test_a_network_fitted_to_unscaled_features_gets_wider_weights(check_c):
    X, y = make_classification(2000, 12, n_informative=8, n_classes=3, random_state=0)
    X *= np.geomspace(1e-3, 1e4, 12)
    network = MLPClassifier((20,), max_iter=60, random_state=0).fit(X[:1000], y[:1000])
    model = beatforge.convert(network, X[:1000])
    assert model.classifier.ops[0].weight_bits == 16
    assert np.mean(model.predict(X[1000:]) == network.predict(X[1000:])) >= 0.97  # with 8 bits, under 0.9
    check_c(model, X[:20], "cortex-m0")


def test_fractional_thresholds_and_values_that_lie_on_them():
    X, y = np.array([[0.125], [0.25], [0.5], [1], [1.0625], [7]]), [0, 1, 0, 1, 0, 1]
    tree = DecisionTreeClassifier().fit(X, y)
    probes = np.vstack([X, (X[1:] + X[:-1]) / 2, (X[1:] + X[:-1]) / 2 + 0.001])
    assert beatforge.convert(tree, X).predict(probes).tolist() == tree.predict(probes).tolist()


@pytest.mark.parametrize("y", ["abab", "abbb", "abcc", "bcbca"])
def test_a_single_leaf_and_its_ties(y, check_c):
    X = np.zeros((len(y), 2))
    tree = DecisionTreeClassifier().fit(X, list(y))
    model = beatforge.convert(tree, X)
    assert model.predict([[5, -5]]) == tree.predict([[5, -5]])
    check_c(model, [[5, -5]], speed=True)


@pytest.mark.parametrize("name", ["tree", "lda", "mlp"])
def test_hundreds_of_features(name, check_c):
    X, y = examples(rows=1200, inputs=600)
    estimator = clone(ESTIMATORS[name]).fit(X[:900], y[:900])
    model = beatforge.convert(estimator, X[:900])
    assert np.mean(model.predict(X[900:]) == estimator.predict(X[900:])) >= 0.99
    check_c(model, X[-20:], "cortex-m0", aligned=False)


def test_more_than_32767_decisions(check_c):
    random = np.random.default_rng(0)
    X, y = random.integers(0, 200, (6000, 4)), random.integers(0, 3, 6000)
    forest = ensemble.ExtraTreesClassifier(9, random_state=0).fit(X, y)
    model = beatforge.convert(forest, X[:150])
    assert sum(len(tree.features) for tree in model.classifier.ops[0].trees) > 32767
    assert np.mean(model.predict(X + 1) == forest.predict(X + 1)) >= 0.99
    check_c(model, X[:200] + 1)


@pytest.mark.parametrize(
    ("estimator", "message"),
    [
        (GaussianNB(), "GaussianNB"),
        (linear_model.LinearRegression(), "LinearRegression"),
        (make_pipeline(preprocessing.Normalizer(), LinearSVC()), "step Normalizer"),
        (make_pipeline(preprocessing.MinMaxScaler(clip=True), LinearSVC()), "clip=True"),
        (scaled(SVC(kernel="poly")), "kernel='poly'"),
        (KNeighborsClassifier(weights="distance"), "weights='distance'"),
        (KNeighborsClassifier(p=1), "manhattan"),
    ],
)
def test_what_cannot_be_expressed_is_refused_by_name(estimator, message):
    X, y = examples(rows=60)
    with pytest.raises(InputError, match=message):
        beatforge.convert(estimator.fit(X, y), X)


def test_unusable_input_is_refused():
    X, y = examples(rows=60)
    tree = DecisionTreeClassifier().fit(X, y)
    for estimator, rows, message in [
        (LinearSVC(), X, "not fitted"),
        (tree, X[:, :5], "13 features"),
        (tree, X * np.nan, "NaN"),
        (tree, X[:0], "two rows"),
        (clone(tree).fit(X, np.column_stack([y, y])), X, "several outputs"),
        (clone(tree).fit(X, y * 0), X, "1 classes"),
    ]:
        with pytest.raises(InputError, match=message):
            beatforge.convert(estimator, rows)
    with pytest.raises(InputError, match="prefix"):
        beatforge.convert(tree, X).library("a; b")


@pytest.mark.parametrize("compiler", [["cc", "-std=c99"], ["c++", "-x", "c++"]], ids=["c", "c++"])
def test_an_export_encodes_predicts_and_keeps_any_label_as_text(compiler, tmp_path, require_tool):
    X, y = examples(rows=300)
    X, labels = X.astype(np.float32), np.array(['"); evil(); /*', "??/ é\\", "*/ {{ 1 }} %s"])
    model = beatforge.convert(clone(ESTIMATORS["logistic"]).fit(X, labels[y]), X)
    model.export(tmp_path, prefix="own")
    (tmp_path / "main.c").write_text(
        '#include <stdio.h>\n#include "src/own.h"\nint main(void) { float x[OWN_FEATURES]; int16_t f[OWN_FEATURES];'
        " while (fread(x, sizeof x, 1, stdin)) { own_encode(x, f);"
        ' for (unsigned i = 0; i < OWN_FEATURES; i++) printf("%d ", f[i]);\n'
        " puts(own_label_name(own_predict(f))); } return 0; }\n"
    )
    require_tool(compiler[0])
    subprocess.run([*compiler, *STRICT, "main.c", "src/own.c", "-o", "main"], cwd=tmp_path, check=True)
    X = np.vstack([X, X[:3] * 1e6, X[:3] * -1e6])
    lines = subprocess.run([tmp_path / "main"], input=X.tobytes(), capture_output=True).stdout.decode().splitlines()
    assert lines == [
        " ".join([*map(str, row), label]) for row, label in zip(model.encode(X), model.predict(X), strict=True)
    ]


def test_a_model_saves_and_loads_and_a_bad_file_is_refused(tmp_path):
    X, y = examples(rows=300)
    model, path = beatforge.convert(clone(ESTIMATORS["soft vote"]).fit(X, y), X), tmp_path / "model.json"
    model.save(path)
    model.save(path)
    assert beatforge.load_converted(path).library() == model.library()
    document = json.loads(path.read_text())
    for change, message in [
        ({"format": 2}, "format 1"),
        ({"labels": [1]}, "damaged"),
        ({"kind": 0}, "not a converted"),
    ]:
        path.write_text(json.dumps(document | change))
        with pytest.raises(InputError, match=message):
            beatforge.load_converted(path)
    with pytest.raises(InputError, match="not written by beatforge"):
        model.save(path)


def test_the_command(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    X, y = examples(rows=400)
    joblib.dump(ensemble.RandomForestClassifier(4, max_depth=3, random_state=0).fit(X, y), "own.joblib")
    np.savetxt("rows.csv", X, delimiter=",", header=",".join("abcdefghijklm"), comments="")
    arguments = ["convert", "own.joblib", "--data", "rows.csv", "--labels", "x,y,z"]
    assert main([*arguments, "-o", "first", "--json"]) == 0
    report = json.loads(capsys.readouterr().out)
    assert (report["labels"], report["rows"], report["agreement"] >= 0.99) == (["x", "y", "z"], 400, True)
    assert main(["convert", "first/clf.json", "-o", "second"]) == 0
    assert (tmp_path / "second/src/clf.c").read_text() == (tmp_path / "first/src/clf.c").read_text()
    assert main([*arguments, "-o", "third", "--majority"]) == 1
    assert main(["convert", "own.joblib", "--data", "own.joblib", "-o", "fourth"]) == 2
    assert not (tmp_path / "fourth").exists()
    main(["convert", "--help"])
    assert "runs whatever code" in " ".join(capsys.readouterr().out.split())
