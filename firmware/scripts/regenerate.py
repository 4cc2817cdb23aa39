"""Runs before each build, and generates lib/ again if it was made from another model file or for another ADC.

Only then does a build need beatforge, so the project also builds where there is only PlatformIO.
"""

import hashlib
import importlib.util
import json
import shutil
import subprocess
import sys
from pathlib import Path

from SCons.Script import DefaultEnvironment

GENERATED = ("ecg/src/ecg.c", "ecg/src/ecg.h", "known_answer/known_answer.h")

env = DefaultEnvironment()
project = Path(env["PROJECT_DIR"])


def find_beatforge() -> list[str]:
    """An IDE's PlatformIO has a Python of its own, which seldom holds beatforge."""
    if importlib.util.find_spec("beatforge"):
        return [sys.executable, "-m", "beatforge"]
    if program := shutil.which("beatforge"):
        return [program]
    sys.exit("Error: the model or the ADC has changed, so lib/ must be generated: install beatforge and put it on PATH")


def last_made_from() -> object:
    try:
        return json.loads((project / "lib" / "known_answer" / "made_from.json").read_bytes())
    except (OSError, ValueError):
        return None


def number(option: str) -> float:
    try:
        return float(env.GetProjectOption(option, ""))
    except ValueError:
        sys.exit(f"Error: {option} in platformio.ini must be a number")


def regenerate() -> None:
    model = project / env.GetProjectOption("custom_model")
    if not model.is_file():
        sys.exit(f"Error: there is no model file {model}: restore it, or set custom_model in platformio.ini")
    adc = {name: number(f"custom_{name}") for name in ("fs", "gain", "adc_bits")}
    wanted = {"model_file_sha256": hashlib.sha256(model.read_bytes()).hexdigest(), **adc}
    if last_made_from() == wanted and all((project / "lib" / name).is_file() for name in GENERATED):
        return
    options = [f"--{name.replace('_', '-')}={value:.17g}" for name, value in adc.items()]
    command = [*find_beatforge(), "firmware", str(model), "--library-only", *options, "-o", str(project)]
    if subprocess.run(command).returncode:
        env.Exit(1)


if not env.IsCleanTarget():
    regenerate()
