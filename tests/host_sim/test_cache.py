import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from beatforge_host_sim.cache import cache_folder, cached
from beatforge_host_sim.compilers import host_compiler
from beatforge_host_sim.verification import verify
from beatforge_trainer.reference.errors import InputError


@pytest.fixture(autouse=True)
def empty_cache(monkeypatch, tmp_path):
    monkeypatch.setenv("BEATFORGE_CACHE", str(tmp_path))


class Builder:
    calls = 0

    def __call__(self, folder):
        self.calls += 1
        (folder / "out.so").write_bytes(b"whole")
        return folder / "out.so"


def test_a_hit_builds_nothing():
    build = Builder()
    assert cached("key", build) == cached("key", build)
    assert build.calls == 1


@pytest.mark.parametrize("pattern", ["*.so", "*.index"])
@pytest.mark.parametrize("damage", [b"", b"who", b"\xff\0/", None])
def test_damage_is_repaired(pattern, damage):
    build = Builder()
    cached("key", build)
    (victim,) = cache_folder().glob(pattern)
    victim.unlink() if damage is None else victim.write_bytes(damage)
    assert cached("key", build).read_bytes() == b"whole"
    assert build.calls == 2


def test_a_killed_build_leaves_nothing_that_is_used():
    dying = """
import os
from beatforge_host_sim.cache import cached
cached("key", lambda folder: ((folder / "out.so").write_bytes(b"wh"), os._exit(9)))
"""
    assert subprocess.run([sys.executable, "-c", dying]).returncode == 9
    assert cached("key", Builder()).read_bytes() == b"whole"


def test_parallel_builds_of_one_library(toy, reference, counts):
    expected = reference(counts[:99])
    with ThreadPoolExecutor(4) as pool:
        assert all(pool.map(lambda _: verify(toy, counts[:99], expected).exact, range(4)))
    assert not list(cache_folder().glob("building-*"))


def test_headers_and_flags_are_part_of_the_key():
    def status(value, flag):
        files = {"main.c": '#include "a.h"\nint main(void) { return A + B; }\n', "a.h": f"#define A {value}\n"}
        return subprocess.run([host_compiler().build(files, [f"-DB={flag}"], "")]).returncode

    assert [status(1, 10), status(2, 10), status(1, 20)] == [11, 12, 21]


def test_an_unusable_folder_names_the_cure(tmp_path):
    (tmp_path / "compiled").write_text("a file")
    with pytest.raises(InputError, match="set BEATFORGE_CACHE"):
        cached("key", Builder())


def test_the_analyser_imports_nothing_heavy():
    code = "import sys, beatforge_host_sim.analyser; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert not {"cffi", "elftools", "jinja2", "numba", "platformdirs", "scipy", "unicorn"} & set(loaded)
