"""Made-up hearts, and a small screen that is trained on them."""

import numpy as np
import pytest

import beatforge
from beatforge.cli import main

RECIPE = """kind = "hrv"  # a comment that selection keeps
features = ["mean_nn", "rmssd", "pip", "hf", "sdnn", "lf", "pnn20", "sd1", "dfa_alpha1"]
memory = 4
classifier = { family = "forest", trees = 5, depth = 3 }
contrast = ["CALM", "LIVELY"]
[windows]
seconds = 60
grid_hz = 128
use_labels = false
[classes]
CALM = { data = ["calm"] }
LIVELY = { data = ["lively"] }
"""


def intervals_ms(count, seed=0, swing=30.0, noise=10.0):
    """Sinus rhythm at 75 a minute, with breathing at 0.25 Hz."""
    breathing = swing * np.sin(2 * np.pi * 0.25 * 0.8 * np.arange(count))
    return np.rint(800 + breathing + noise * np.random.default_rng(seed).standard_normal(count)).astype(int)


@pytest.fixture(scope="session")
def heart():
    return intervals_ms


@pytest.fixture(scope="session")
def recipe(tmp_path_factory):
    folder = tmp_path_factory.mktemp("study")
    for number, (name, swing) in enumerate([("calm", 5), ("lively", 50)]):
        (folder / name).mkdir()
        for patient in range(6):
            rows = intervals_ms(400, 10 * number + patient, swing)
            np.savetxt(folder / name / f"{patient}.txt", rows, "%d", header="rr_ms", comments="")
    (folder / "moods.toml").write_text(RECIPE)
    return folder / "moods.toml"


@pytest.fixture(scope="session")
def screen(recipe):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("LOKY_MAX_CPU_COUNT", "1")
        return beatforge.train(recipe)


@pytest.fixture(autouse=True)
def one_core(monkeypatch):
    """Starting workers would take longer than these jobs."""
    monkeypatch.setenv("LOKY_MAX_CPU_COUNT", "1")


@pytest.fixture
def command(capsys):
    def run(*arguments):
        status = main(list(map(str, arguments)))
        return (status, *capsys.readouterr())

    return run
