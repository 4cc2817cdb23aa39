import json
from dataclasses import replace

import numpy as np
import pytest

from beatforge_host_sim.budget import check_budget
from beatforge_host_sim.profiling import profile
from beatforge_trainer.reference.errors import InputError

SECOND = np.zeros(360, np.int32)
PROFILED = pytest.mark.parametrize("target", ["cortex-m0", "cortex-m4", "rv32imc", "avr"], indirect=True)


def work(result):
    return {stage.name: stage.per_second for stage in result.stages}


def with_assembly(edited, text):
    """In `weigh`, a helper that `judge` calls once a sample."""
    return edited("    return value", f'    __asm__ volatile("{text}" ::: "cc");\n    return value')


@PROFILED
def test_added_instructions_are_charged_exactly_to_the_helpers_caller(edited, target):
    few, many = (profile(with_assembly(edited, r"nop\n" * n), [SECOND], target) for n in (1, 9))
    assert many.per_second - few.per_second == 8 * 360
    assert work(many) == {**work(few), "judge": work(few)["judge"] + 8 * 360}
    assert many.worst_call.cost - few.worst_call.cost == 8 * 36
    assert many.flash_bytes - few.flash_bytes == 16
    assert many.functions["weigh"] - few.functions["weigh"] == 8 * 360
    assert next(line.per_second for line in many.lines if "nop" in line.text) >= 9 * 360
    assert sum(work(many).values()) == sum(many.functions.values()) == many.per_second
    assert all(stage.flash_bytes >= 0 for stage in many.stages)


@pytest.mark.parametrize(
    ("target", "text", "cost"),
    [("cortex-m4", r"cmp r0, r0\n itt ne\n addne.w r0, r0, #1024\n addne r0, #1", 4), ("avr", r"push r0\n pop r0", 4)],
    indirect=["target"],
)
def test_failed_conditionals_and_slow_instructions_count(edited, target, text, cost):
    before, after = (profile(with_assembly(edited, code), [SECOND], target) for code in ("", text))
    assert after.per_second - before.per_second == cost * 360


@PROFILED
def test_memory_grows_by_what_is_added(edited, target):
    def measure(size):
        body = f"""    static volatile char kept[{size}];
    volatile char scratch[{size}];
    for (volatile int i = 1; i < 3; i++) scratch[{size} - i] = kept[i]; /* most of the frame is never written */
    return value"""
        library = edited("    return value", body)
        header = library.header.replace("    uint16_t steps;", f"    uint16_t steps;\n    char history[{size}];")
        return profile(replace(library, header=header), [SECOND], target)

    small, large = measure(96), measure(416)
    assert 96 < small.stack_bytes < 96 + 128
    assert small.static_bytes < 96 + 32
    assert large.stack_bytes - small.stack_bytes == pytest.approx(320, abs=16)  # spills vary
    assert large.ram_bytes - small.ram_bytes == 2 * 320 + large.stack_bytes - small.stack_bytes
    assert next(iter(large.state_fields)) == "history"


def test_the_worst_call_is_located(edited):
    library = edited(
        "    state->level = state->level",
        "    for (volatile int i = 0; i < sample; i++) {}\n    state->level = state->level",
    )
    spiked = SECOND.copy()
    spiked[205] = 1000
    result = profile(library, [SECOND, spiked, SECOND], "cortex-m4", block=10)
    assert (result.seconds, result.worst_call.recording, result.worst_call.sample) == (3, 1, 200)
    assert result.worst_call.cost > 3000


def test_a_budget_names_what_is_largest(edited):
    result = profile(edited("weights[8]", "weights[2000]"), [SECOND], "cortex-m4")
    assert json.loads(json.dumps(result.to_json()))["symbols"]["weights"] == 4000
    assert check_budget(result) == check_budget(result, result.flash_bytes, result.ram_bytes, result.per_second) == []
    flash, ram, instructions = check_budget(result, 4000, 0, 1000)
    assert "bytes of flash is over the limit of 4,000; the largest parts are judge (4," in str(flash)
    assert [next(iter(overrun.largest)) for overrun in (ram, instructions)] == ["stack", "judge"]


@pytest.mark.parametrize(
    ("recordings", "name", "block", "message"),
    [
        ([SECOND], "cortex-m7", 36, "profile one of"),
        ([], "cortex-m4", 36, "no samples"),
        ([SECOND], "cortex-m4", 0, "block"),
    ],
)
def test_impossible_profiles_are_refused(toy, recordings, name, block, message):
    with pytest.raises(InputError, match=message):
        profile(toy, recordings, name, block)
