import pickle

import numpy as np
import pytest
from pydantic import ValidationError

from beatforge_trainer.reference.classifier import Classifier
from beatforge_trainer.reference.errors import InputError
from beatforge_trainer.reference.ops import Dense, Span


def linear(weights, bias, labels="ab"):
    return Classifier(inputs=len(weights[0]), labels=list(labels), ops=[Dense(weights=weights, bias=bias, shift=0)])


@pytest.mark.parametrize(("relu", "expected"), [(False, [-32768, -2, -1, 1, 32767]), (True, [0, 0, 0, 1, 32767])])
def test_dense_floors_and_saturates(relu, expected):
    dense = Dense(weights=[[1000, 1]], bias=[1], shift=2, relu=relu)
    inputs = np.array([[-1000, 0], [0, -6], [0, -2], [0, 6], [1000, 0]])
    assert dense.apply(inputs).ravel().tolist() == expected


def test_span_is_reached_at_the_corners():
    dense = Dense(weights=[[3, -2]], bias=[10], shift=1)
    span = dense.span(Span(np.array([-4, 0]), np.array([6, 5])))
    assert (span.low, span.high) == (dense.apply(np.array([-4, 5])), dense.apply(np.array([6, 0])))


def test_the_first_label_wins_a_tie():
    assert linear([[1]], [0]).predict([[-1], [0], [1]]).tolist() == [0, 0, 1]
    assert linear([[-1], [1], [1]], [0, 0, 0], "abc").predict([[0], [1]]).tolist() == [0, 1]


def test_narrow_features_do_not_wrap():
    assert linear([[100, 100]], [0]).scores(np.array([100, 100], np.int8)).tolist() == [20000]


@pytest.mark.parametrize("features", [[0.5, 1.0], [1, 2, 3], 7])
def test_wrong_features_are_refused(features):
    with pytest.raises(InputError, match="rows of 2 integers"):
        linear([[1, 1]], [0]).scores(features)


def test_ranges_are_checked_to_the_last_count():
    classifier = linear([[1000, -1000]], [2**31 - 1 - 2000 * 1023])
    classifier.check_ranges(1023)
    with pytest.raises(InputError, match=r"op 1 .* could overflow"):
        classifier.check_ranges(1024)


def test_ranges_pass_from_layer_to_layer():
    ops = [
        Dense(weights=[[100]] * 3, bias=[0] * 3, shift=0, relu=True),
        Dense(weights=[[30000] * 3], bias=[0], shift=9),
    ]
    classifier = Classifier(inputs=1, labels=["a", "b"], ops=ops)
    classifier.check_ranges(100)
    with pytest.raises(InputError, match="op 2"):
        classifier.check_ranges(1023)


def test_a_used_classifier_survives_json_pickling_and_copying():
    classifier = linear([[2, 3]], [1])
    for twin in (Classifier.model_validate_json(classifier.model_dump_json()), pickle.loads(pickle.dumps(classifier))):
        assert twin.scores([1, 1]) == classifier.scores([1, 1]) == 6
        assert twin == classifier
    assert classifier.ops[0].model_copy(update={"bias": (2,)}).apply(np.array([1, 1])) == 7


@pytest.mark.parametrize(
    "change",
    [
        {"weights": [[1, 2], [3]], "bias": [0, 0]},
        {"weights": [[1, 2.0]]},
        {"weights": [[1, "2"]]},
        {"weights": [[1, 40000]]},
        {"weights": [[1, 2, 3]]},
        {"weights": [[1, 2], [3, 4]], "bias": [0, 0]},
        {"bias": [0, 0]},
        {"bias": [2**31]},
        {"shift": 31},
        {"op": "sparse"},
        {"comment": "text"},
    ],
)
def test_a_damaged_op_is_refused(change):
    document = linear([[1, 2]], [0]).model_dump()
    document["ops"][0].update(change)
    with pytest.raises(ValidationError):
        Classifier.model_validate(document)


@pytest.mark.parametrize("label", ["a", "*/ x", 'b"', "b\n", ""])
def test_labels_are_distinct_and_safe_in_c(label):
    with pytest.raises(ValidationError):
        linear([[1]], [0], ["a", label])
