"""Writes outputs whole or not at all, and never over the user's own work.

What we write is known again by its hash, which also shows an edit. A folder keeps its hashes in a ledger. Those of lone
files go to the user's cache, so that nothing is left beside them. Call `check_*` before long work; `write_*` checks
again.
"""

import contextlib
import hashlib
import json
import os
import secrets
import tempfile
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path

from beatforge_host_sim.cache import cache_folder
from beatforge_trainer.reference.errors import InputError

LEDGER = ".beatforge.sha256"
"""In the format of `sha256sum`."""


def json_text(document: object) -> str:
    return json.dumps(document, indent=2, allow_nan=False) + "\n"


def check_file(path: Path) -> None:
    """Only a file that is as we left it may be replaced, whether we wrote it alone or with its folder."""
    _check(path, lambda file: _receipt(file).exists() or (file.name, _file_sha256(file)) in _read_ledger(file.parent))


def write_file(path: Path, content: str | bytes | Iterable[str]) -> None:
    """Long text may come in pieces, so that it is never all in memory."""
    check_file(path)
    _commit([(path, _as_bytes(content) if isinstance(content, str | bytes) else map(_as_bytes, content))])
    with contextlib.suppress(OSError):  # without its receipt the file is only kept from being replaced
        receipt = _receipt(path)
        receipt.parent.mkdir(parents=True, exist_ok=True)
        receipt.touch()


def check_folder(folder: Path, names: Iterable[str]) -> None:
    """`names` are the paths, inside the folder, that will be written."""
    ledger = _read_ledger(folder)
    for name in names:
        _check_entry(folder, name, ledger)


def write_folder(folder: Path, files: Mapping[str, str | bytes]) -> list[Path]:
    """Writes each file by its path inside the folder. Whatever else is there stays."""
    contents = {name: _as_bytes(content) for name, content in files.items()}
    old = _read_ledger(folder)
    new = {(name, _sha256(content)) for name, content in contents.items()}
    for name in contents:
        _check_entry(folder, name, old | new)
    others = {(name, digest) for name, digest in old if name not in contents}
    # The first ledger vouches for both versions, so a run that is killed between two renames can be repeated.
    _commit(
        [
            (folder / LEDGER, _ledger_bytes(old | new)),
            *((folder / name, content) for name, content in contents.items()),
            (folder / LEDGER, _ledger_bytes(others | new)),
        ]
    )
    return [folder / name for name in contents]


def _check_entry(folder: Path, name: str, ledger: set[tuple[str, str]]) -> None:
    _check(folder / name, lambda file: (name, _file_sha256(file)) in ledger)


def _check(path: Path, is_ours: Callable[[Path], bool]) -> None:
    with _writing(path):
        if path.is_dir():
            raise InputError(f"{path} is a folder: give the name of a file")
        if os.path.lexists(path) and not (path.is_file() and is_ours(path)):
            raise InputError(
                f"{path} was edited, or was not written by beatforge: move or delete it, or choose another output"
            )
        home = next(parent for parent in path.resolve().parents if parent.exists())
        if not home.is_dir():
            raise InputError(f"{home} is a file, not a folder: choose another output")
        tempfile.TemporaryFile(dir=home).close()


def _commit(files: Sequence[tuple[Path, bytes | Iterable[bytes]]]) -> None:
    """Gets every file onto the disk under a temporary name before it renames any."""
    renames = []
    with contextlib.ExitStack() as undo:
        for path, content in files:
            with _writing(path):
                final = path.resolve()  # a link stays a link
                for parent in reversed(final.parents):
                    if not parent.exists():
                        parent.mkdir(exist_ok=True)
                        undo.callback(_remove_if_empty, parent)
                draft = final.with_name(f".beatforge-{secrets.token_hex(8)}.tmp")
                undo.callback(draft.unlink, missing_ok=True)
                with draft.open("xb") as file:
                    file.writelines([content] if isinstance(content, bytes) else content)
                    file.flush()
                    os.fsync(file.fileno())
            renames.append((draft, final))
        for draft, final in renames:
            with _writing(final):
                draft.replace(final)


def _remove_if_empty(folder: Path) -> None:
    with contextlib.suppress(OSError):
        folder.rmdir()


@contextlib.contextmanager
def _writing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"cannot write {path} ({error.strerror}): mend that, or choose another output") from error


def _read_ledger(folder: Path) -> set[tuple[str, str]]:
    """Pairs of a name and a hash."""
    file = folder / LEDGER
    lines = file.read_text(encoding="utf-8", errors="replace").splitlines() if file.is_file() else []
    return {(name, digest) for digest, _, name in (line.partition("  ") for line in lines) if name}


def _ledger_bytes(ledger: set[tuple[str, str]]) -> bytes:
    return "".join(f"{digest}  {name}\n" for name, digest in sorted(ledger)).encode()


def _as_bytes(content: str | bytes) -> bytes:
    return content.encode() if isinstance(content, str) else content


def _receipt(file: Path) -> Path:
    """An empty file that says that we wrote this very content."""
    return cache_folder().with_name("written") / _file_sha256(file)


def _file_sha256(file: Path) -> str:
    with file.open("rb") as opened:
        return hashlib.file_digest(opened, "sha256").hexdigest()


def _sha256(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
