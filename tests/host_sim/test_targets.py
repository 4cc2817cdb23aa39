import numpy as np
import pytest

from beatforge_codegen.targets import TARGETS
from beatforge_host_sim.analyser import Analyser
from beatforge_host_sim.errors import CrashError
from beatforge_host_sim.profiling import profile
from beatforge_host_sim.tracing import sanitised_trace, trace
from beatforge_host_sim.verification import verify
from beatforge_trainer.reference.errors import InputError, MissingToolError


@pytest.fixture
def bare_machine(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))


@pytest.mark.parametrize("target", TARGETS, indirect=True)
def test_every_target_is_exact_across_the_counters_wrap(toy, reference, counts, target):
    start = 2**32 - 1000
    result = verify(toy, counts, reference(counts, start), target, first_sample=start)
    assert (result.target, result.difference) == (target, None)


@pytest.mark.parametrize("target", ["avr"], indirect=True)
def test_avr_catches_what_needs_a_wide_int(edited, reference, counts, target):
    library = edited("return value * weight", "return (int)value * weight")
    assert verify(library, counts, reference(counts)).exact
    assert verify(library, counts, reference(counts), target).difference.stage == "judge"


@pytest.mark.parametrize(
    ("target", "instruction"),
    [("cortex-m4", "smlad r0, r0, r0, r0"), ("cortex-m55", "vadd.i16 q0, q0, q0")],
    indirect=["target"],
)
def test_fast_paths_can_run(edited, reference, counts, target, instruction):
    library = edited("    return value", f'    __asm__ volatile("{instruction}" ::: "r0");\n    return value')
    assert verify(library, counts[:99], reference(counts[:99]), target).exact


@pytest.mark.parametrize("target", ["cortex-m0", "cortex-m3", "rv32imc", "avr", "hexagon"], indirect=True)
def test_a_crash_is_reported(edited, counts, target):
    library = edited("    return value", "    void (*volatile nowhere)(void) = 0;\n    nowhere();\n    return value")
    for place in (target, None):
        with pytest.raises(CrashError):
            trace(library, counts, target=place, stages=False)


def test_cortex_m0_faults_on_an_unaligned_load(edited, counts):
    library = edited(
        "    return value",
        "static int words[2]; volatile int at = 1; value += *(volatile int *)((char *)words + at); return value",
    )
    assert len(trace(library, counts, target="cortex-m4", stages=False).events)
    with pytest.raises(CrashError, match="faulted"):
        trace(library, counts, target="cortex-m0", stages=False)


@pytest.mark.parametrize("place", [None, "cortex-m4"])
def test_a_hang_is_reported(edited, counts, monkeypatch, place):
    for module in ("process", "unicorn_core"):
        monkeypatch.setattr(f"beatforge_host_sim.emulators.{module}.patience", lambda request: 0.1)
    library = edited("    return value", "    for (volatile int ever = 1; ever;) {}\n    return value")
    with pytest.raises(CrashError, match="did not finish"):
        trace(library, counts, target=place, stages=False)


@pytest.mark.parametrize("place", [None, "cortex-m0", "cortex-m4"])
def test_zig_stands_in_for_a_missing_compiler(toy, reference, counts, bare_machine, place):
    result = verify(toy, counts, reference(counts), place)
    assert result.exact
    assert result.compiler.startswith("zig 0.")


def test_analysing_and_profiling_need_no_compiler(edited, reference, counts, bare_machine):
    library = edited("hooks for a test", "a source that no other test has loaded")
    analyser = Analyser(library)
    assert np.concatenate([analyser.process(counts), analyser.flush()]).tolist() == reference(counts).events.tolist()
    result = profile(library, [counts], "cortex-m0")
    assert result.compiler.startswith("zig")
    assert max(result.stages, key=lambda stage: stage.per_second).name == "judge"


@pytest.mark.parametrize(
    ("name", "package"), [("avr", "gcc-avr"), ("hexagon", "qemu-user"), ("cortex-m7", "qemu-system-arm")]
)
def test_a_missing_tool_names_its_package(toy, bare_machine, name, package):
    with pytest.raises(MissingToolError, match=f"apt install {package}"):
        trace(toy, [], target=name)


def test_sanitisers_need_a_system_compiler(toy, bare_machine):
    with pytest.raises(MissingToolError, match="apt install gcc"):
        sanitised_trace(toy, [])


def test_an_unknown_target_lists_the_known(toy):
    with pytest.raises(InputError, match="cortex-m4"):
        trace(toy, [], target="m4")
