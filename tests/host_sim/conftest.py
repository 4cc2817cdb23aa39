"""A tiny hand-written library, so that the harnesses are tested apart from the pipeline."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from beatforge_codegen.library import Library
from beatforge_host_sim.tracing import trace
from beatforge_trainer.reference.binding import bind
from beatforge_trainer.reference.errors import MissingToolError
from beatforge_trainer.reference.events import EVENT, INVALID, Trace


@pytest.fixture(scope="session")
def toy():
    header, source = (Path(__file__).with_name("toy").joinpath(name).read_text() for name in ("toy.h", "toy.c"))
    return Library("toy", bind(360, 200), header, source, ("smooth", "judge"))


@pytest.fixture(scope="session")
def edited(toy):
    """`edited(old, new)` is the toy with one piece of its source replaced."""

    def edit(old, new):
        assert toy.source.count(old) == 1
        return replace(toy, source=toy.source.replace(old, new))

    return edit


@pytest.fixture(scope="session")
def reference():
    """`reference(counts, first_sample)` is the trace that the toy should give."""

    def run(counts, first_sample=0):
        smooth, judge, events, level, energy = [], [], [], 0, 0
        for index, count in enumerate(np.asarray(counts).tolist()):
            at = first_sample + index + 1
            level = int(level / 2) + (-1 if count in (INVALID, -32768) else count)
            smooth.append((at, level))
            energy += int(level * (3, -5, 9, 11, -2, 6, 4, 1)[index % 8] / 7)
            if index % 8 == 7:
                judge.append((at, energy, energy << 20))
                if energy > 1000:
                    events.append((at - 5, 1, energy % 3, 40000))
                energy = 0
        events.append((first_sample + len(counts), 3, 5, 0))
        packed = np.zeros(len(events), EVENT)
        packed[["sample", "kind", "label", "rr_ms"]] = events
        stages = {
            "smooth": np.array(smooth, np.int64).reshape(-1, 2),
            "judge": np.array(judge, np.int64).reshape(-1, 3),
        }
        return Trace(packed, stages)

    return run


@pytest.fixture(scope="session")
def counts():
    """Full-scale noise with both rails and lost samples, longer than every buffer of the harnesses."""
    values = np.random.default_rng(0).integers(-32767, 32768, 20_000).astype(np.int32)
    values[[50, 51, 900, 901]] = INVALID, INVALID, 32767, -32768
    return values


@pytest.fixture
def target(request, toy):
    """The name of a target, given as an indirect parameter. Skips unless its tools are installed."""
    try:
        trace(toy, [], target=request.param, stages=False)
    except MissingToolError as error:
        pytest.skip(str(error))
    return request.param
