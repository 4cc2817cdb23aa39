import numpy as np
import pytest

from beatforge_trainer.data import Annotations, Beats
from beatforge_trainer.reference.errors import InputError
from beatforge_trainer.reference.events import BEAT_CLASSES, EVENT, Kind


def every_ten(symbols, notes=None):
    count = len(symbols)
    return Annotations(np.arange(count) * 10, np.array(list(symbols)), np.array(notes or [""] * count), 100, 1000)


@pytest.mark.parametrize(
    ("labelling", "classes"), [("ec57", "NNNNSSSSSSSVVVFQQQQ"), ("de-chazal", "NNNNSSSSNNSVVVFQQQQ")]
)
def test_symbols_fall_in_their_classes(labelling, classes):
    beats = every_ten('NLRBAaJSejnVErFQ/f?+~|!x"').beats(labelling)
    assert "".join(BEAT_CLASSES[index] for index in beats.classes) == classes


def test_an_unknown_labelling_lists_the_known():
    with pytest.raises(InputError, match="ec57 or de-chazal"):
        every_ten("N").beats("aami")


def test_fibrillation_holds_no_beats_and_may_last_to_the_end():
    labels = every_ten("]N[[V]N[V")
    assert labels.vf_spans().tolist() == [[20, 50], [70, 1000]]
    assert labels.beats().samples.tolist() == [10, 60]


def test_a_rhythm_lasts_until_another():
    labels = every_ten("++N+++", ["(N", "(VFL", "", "(VF", "(N", "(VF"])
    assert labels.rhythm_spans("VF", "VFL").tolist() == [[10, 40], [50, 1000]]
    assert labels.rhythm_spans("AFIB").shape == (0, 2)


def test_labels_follow_a_resampled_record():
    labels = every_ten("NNN").at_rate(257)
    assert (labels.samples.tolist(), labels.fs, labels.length) == ([0, 26, 51], 257, 2570)


def test_only_labelled_beats_are_taken_from_events():
    events = np.array([(5, Kind.QRS, 0, 0), (5, Kind.BEAT, 2, 0), (1, Kind.EPISODE_START, 5, 0)], EVENT)
    beats = Beats.from_events(events)
    assert (beats.samples.tolist(), beats.classes.tolist()) == ([5], [2])


@pytest.mark.parametrize(
    ("samples", "classes", "cause"), [([1, 2], [0], "one for each"), ([2, 1], [0, 0], "order"), ([1], [5], "index")]
)
def test_bad_beats_are_named(samples, classes, cause):
    with pytest.raises(InputError, match=cause):
        Beats(np.array(samples), np.array(classes))
