"""An export, as each build system takes it."""

import re
import subprocess

import pytest
from platformio.package.manifest.parser import ManifestParserFactory
from platformio.package.manifest.schema import ManifestSchema

import beatforge

BOTH = """
#include <cstdio>
#include "chest.h"
#include "wrist.h"
int main()
{
    chest_state chest;
    wrist_state wrist;
    chest_init(&chest);
    wrist_init(&wrist);
    std::printf("%s%s", chest_label_name(0), wrist_label_name(2));
}
"""
PROJECT = """
cmake_minimum_required(VERSION 3.13)
project(both C CXX)
add_subdirectory(chest)
add_subdirectory(wrist)
add_executable(both both.cpp)
target_link_libraries(both PRIVATE beatforge::chest beatforge::wrist)
"""


def call(*command, stdin=None):
    result = subprocess.run(command, input=stdin, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


@pytest.fixture
def cmake_build(require_tool, tmp_path):
    cmake = require_tool("cmake")
    require_tool("c++", "g++")
    require_tool("make")

    def build(folder):
        call(cmake, "-S", folder, "-B", tmp_path / "built")
        call(cmake, "--build", tmp_path / "built")
        return tmp_path / "built"

    return build


def test_cmake_builds_the_example_and_it_prints_what_run_gives(model, ecg, cmake_build, tmp_path):
    counts = ecg[0].counts
    built = cmake_build(model.export(tmp_path / "library", 250, 1000).folder)
    printed = call(built / "stdin_beats", stdin="\n".join(map(str, counts))).splitlines()
    assert len(printed) > 50
    assert printed == [f"{beat.sample} {beat.label}" for beat in model.run(counts, 250, gain=1000).beats]


def test_the_example_in_the_manual_prints_what_run_gives(model, ecg, require_tool, pytestconfig, tmp_path):
    manual = (pytestconfig.rootpath / "docs" / "c-api.md").read_text(encoding="utf-8")
    source, program = model.export(tmp_path, 250, 1000).folder / "src", tmp_path / "example"
    (source / "main.c").write_text(re.search(r"```c\n(.*?)```", manual, re.DOTALL)[1])
    call(require_tool("cc", "gcc"), "-std=c99", "-Wall", "-Wextra", "-Werror", *source.glob("*.c"), "-o", program)
    counts = ecg[0].counts
    printed = subprocess.check_output(program, input=counts.astype("int16").tobytes()).decode().splitlines()
    assert len(printed) > 50
    assert printed == [f"{beat.sample} {beat.label}" for beat in model.run(counts, 250, gain=1000).beats]


def test_two_prefixes_link_into_one_cpp_program(cmake_build, tmp_path):
    beatforge.export("default", tmp_path / "chest", 250, 200, prefix="chest")
    beatforge.export("svm", tmp_path / "wrist", 512, 5000, prefix="wrist", adc_bits=24)
    (tmp_path / "both.cpp").write_text(BOTH)
    (tmp_path / "CMakeLists.txt").write_text(PROJECT)
    assert call(cmake_build(tmp_path) / "both") == "NV"


def test_the_arduino_builder_builds_the_example_for_an_uno(model, require_tool, tmp_path):
    builder = require_tool("arduino-builder", "arduino-builder and arduino-core-avr")
    folder = model.export(tmp_path / "libraries" / "ecg", 250, 200).folder
    (tmp_path / "built").mkdir()
    call(
        *(builder, "-fqbn", "arduino:avr:uno", "-libraries", folder.parent, "-build-path", tmp_path / "built"),
        *("-hardware", "/usr/share/arduino/hardware", "-hardware", "/usr/share/arduino-builder", "-tools", "/usr/bin"),
        *("-prefs", "compiler.cpp.extra_flags=-DDECIMAL_DIG=__DECIMAL_DIG__"),  # Debian's avr-gcc lacks it
        folder / "examples" / "arduino_beats" / "arduino_beats.ino",
    )
    assert (tmp_path / "built" / "arduino_beats.ino.hex").stat().st_size > 10_000


def test_platformio_accepts_the_manifest(model, tmp_path):
    model.export(tmp_path, 250, 200, prefix="heart")
    manifest = ManifestSchema().load_manifest(ManifestParserFactory.new_from_dir(str(tmp_path)).as_dict())
    assert (manifest["name"], manifest["headers"]) == ("beatforge_heart", ["heart.h"])
    assert len(manifest["examples"]) == 2
