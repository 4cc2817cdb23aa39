"""Recordings, labels, PhysioNet databases and synthetic ECG (docs/data.md, docs/recordings.md).

Importing this is cheap: wfdb, pandas, edfio and pooch load when a file is first read or fetched.
"""

from .annotation_writer import annotation_bytes, write_annotations
from .catalogue import DATABASES
from .databases import resolve
from .formats import RecordingStream, open_live, open_recording, read_recording
from .labels import LABELLINGS, Annotations, Beats
from .own_data import OwnData
from .recording import Recording
from .sources import Source
from .synthetic import synthesize
from .wfdb_files import read_annotations

__all__ = [
    "DATABASES",
    "LABELLINGS",
    "Annotations",
    "Beats",
    "OwnData",
    "Recording",
    "RecordingStream",
    "Source",
    "annotation_bytes",
    "open_live",
    "open_recording",
    "read_annotations",
    "read_recording",
    "resolve",
    "synthesize",
    "write_annotations",
]
