import errno
import os
from pathlib import Path

import pytest

from beatforge import InputError, outputs

FILES = {"src/a.c": "one", "b.txt": "two"}
CHANGED = {"src/a.c": "three", "b.txt": "four"}


def contents(folder):
    return {path.relative_to(folder).as_posix(): path.read_text() for path in folder.rglob("*") if path.is_file()}


def fail_on_call(monkeypatch, owner, name, number, error):
    real, calls = getattr(owner, name), []

    def failing(*arguments):
        calls.append(arguments)
        if len(calls) == number:
            raise error
        return real(*arguments)

    monkeypatch.setattr(owner, name, failing)


def test_a_file_replaces_only_one_of_ours(tmp_path):
    path = tmp_path / "new" / "file"
    outputs.write_file(path, "ours 1")
    outputs.write_file(path, "ours 2")
    assert contents(tmp_path) == {"new/file": "ours 2"}
    path.write_text("theirs")
    with pytest.raises(InputError, match="not written by beatforge"):
        outputs.write_file(path, "ours 3")
    assert path.read_text() == "theirs"


def test_a_file_replaces_one_that_came_with_its_folder_unless_it_was_edited(tmp_path):
    outputs.write_folder(tmp_path, {"kept": "as written", "edited": "as written"})
    (tmp_path / "edited").write_text("improved")
    outputs.write_file(tmp_path / "kept", "retrained")
    with pytest.raises(InputError, match="was edited"):
        outputs.write_file(tmp_path / "edited", "retrained")
    assert contents(tmp_path).items() >= {"kept": "retrained", "edited": "improved"}.items()


def test_a_link_is_written_through(tmp_path):
    outputs.write_file(tmp_path / "real", "ours 1")
    (tmp_path / "link").symlink_to("real")
    outputs.write_file(tmp_path / "link", "ours 2")
    assert (tmp_path / "link").is_symlink()
    assert (tmp_path / "real").read_text() == "ours 2"


@pytest.mark.parametrize(
    ("name", "complaint"),
    [(".", "is a folder"), ("file/below", "is a file, not a folder"), ("x" * 300, "cannot write")],
)
def test_a_path_that_cannot_be_written_is_refused_beforehand(tmp_path, name, complaint):
    (tmp_path / "file").touch()
    with pytest.raises(InputError, match=complaint):
        outputs.check_file(tmp_path / name)


def test_a_folder_is_rewritten_around_other_files(tmp_path):
    (tmp_path / "notes").write_text("mine")
    outputs.write_folder(tmp_path, FILES | {"c": "five"})
    outputs.write_folder(tmp_path, CHANGED)
    outputs.check_folder(tmp_path, ["c"])  # still known as ours
    assert contents(tmp_path).items() >= (CHANGED | {"notes": "mine", "c": "five"}).items()


def test_a_folder_does_not_depend_on_what_it_held_before(tmp_path):
    outputs.write_folder(tmp_path / "used", FILES)
    for name in ("used", "fresh"):
        outputs.write_folder(tmp_path / name, CHANGED)
    assert contents(tmp_path / "used") == contents(tmp_path / "fresh")


def test_one_edited_file_stops_the_whole_folder(tmp_path):
    outputs.write_folder(tmp_path, FILES)
    (tmp_path / "b.txt").write_text("two, improved")
    before = contents(tmp_path)
    with pytest.raises(InputError, match=r"b\.txt was edited"):
        outputs.write_folder(tmp_path, CHANGED)
    assert contents(tmp_path) == before


@pytest.mark.parametrize("existed", [False, True])
def test_a_full_disk_leaves_things_as_they_were(tmp_path, monkeypatch, existed):
    if existed:
        outputs.write_folder(tmp_path / "out", FILES)
    before = contents(tmp_path), sorted(tmp_path.rglob("*"))
    fail_on_call(monkeypatch, os, "fsync", 3, OSError(errno.ENOSPC, "No space left on device"))
    with pytest.raises(InputError, match="No space left"):
        outputs.write_folder(tmp_path / "out", CHANGED)
    assert (contents(tmp_path), sorted(tmp_path.rglob("*"))) == before


def test_a_write_that_stopped_between_renames_does_not_look_like_an_edit(tmp_path, monkeypatch):
    outputs.write_folder(tmp_path, FILES)
    fail_on_call(monkeypatch, Path, "replace", 3, KeyboardInterrupt())
    with pytest.raises(KeyboardInterrupt):
        outputs.write_folder(tmp_path, CHANGED)
    outputs.write_folder(tmp_path, dict.fromkeys(FILES, "last"))
    assert contents(tmp_path).items() >= dict.fromkeys(FILES, "last").items()
