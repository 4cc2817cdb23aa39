"""Keeps built files between runs.

A file is stored under the hash of its content, and a small index file leads from what it was built from to that name.
Both appear by an atomic rename and the hash is checked before each use. So no lock is needed, and a killed build or
a damaged file costs only another build.
"""

import hashlib
import os
import tempfile
from collections.abc import Callable
from pathlib import Path

from beatforge_trainer.reference.errors import InputError


def cache_folder() -> Path:
    """Where built files are kept. It may be deleted whenever nothing is running."""
    root = os.environ.get("BEATFORGE_CACHE")
    if not root:
        import platformdirs  # slow to import

        root = platformdirs.user_cache_dir("beatforge")
    return Path(root).absolute() / "compiled"


def cached(key: str, build: Callable[[Path], Path]) -> Path:
    """The file for `key`. If there is no sound one, `build` makes it in the scratch folder that it is given."""
    folder = cache_folder()
    index = folder / f"{_digest(key.encode())}.index"
    if found := _look_up(index):
        return found
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix="building-", dir=folder) as scratch:
            built = build(Path(scratch))
            stored = built.replace(folder / f"{_digest(built.read_bytes())}{built.suffix}")
            new_index = Path(scratch, index.name)
            new_index.write_text(stored.name)
            new_index.replace(index)
    except OSError as error:
        raise InputError(f"cannot build in {folder} ({error}): set BEATFORGE_CACHE to a writable folder") from error
    return stored


def _look_up(index: Path) -> Path | None:
    try:
        stored = index.with_name(index.read_text())
        return stored if _digest(stored.read_bytes()) == stored.stem else None
    except (OSError, ValueError):
        return None


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:32]
