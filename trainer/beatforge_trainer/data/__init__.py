"""Recordings, labels, PhysioNet databases and synthetic ECG (docs/data.md).

Importing this is cheap: wfdb and pooch load when a file is first read or fetched.
"""

from .catalogue import DATABASES
from .databases import resolve
from .labels import LABELLINGS, Annotations, Beats
from .recording import Recording
from .sources import Source
from .synthetic import synthesize
from .wfdb_files import read_annotations, read_recording

__all__ = [
    "DATABASES",
    "LABELLINGS",
    "Annotations",
    "Beats",
    "Recording",
    "Source",
    "read_annotations",
    "read_recording",
    "resolve",
    "synthesize",
]
