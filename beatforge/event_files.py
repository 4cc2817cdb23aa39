"""Writes events to a file, in the format that its suffix names. A new format is one entry in `FORMATS`."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from beatforge_trainer.reference.errors import InputError

from . import outputs
from .events import Event, Events

CSV_HEADER = ",".join(Event._fields)


class Format(NamedTuple):
    render: Callable[[Events], str | bytes]
    opening: bytes
    """How every such file of ours starts."""

    def recognises(self, content: bytes) -> bool:
        return content.startswith(self.opening)


def csv_row(event: Event) -> str:
    """No cell holds a user's text, so none needs quotes or can be a formula."""
    return f"{event.sample},{event.time_s:.4f},{event.kind},{event.label},{event.rr_ms or ''}"


def events_json(events: Events) -> dict[str, Any]:
    rows = [event._asdict() | {"rr_ms": event.rr_ms or None} for event in events]
    return {"generator": "beatforge", "fs": events.fs, "summary": events.summary(), "events": rows}


FORMATS = {
    ".csv": Format(lambda events: "\n".join([CSV_HEADER, *map(csv_row, events), ""]), f"{CSV_HEADER}\n".encode()),
    ".json": Format(lambda events: outputs.json_text(events_json(events)), b'{\n  "generator": "beatforge",'),
}


def check_events_file(path: Path) -> None:
    outputs.check_file(path, _format_of(path).recognises)


def write_events(path: Path, events: Events) -> None:
    file_format = _format_of(path)
    outputs.write_file(path, file_format.render(events), file_format.recognises)


def _format_of(path: Path) -> Format:
    if path.suffix.lower() not in FORMATS:
        raise InputError(f"the name {path} does not say which format to write: end it in {' or '.join(FORMATS)}")
    return FORMATS[path.suffix.lower()]
