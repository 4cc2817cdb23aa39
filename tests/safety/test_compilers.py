"""No compiler warns about the C, as C99 or as C++, and it needs no C library and no writable global."""

import subprocess
import sys

import pytest
from elftools.elf.constants import SH_FLAGS
from elftools.elf.elffile import ELFFile

import beatforge
from beatforge_codegen.targets import TARGETS

WARNINGS = ["-Wall", "-Wextra", "-Wconversion", "-Wshadow", "-pedantic", "-Werror"]
ZIG = (sys.executable, "-m", "ziglang", "cc", "-fno-sanitize=all", "-fno-stack-protector")
COMPILERS = {
    "gcc": ("gcc", "-fno-stack-protector"),
    "gcc-portable": ("gcc", "-fno-stack-protector", "-DECG_PORTABLE"),
    "clang": (*ZIG, "-target", "x86_64-freestanding"),
    "clang-aarch64": (*ZIG, "-target", "aarch64-freestanding"),
    "clang-msp430": (*ZIG, "-target", "msp430-freestanding", "-g0"),
    **{f"gcc-{name}": (chip.gcc.program, *chip.gcc_flags) for name, chip in TARGETS.items() if chip.gcc},
    **{f"clang-{name}": (*ZIG, *chip.zig_flags) for name, chip in TARGETS.items() if chip.zig_flags},
}
# Warnings and calls of memset differ between optimisation levels, so each language takes one.
LANGUAGES = {"c99": ("-std=c99", "-O2"), "c++11": ("-xc++", "-std=c++11", "-Os", "-fno-exceptions")}


def compile_cleanly(command, source):
    output = source.with_suffix(".o")
    result = subprocess.run([*command, *WARNINGS, "-c", source, "-o", output], capture_output=True, text=True)
    assert (result.returncode, result.stderr) == (0, "")
    return output


@pytest.mark.parametrize("language", LANGUAGES)
@pytest.mark.parametrize("compiler", COMPILERS)
def test_clean_and_self_contained(require_tool, source, compiler, language):
    program, *flags = COMPILERS[compiler]
    # This compiler comes without the C library whose <stdint.h> a hosted build would read.
    freestanding = ["-ffreestanding"] if "riscv" in program or "ziglang" in flags else []
    output = compile_cleanly([require_tool(program), *flags, *freestanding, *LANGUAGES[language]], source)

    with output.open("rb") as file:
        elf = ELFFile(file)
        symbols = elf.get_section_by_name(".symtab").iter_symbols()
        needed = [symbol.name for symbol in symbols if symbol.name and symbol["st_shndx"] == "SHN_UNDEF"]
        writable = [
            part.name for part in elf.iter_sections() if part["sh_flags"] & SH_FLAGS.SHF_WRITE and part.data_size
        ]
    assert [name for name in needed if "mem" in name or not name.startswith("__")] == []
    assert writable == []


@pytest.mark.parametrize("compiler", ["gcc", "gcc-avr", "gcc-cortex-m4", "clang-cortex-m4"])
@pytest.mark.parametrize(("fs", "gain", "adc_bits"), [(100, 1, 16), (250, 40_000, 24), (1999.5, 10**7, 16)])
def test_clean_for_other_adcs(require_tool, tmp_path, compiler, fs, gain, adc_bits):
    beatforge.export("default", tmp_path / "out", fs, gain, adc_bits=adc_bits)
    program, *flags = COMPILERS[compiler]
    compile_cleanly([require_tool(program), *flags, "-std=c99", "-O1"], tmp_path / "out/src/ecg.c")
