"""Runs PlatformIO on a core of the project's own, which needs nothing from PlatformIO's registry."""

import json
import os
import subprocess
import sys
from importlib import metadata
from pathlib import Path

from beatforge_trainer.reference.errors import MissingToolError

from .errors import CompileError


def run_pio(project: Path, *arguments: str) -> str:
    """What `pio` printed. Name only an environment of the project's own platform: any other would be downloaded."""
    # The user's own settings could point at other packages, or move the build.
    environment = {name: value for name, value in os.environ.items() if not name.startswith("PLATFORMIO_")}
    environment |= {
        "PLATFORMIO_CORE_DIR": str(prepare_core(project)),
        "PLATFORMIO_SETTING_ENABLE_TELEMETRY": "no",
        "PLATFORMIO_DISABLE_UPGRADE_CHECK": "true",
    }
    result = subprocess.run(
        [sys.executable, "-m", "platformio", *arguments],
        cwd=project,
        env=environment,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        errors="replace",
    )
    if result.returncode:
        complaint = (result.stderr if arguments[0] == "run" else result.stdout + result.stderr).strip()
        raise CompileError(f"`pio {' '.join(arguments)}` failed in {project}:\n{complaint}")
    return result.stdout


def prepare_core(project: Path) -> Path:
    """A core whose only package is the SCons that is installed with beatforge."""
    major, minor, patch = map(int, _version("scons").split(".")[:3])
    package = {"name": "tool-scons", "version": f"{major}.{major}{minor:02}{patch:02}.0"}  # as PlatformIO numbers it
    spec = {"owner": "platformio", "id": None, "name": package["name"], "requirements": None, "uri": None}
    files = {
        "scons.py": "import SCons.Script\n\nSCons.Script.main()\n",
        "package.json": json.dumps(package),
        ".piopm": json.dumps({"type": "tool", **package, "spec": spec}),
    }
    core = project.absolute() / ".pio" / f"core-{_version('platformio')}"
    folder = core / "packages" / package["name"]
    folder.mkdir(parents=True, exist_ok=True)
    for name, text in files.items():
        (folder / name).write_text(text, encoding="utf-8")
    for link in core.glob("platforms/*.pio-link"):  # in a project that was copied, it leads to the original
        link.unlink()
    return core


def _version(distribution: str) -> str:
    try:
        return metadata.version(distribution)
    except metadata.PackageNotFoundError:
        raise MissingToolError(f"{distribution} is missing: install beatforge again, with its dependencies") from None
