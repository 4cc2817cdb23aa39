import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from beatforge_host_sim.comparison import first_difference
from beatforge_host_sim.errors import CompileError, CrashError
from beatforge_host_sim.tracing import sanitised_trace, trace
from beatforge_host_sim.verification import verify
from beatforge_trainer.reference.errors import InputError
from beatforge_trainer.reference.events import EVENT, Trace


@given(
    length=st.integers(0, 2000),
    blocks=st.lists(st.integers(0, 3000), min_size=1, max_size=5).filter(any),
    start=st.sampled_from([0, 2**31 - 9, 2**32 - 9]),
)
def test_trace_shows_every_stage(toy, reference, counts, length, blocks, start):
    assert first_difference(reference(counts[:length], start), trace(toy, counts[:length], blocks, start)) is None


def test_blocks_have_the_sizes_asked_for(edited, counts):
    library = edited("smooth(state, samples[i]);", "state->level = 0; smooth(state, (toy_sample)count);")
    assert trace(library, counts[:9], [1, 0, 4]).stages["smooth"][:, 1].tolist() == [1, 4, 4, 4, 4, 1, 3, 3, 3]


@pytest.mark.parametrize("blocks", [0, [], [3, -1], 1.5])
def test_impossible_blocks_are_refused(toy, counts, blocks):
    with pytest.raises(InputError, match="block sizes"):
        trace(toy, counts, blocks)


def test_an_exact_library_passes(toy, reference, counts):
    result = json.loads(json.dumps(verify(toy, counts, reference(counts)).to_json()))
    assert result["exact"]
    assert result["values"] == {"smooth": 20_000, "judge": 5000}


@pytest.mark.parametrize(
    ("old", "new", "stage", "build"),
    [
        ("level / 2", "level / 4", "smooth", "traced"),
        ("9, 11", "9, 12", "judge", "traced"),
        ("> 1000", "> 9000", "events", "traced"),
        ("    state->energy = 0;\n    state->steps", "    state->steps", "judge", "traced"),
        ("#define TOY_TRACE(stage, at, values, count)", "#define TOY_TRACE(...) state->level++", "events", "untraced"),
    ],
)
def test_a_changed_library_is_caught(edited, reference, counts, old, new, stage, build):
    result = verify(edited(old, new), counts, reference(counts))
    assert not result.exact
    assert (result.difference.stage, result.differing_build) == (stage, build)


def test_portable_defines_the_macro(edited, reference, counts):
    library = edited("    return value", "#ifndef TOY_PORTABLE\n    weight++;\n#endif\n    return value")
    assert [verify(library, counts, reference(counts), portable=flag).exact for flag in (False, True)] == [False, True]


def stages(**rows):
    return Trace(np.empty(0, EVENT), {name: np.array(table) for name, table in rows.items()})


@pytest.mark.parametrize(
    ("actual", "message"),
    [
        (stages(a=[[3, 1], [6, 9]], b=[[3, 5, 0]]), "b, step 0, at sample 3: expected value[1]=6, got value[1]=0"),
        (stages(b=[[3, 0, 0]], a=[[3, 0], [6, 2]]), "a, step 0, at sample 3: expected value[0]=1, got value[0]=0"),
        (stages(a=[[3, 1]], b=[[3, 5, 6]]), "a, step 1, at sample 6: expected sample=6 value[0]=2, got nothing"),
        (stages(a=[[3, 1], [5, 2]], b=[[3, 5, 6]]), "a, step 1, at sample 5: expected sample=6, got sample=5"),
        (stages(a=[[3, 1], [6, 2]], b=[[3, 5]]), "b, step 0, at sample 3"),
        (stages(a=[[3, 1], [6, 2]]), "b, step 0, at sample 3"),
        (stages(a=[[3, 1], [6, 2]], b=[[3, 5, 6]], c=[[4, 0]]), "c, step 0, at sample 4: expected nothing"),
    ],
)
def test_the_first_difference_is_by_time_then_by_pipeline_order(actual, message):
    assert str(first_difference(stages(a=[[3, 1], [6, 2]], b=[[3, 5, 6]]), actual)).startswith(message)


def test_broken_c_gives_the_compilers_words(edited, counts):
    with pytest.raises(CompileError, match=r"(?s)toy\.c.*no_such_name"):
        trace(edited("value * weight", "no_such_name"), counts)


def test_sanitisers_pass_sound_code(toy, reference, counts, require_tool):
    require_tool("cc", "gcc")
    assert first_difference(reference(counts, 2**32 - 5), sanitised_trace(toy, counts, [1, 5000], 2**32 - 5)) is None


@pytest.mark.parametrize(
    ("old", "new", "report"),
    [("value * weight", "value * value", "signed integer overflow"), ("i < count", "i <= count", "buffer-overflow")],
)
def test_sanitisers_object(edited, counts, require_tool, old, new, report):
    require_tool("cc", "gcc")
    with pytest.raises(CrashError, match=report):
        sanitised_trace(edited(old, new), counts)
