import pytest

import beatforge


@pytest.fixture(scope="session")
def library():
    return beatforge.load("default").library(360, 200)


@pytest.fixture
def source(library, tmp_path):
    """The library's `.c` file, beside its header."""
    (tmp_path / "ecg.h").write_text(library.header)
    (tmp_path / "ecg.c").write_text(library.source)
    return tmp_path / "ecg.c"
