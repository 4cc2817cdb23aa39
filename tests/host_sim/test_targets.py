import pytest

from beatforge_codegen.targets import TARGETS
from beatforge_host_sim.verification import verify


@pytest.mark.parametrize("target", TARGETS, indirect=True)
def test_every_target_is_exact_across_the_counters_wrap(toy, reference, counts, target):
    start = 2**32 - 1000
    result = verify(toy, counts, reference(counts, start), target, first_sample=start)
    assert (result.target, result.difference) == (target, None)
