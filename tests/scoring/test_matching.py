import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from beatforge_trainer.scoring import match

beat_times = st.lists(st.integers(0, 3000), unique=True).map(sorted)


def pairs(reference, test, fs=1000):
    return np.column_stack(match(np.array(reference, int), np.array(test, int), fs)).tolist()


@pytest.mark.parametrize(("fs", "window"), [(360, 54), (128, 19), (250, 38), (1000, 150)])
@pytest.mark.parametrize("side", [-1, 1])
def test_the_window_includes_its_edge(fs, window, side):
    assert pairs([500], [500 + side * window], fs) == [[0, 0]]
    assert pairs([500], [500 + side * (window + 1)], fs) == []


@pytest.mark.parametrize(
    ("reference", "test", "expected"),
    [
        pytest.param([500], [400, 550], [[0, 1]], id="the nearer wins"),
        pytest.param([500], [450, 550], [[0, 1]], id="the later wins a tie"),
        pytest.param([500, 560], [400, 550], [[0, 0], [1, 1]], id="unless it has a nearer partner"),
        pytest.param([400, 550], [500], [[1, 0]], id="the same for reference beats"),
        pytest.param([], [1], [], id="no reference"),
    ],
)
def test_rivals(reference, test, expected):
    assert pairs(reference, test) == expected


@given(beat_times, beat_times)
def test_pairs_are_one_to_one_ordered_and_near(reference, test):
    found = np.array(pairs(reference, test), int).reshape(-1, 2)
    assert (np.diff(found, axis=0) > 0).all()
    assert all(abs(reference[i] - test[j]) <= 150 for i, j in found)


@given(beat_times)
def test_beats_match_themselves(beats):
    assert pairs(beats, beats) == [[index, index] for index in range(len(beats))]
