"""The Jinja2 environment of the pages. It escapes every value, so names from files stay text."""

from functools import cache
from pathlib import Path
from zlib import crc32

from jinja2 import Environment, PackageLoader, StrictUndefined

from beatforge_trainer.reference.errors import InputError

from .. import outputs, wording

_COLOURS = {
    "N": "#5b6675",
    "S": "#1665c1",
    "V": "#c62839",
    "F": "#8a3fb0",
    "Q": "#946300",
    "UNREADABLE": "#7c8592",
    "AF": "#0b8276",
    "VF": "#c62839",
}
_SPARE_COLOURS = ("#c2570c", "#8a3fb0", "#4d7c0f", "#1665c1", "#b0326f")


def check_page(path: Path) -> None:
    if path.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"a report is a web page: end the name {path} in .html")
    outputs.check_file(path)


def render(template: str, /, **context: object) -> str:
    # A file's name may hold bytes that are no UTF-8.
    return _environment().get_template(template).render(context).encode(errors="replace").decode()


def colour(label: str) -> str:
    """A label that is not listed here gets a colour too, and always the same."""
    return _COLOURS.get(label) or _SPARE_COLOURS[crc32(label.encode()) % len(_SPARE_COLOURS)]


@cache
def _environment() -> Environment:
    jinja = Environment(
        loader=PackageLoader("beatforge.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=lambda value: f"{value:.6g}" if isinstance(value, float) else value,
    )
    jinja.filters |= {
        "clock": wording.clock,
        "counted": wording.counted,
        "percent": wording.percent,
        "tenths": lambda value: "-" if value is None else f"{value:.1f}",
        "colour": colour,
        "figure": lambda value: "-" if value is None else f"{value:,.0f}",
        "exact": "{:.10g}".format,
    }
    return jinja
