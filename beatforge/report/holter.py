"""The Holter-style page of one recording."""

from pathlib import Path
from typing import TYPE_CHECKING

from beatforge_trainer.data import RecordingStream
from beatforge_trainer.reference.events import LABEL_MEANINGS

from .. import outputs
from ..events import Events
from ..shipped import StrPath
from . import timeline
from .findings import RATE_BEATS, Findings
from .pages import render
from .strips import cut_strips

if TYPE_CHECKING:
    from ..model import Model


def write_holter_page(path: StrPath, model: "Model", recording: RecordingStream, events: Events) -> None:
    """The heart-rate trend, counts and example strips of the events that `model.analyse(recording)` gave."""
    findings = Findings(events)
    page = render(
        "holter.html",
        model=model,
        recording=recording,
        summary=events.summary(),
        findings=findings,
        timeline=timeline.lay_out(findings),
        plot_size=(timeline.WIDTH, timeline.RATE_HEIGHT),
        strips=cut_strips(recording, events, findings.moments()),
        meanings=LABEL_MEANINGS,
        rate_beats=RATE_BEATS,
    )
    outputs.write_file(Path(path), page)
