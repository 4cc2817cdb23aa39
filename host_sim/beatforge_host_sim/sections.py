"""The sections of a library's source, each of which starts with `/* ==== NAME: a few words ==== */`."""

import re

_BANNER = re.compile(r"/\* ==== ([^:]+):.* ==== \*/")


def sections_by_line(source: str) -> list[str]:
    """The section of each line, indexed by line number. What comes before the first banner counts as `platform`."""
    names = ["platform"]
    for line in source.split("\n"):
        banner = _BANNER.match(line)
        names.append(banner[1] if banner else names[-1])
    return names


def is_helper(section: str) -> bool:
    """Whether the section's cost belongs to the stage that calls it."""
    return section in ("platform", "arithmetic") or "kernel" in section
