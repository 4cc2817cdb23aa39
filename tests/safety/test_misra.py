"""cppcheck finds no defect, and no departure from MISRA C:2012 that docs/safety.md does not list."""

import re
import subprocess
from pathlib import Path

DOCUMENT = Path(__file__).parents[2] / "docs/safety.md"
PORTABLE = ["--std=c99", "--platform=unix32", "-DECG_PORTABLE", "-U__GNUC__", "--quiet", "--template={id}"]


def findings(cppcheck, source, *options):
    result = subprocess.run([cppcheck, *PORTABLE, *options, source], capture_output=True, text=True, check=True)
    return set((result.stdout + result.stderr).split())


def test_no_defect(require_tool, source):
    assert findings(require_tool("cppcheck"), source, "--enable=warning,portability") == set()


def test_the_deviations_are_those_listed(require_tool, source):
    found = findings(require_tool("cppcheck"), source, "--addon=misra", "--enable=style")
    rules = {name.removeprefix("misra-c2012-") for name in found if name.startswith("misra")}
    assert rules == set(re.findall(r"(?m)^\| (\d+\.\d+) \|", DOCUMENT.read_text()))
