import json
from typing import NamedTuple

import pytest

from beatforge.cli import main
from beatforge_trainer.data import synthesize


class Outcome(NamedTuple):
    status: int
    out: str
    err: str

    def json(self):
        assert self.status < 2, self.err
        return json.loads(self.out)


@pytest.fixture
def cli(capsys, tmp_path, monkeypatch):
    """Runs a command line in an empty folder. Strings are split at spaces, and paths are not."""
    monkeypatch.chdir(tmp_path)

    def run(*parts):
        status = main([word for part in parts for word in (part.split() if isinstance(part, str) else [str(part)])])
        return Outcome(status, *capsys.readouterr())

    return run


@pytest.fixture
def strip(tmp_path):
    """The counts of the WFDB record `strip`, which has no labels."""
    counts = synthesize(60, 250, seed=3)[0].counts
    counts.astype("<i2").tofile(tmp_path / "strip.dat")
    (tmp_path / "strip.hea").write_text(f"strip 1 250 {len(counts)}\nstrip.dat 16 1000/mV 16 0 0 0 0 [bold]II[/x]\n")
    return counts


@pytest.fixture
def tiny_recipe(pytestconfig):
    return pytestconfig.rootpath / "tests" / "recipes" / "tiny.toml"
