"""The failures that a user can mend. Each message names the cause and the cure."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pydantic import ValidationError

_WORDING = {
    "extra_forbidden": "there is no such key",
    "missing": "this key is missing",
    "union_tag_not_found": "its `family` or `group` key is missing or misspelt",
}


class BeatforgeError(Exception):
    """The command line prints these without a traceback, and exits with status 2."""


class InputError(BeatforgeError, ValueError):
    """A file, option or array that cannot be used."""


class MissingToolError(BeatforgeError):
    """A program that the job needs is not installed."""


def explain(error: "ValidationError") -> str:
    """The first few faults that pydantic found, each with its key."""
    faults = [
        f"{'.'.join(map(str, fault['loc']))}: {_WORDING.get(fault['type'], fault['msg'])}".removeprefix(": ")
        for fault in error.errors()[:3]
    ]
    return "; ".join(faults).replace("Value error, ", "")
