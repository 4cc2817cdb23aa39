import json
import os
import subprocess
import sys

import pytest

PACKAGES = ("beatforge", "beatforge_codegen", "beatforge_host_sim", "beatforge_trainer")


def python(*arguments, **options):
    result = subprocess.run([sys.executable, *arguments], capture_output=True, text=True, **options)
    assert result.returncode == 0, result.stderr
    return result.stdout


def test_the_wheel_runs_the_main_job_with_no_checkout_data_or_compiler(pytestconfig, tmp_path):
    python("-m", "hatchling", "build", "--target", "wheel", "--directory", tmp_path, cwd=pytestconfig.rootpath)
    (wheel,) = tmp_path.glob("*.whl")
    site = tmp_path / "site"
    python("-m", "pip", "install", "--no-index", "--no-deps", "--target", site, wheel)

    environment = {name: value for name, value in os.environ.items() if not name.startswith("BEATFORGE_")}
    environment |= {"PATH": "", "PYTHONPATH": str(site), "BEATFORGE_CACHE": str(tmp_path / "cache")}
    outside = {"cwd": tmp_path, "env": environment}
    for package in PACKAGES:
        assert python("-c", f"import {package}; print({package}.__file__)", **outside).startswith(str(site))
    built = json.loads(python(site / "bin" / "beatforge", "build", "--json", **outside))
    assert built["exact"]
    assert built["verify"]["compiler"].startswith("zig")
    assert built["evaluate"]["gross"]["qrs"]["f1"] > 99
    assert (tmp_path / "build" / "src" / "ecg.c").is_file()
    assert (site / "beatforge" / "recipes" / "default.toml").is_file()


@pytest.mark.parametrize(
    ("command", "unwanted"),
    [
        ("--help", {"numpy", "pydantic", "jinja2", "rich"}),
        ("export default --fs 250 --gain 200 -o out", {"sklearn", "scipy", "pandas", "wfdb", "joblib", "elftools"}),
    ],
)
def test_a_command_loads_only_what_it_needs(tmp_path, command, unwanted):
    script = "import sys; from beatforge.cli import main; assert main(sys.argv[1:]) == 0; print(*sys.modules)"
    loaded = set(python("-c", script, *command.split(), cwd=tmp_path).splitlines()[-1].split())
    assert "typer" in loaded
    assert not loaded & unwanted
