"""An export for one chip leaves out the others' paths, and changes nothing else."""

import pytest

import beatforge
from beatforge_codegen.paths import keep_paths
from beatforge_host_sim.profiling import profile
from beatforge_host_sim.verification import verify
from beatforge_trainer.data import synthesize
from beatforge_trainer.reference.pipeline import analyse

SOURCE = """\
#define USE_HELIUM /* a path */
#if defined(USE_HELIUM)
#if OTHER
helium
#endif
#elif defined(USE_ARM_DSP) || defined(USE_SSE2)
dsp
#elif defined(USE_THUMB1) && OTHER
thumb
#else
plain
#endif
"""


def test_dead_branches_go():
    assert keep_paths(SOURCE, []) == "plain\n"
    assert keep_paths(SOURCE, ["sse2"]) == "#if defined(USE_ARM_DSP) || defined(USE_SSE2)\ndsp\n#else\nplain\n#endif\n"


@pytest.mark.parametrize("target", ["cortex-m0", "cortex-m4"])
def test_an_export_for_a_target_is_shorter_exact_and_as_fast(target):
    model, counts = beatforge.load("default"), synthesize(20)[0].counts
    general, special = model.library(360, 1000), model.library(360, 1000, target=target)
    assert len(special.source) < len(general.source) and "USE_HELIUM" not in special.source
    expected = analyse(model.definition, special.binding, counts)
    assert verify(special, counts, expected).exact and verify(special, counts, expected, target).exact
    assert profile(special, [counts], target).per_second == profile(general, [counts], target).per_second
