"""Fixtures for every test: real data, outside tools, and settings that make a run repeatable."""

import os
import shutil
import tempfile
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "quick",
    max_examples=25,
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("quick")


def pytest_configure(config):
    """Gives the run one empty cache. Parallel workers inherit it from the process that starts them."""
    if not hasattr(config, "workerinput"):
        cache = tempfile.mkdtemp(prefix="beatforge-cache-")
        os.environ["BEATFORGE_CACHE"] = cache
        config.add_cleanup(lambda: shutil.rmtree(cache, ignore_errors=True))


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    return _forbid_skip((yield))


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    return _forbid_skip((yield))


def _forbid_skip(report):
    if report.skipped and not hasattr(report, "wasxfail") and os.environ.get("BEATFORGE_NO_SKIPS") == "1":
        report.outcome = "failed"
        report.longrepr = f"BEATFORGE_NO_SKIPS=1 forbids this. {report.longrepr[2]}"
    return report


@pytest.fixture(scope="session")
def data_root():
    """The folder that holds the PhysioNet databases."""
    if not os.environ.get("BEATFORGE_DATA"):
        pytest.skip("needs PhysioNet data: set BEATFORGE_DATA to the folder that holds mitdb/")
    return Path(os.environ["BEATFORGE_DATA"])


@pytest.fixture(scope="session")
def referee(data_root):
    """Disturbed annotation files, and what PhysioNet's bxb counts for each."""
    folder = data_root.parent / "referee"
    if not folder.is_dir():
        pytest.skip(f"needs bxb's counts in {folder}")
    return folder


@pytest.fixture(scope="session")
def require_tool():
    """`require_tool("qemu-system-arm", "QEMU")` gives the program's path, or skips and names what to install."""

    def require(program, package=None):
        return shutil.which(program) or pytest.skip(f"needs {program}: install {package or program}")

    return require
