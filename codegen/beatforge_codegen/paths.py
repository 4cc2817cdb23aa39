"""Takes the fast paths of other chips out of a source file, so that a reviewer has less to read."""

import re
from collections.abc import Collection
from dataclasses import dataclass

PATH_MACROS = {
    "arm-dsp": ("USE_ARM_DSP",),
    "helium": ("USE_HELIUM",),
    "thumb1": ("USE_THUMB1", "WEIGHTS8_EXCESS"),
    "sse2": ("USE_SSE2",),
    "avr": ("__AVR_HAVE_LPMX__",),
}

_DIRECTIVE = re.compile(r"#(if|elif|else|endif)\w* ?(.*)")


@dataclass
class _Conditional:
    opened: bool = False
    """Whether one of its directives has been kept."""
    in_dead_branch: bool = False


def keep_paths(source: str, paths: Collection[str]) -> str:
    """The source as if the macros of all other paths were never defined. The portable path always stays."""
    gone = "|".join(macro for path, macros in PATH_MACROS.items() if path not in paths for macro in macros)
    never = re.compile(rf"defined\(({gone})\)(( \|\| defined\(({gone})\))*| && [^|]*)")
    lines: list[str] = []
    nest: list[_Conditional] = []
    for line in source.splitlines(keepends=True):
        if directive := _DIRECTIVE.match(line):
            word, condition = directive.groups()
            if word == "if":
                nest.append(_Conditional())
            block = nest.pop() if word == "endif" else nest[-1]
            block.in_dead_branch = bool(never.fullmatch(condition))
            if not block.opened:
                if word in ("else", "endif"):
                    continue
                line = line.replace("#elif", "#if")
                block.opened = not block.in_dead_branch
        if not any(block.in_dead_branch for block in nest) and not re.match(rf"#define ({gone})\b", line):
            lines.append(line)
    return "".join(lines)
