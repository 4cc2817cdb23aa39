"""A recording's example strips as one picture."""

from pathlib import Path

from beatforge_trainer.data import Recording, RecordingStream
from beatforge_trainer.reference.errors import InputError

from .. import outputs
from ..events import Events
from ..shipped import StrPath
from .findings import Findings
from .pages import render
from .strips import cut_strips

PNG_WIDTH = 1560
"""In pixels: six to the millimetre, so that the grid falls on whole pixels."""


def check_plot(path: Path) -> None:
    if path.suffix.lower() not in (".png", ".svg"):
        raise InputError(f"the name {path} does not say which kind of picture to draw: end it in .png or .svg")
    outputs.check_file(path)


def write_plot(path: StrPath, recording: Recording | RecordingStream, events: Events) -> None:
    """Labelled strips on an ECG grid, as PNG or SVG."""
    check_plot(path := Path(path))
    svg = render("plot.svg", recording=recording, strips=cut_strips(recording, events, Findings(events).moments()))
    outputs.write_file(path, rasterise(svg) if path.suffix.lower() == ".png" else svg)


def rasterise(svg: str) -> bytes:
    """With a font of its own, since a server may have none."""
    import font_roboto
    import resvg_py

    fonts = [font_roboto.font_files[name] for name in ("Roboto", "RobotoBold")]
    return resvg_py.svg_to_bytes(svg, width=PNG_WIDTH, skip_system_fonts=True, font_files=fonts)
