import pytest

SMALL = """
data = ["synthetic:101", "synthetic:102"]
augment = { disturbed = 0, invented = 0 }
gate = { model = "default" }
"""


@pytest.fixture(autouse=True)
def one_core(monkeypatch):
    """Starting workers takes longer than these jobs do."""
    monkeypatch.setenv("LOKY_MAX_CPU_COUNT", "1")


@pytest.fixture
def recipe(tmp_path):
    """Writes a recipe that trains in a second or two. Each keyword is a line under `[beats]`."""

    def write(name="small", head=SMALL, **beats):
        lines = [f"{key} = {value}" for key, value in ({"classifier": '{ family = "lda" }'} | beats).items()]
        (path := tmp_path / f"{name}.toml").write_text("\n".join([head, "[beats]", *lines]))
        return path

    write.head = SMALL
    return write
