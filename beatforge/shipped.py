"""Finds the models and recipes that come with beatforge, or the user's own."""

import json
import tomllib
from collections.abc import Callable
from os import PathLike, fspath
from pathlib import Path

from beatforge_trainer.reference.errors import InputError

StrPath = str | PathLike[str]

_LONGEST_TEXT = 64 * 2**20


def find_model(spec: StrPath) -> Path:
    return _find(spec, "model", ".json")


def find_recipe(spec: StrPath) -> Path:
    return _find(spec, "recipe", ".toml")


def is_hrv_model(spec: StrPath) -> bool:
    return _is_hrv(find_model(spec), json.loads)


def is_hrv_recipe(spec: StrPath) -> bool:
    return _is_hrv(find_recipe(spec), tomllib.loads)


def _is_hrv(file: Path, parse: Callable[[str], object]) -> bool:
    """What is wrong with a file is left for its reader to say."""
    try:
        with file.open(encoding="utf-8-sig") as opened:
            content = parse(opened.read(_LONGEST_TEXT))
    except (OSError, ValueError, RecursionError):
        return False
    return isinstance(content, dict) and content.get("kind") == "hrv"


def shipped_models() -> dict[str, Path]:
    return _shipped("model", ".json")


def _shipped(kind: str, suffix: str) -> dict[str, Path]:
    return {file.stem: file for file in sorted(Path(__file__).with_name(f"{kind}s").glob(f"*{suffix}"))}


def _find(spec: StrPath, kind: str, suffix: str) -> Path:
    """A shipped name comes first, so that it means the same in every folder."""
    shipped = _shipped(kind, suffix)
    if isinstance(spec, str) and spec in shipped:
        return shipped[spec]
    if Path(spec).is_file():
        return Path(spec)
    raise InputError(f"there is no {kind} {fspath(spec)!r}: give a {suffix} file, or one of {', '.join(shipped)}")
