from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from beatforge_host_sim.analyser import Analyser
from beatforge_host_sim.errors import CrashError
from beatforge_trainer.reference.binding import bind
from beatforge_trainer.reference.errors import InputError
from beatforge_trainer.reference.events import INVALID


def analyse(analyser, *chunks):
    return np.concatenate([*map(analyser.process, chunks), analyser.flush()]).tolist()


@given(cuts=st.lists(st.integers(0, 3000), max_size=6))
def test_events_do_not_depend_on_the_cuts(toy, reference, counts, cuts):
    assert analyse(Analyser(toy), *np.split(counts[:3000], sorted(cuts))) == reference(counts[:3000]).events.tolist()


def test_more_events_than_the_buffer_holds(toy, reference):
    loud = np.full(50_000, 20_000, np.int16)
    events = analyse(Analyser(toy), loud)
    assert len(events) > 6000
    assert events == reference(loud).events.tolist()


@pytest.mark.parametrize("start", [2**31 - 700, 2**32 - 700, 3 * 2**32 - 2])
def test_positions_do_not_wrap(toy, reference, counts, start):
    assert analyse(Analyser(toy, start), counts) == reference(counts, start).events.tolist()


def test_flush_starts_a_new_recording(toy, reference, counts):
    analyser = Analyser(toy, 2**33)
    analyse(analyser, counts[:1003])
    assert analyse(analyser, counts) == reference(counts).events.tolist()


def test_streams_are_independent(toy, reference, counts):
    first, second = Analyser(toy), Analyser(toy)
    second.process(counts[:13])
    assert analyse(first, [], counts[::2]) == reference(counts[::2]).events.tolist()


@pytest.mark.parametrize(
    ("bad", "message"),
    [([0, INVALID, 32768], "sample 2 is 32,768"), ([2**32], "16 bits"), ([0.5], "integers"), ([[1, 2]], "one row")],
)
def test_bad_counts_are_refused_and_change_nothing(toy, reference, counts, bad, message):
    analyser = Analyser(toy)
    with pytest.raises(InputError, match=message):
        analyser.process(bad)
    assert analyse(analyser, counts) == reference(counts).events.tolist()


def test_wide_samples(toy, reference):
    header = toy.header.replace("typedef int16_t", "typedef int32_t").replace("INT16_MIN", "INT32_MIN")
    wide = replace(toy, header=header, binding=bind(360, 200, 24))
    counts = [2**23, INVALID, -(2**23), 2**23, 70_000] * 20
    assert analyse(Analyser(wide), counts) == reference(counts).events.tolist()


def test_a_flood_of_events_is_an_error_not_a_loss(edited):
    flooding = edited(
        "on_event(&event, user);\n    toy_init", "for (int i = 0; i < 9999; i++) on_event(&event, user);\n    toy_init"
    )
    with pytest.raises(CrashError, match="more events"):
        Analyser(flooding).flush()
