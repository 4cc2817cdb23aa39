"""Writes an analyser's beats and episodes as a WFDB annotation file, in the terms that `bxb` and `epicmp` score."""

import tempfile
from collections.abc import Iterator, Sequence
from os import PathLike
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..reference.events import LABELS, OTHER, Kind

_RHYTHM_NOTES = {"AF": "AFIB", "ASYSTOLE": "ASYS", "SV_RUN": "SVTA", "BIGEMINY": "B", "TRIGEMINY": "T"}
"""Where PhysioNet's name differs from ours."""
_COMMENTS = ("BRADYCARDIA", "TACHYCARDIA", "COUPLET", "PAUSE")
"""Episodes that happen within a rhythm, and would cut it short if they were written as one."""
_ALL_UNREADABLE = -1
"""The subtype of a noise mark that says so."""


class _Mark(NamedTuple):
    sample: int
    symbol: str
    subtype: int = 0
    note: str = ""


def annotation_bytes(events: NDArray[np.void], fs: float, labels: Sequence[str] = LABELS) -> bytes:
    """The file's content. `labels` names the events' label numbers. `QRS` events are left out: each has its beat."""
    import wfdb

    marks = list(_marks(events, labels))
    annotation = wfdb.Annotation(
        "events",
        "ann",
        np.array([mark.sample for mark in marks], np.int64),
        symbol=[mark.symbol for mark in marks],
        subtype=np.array([mark.subtype for mark in marks], np.int64),
        aux_note=[mark.note for mark in marks],
        fs=fs,
    )
    with tempfile.TemporaryDirectory() as folder:  # wfdb writes only to paths, and only to some names
        wfdb.write_annotations(file := Path(folder, "events.ann"), annotation)
        return file.read_bytes()


def write_annotations(
    path: str | PathLike[str], events: NDArray[np.void], fs: float, labels: Sequence[str] = LABELS
) -> None:
    """PhysioNet's tools find the file by the name `RECORD.ANNOTATOR`."""
    Path(path).write_bytes(annotation_bytes(events, fs, labels))


def _marks(events: NDArray[np.void], labels: Sequence[str]) -> Iterator[_Mark]:
    rhythms = ["N"]  # WFDB knows one rhythm at a time: the latest that is still going on
    in_order = events[np.argsort(events["sample"], kind="stable")]
    for sample, kind, label in in_order[["sample", "kind", "label"]].tolist():
        if kind == Kind.BEAT:
            yield _Mark(sample, "Q" if labels[label] == OTHER else labels[label])  # WFDB has no symbol for it
        elif kind in (Kind.EPISODE_START, Kind.EPISODE_END):
            name, starts = labels[label], kind == Kind.EPISODE_START
            if name == "UNREADABLE":
                yield _Mark(sample, "~", _ALL_UNREADABLE if starts else 0)
            elif name == "VF":
                yield _Mark(sample, "[" if starts else "]")
            elif name in _COMMENTS:
                yield _Mark(sample, '"', note=f"{name} {'start' if starts else 'end'}")
            else:
                rhythms = [*rhythms, name] if starts else [rhythm for rhythm in rhythms if rhythm != name]
                yield _Mark(sample, "+", note=f"({_RHYTHM_NOTES.get(rhythms[-1], rhythms[-1])}")
