"""The Jinja2 environment of the C templates.

Templates spell public names `{{ p }}_process` and `{{ P }}_EVENT_QRS`. Static names and macros of the source file
need no prefix. A line that holds only a block tag leaves nothing behind.
"""

from collections.abc import Iterable
from functools import cache

from jinja2 import Environment, PackageLoader, StrictUndefined

LINE_LENGTH = 120
INDENT = "    "


def render(template: str, prefix: str, /, **context: object) -> str:
    """Renders a file of `templates/`, with the prefix as `p` in lower case and as `P` in upper case."""
    return environment().get_template(template).render(context, p=prefix.lower(), P=prefix.upper())


@cache
def environment() -> Environment:
    """A name that a template uses and is not given is an error."""
    jinja = Environment(
        loader=PackageLoader("beatforge_codegen"),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    jinja.filters["initialisers"] = initialisers
    return jinja


def initialisers(values: Iterable[object]) -> str:
    """The inside of a C table: indented lines, each with as many of the values as fit."""
    lines = [""]
    for value in values:
        if lines[-1] and len(f"{INDENT}{lines[-1]}{value},") > LINE_LENGTH:
            lines.append("")
        lines[-1] += f"{value}, "
    return "\n".join(INDENT + line.rstrip() for line in lines)
