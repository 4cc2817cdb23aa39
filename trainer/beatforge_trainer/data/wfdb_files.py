"""Reads WFDB signals and annotations. wfdb is imported on use: with pandas, it takes longer than any one record."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from ..reference.errors import InputError
from ..reference.events import INVALID
from .channels import Channel, choose_channel, counts_per_millivolt
from .labels import Annotations
from .recording import Recording

DEFAULT_GAIN = 200.0
"""What WFDB assumes where a header gives no gain, or 0."""


def header_path(record: str | PathLike[str]) -> Path:
    """The header of a record that is given with or without `.hea`, or by its `.dat` file."""
    path = Path(record).absolute()
    return path.with_suffix(".hea") if path.suffix in (".hea", ".dat") else Path(f"{path}.hea")


def read_recording(
    path: str | PathLike[str],
    channel: Channel = None,
    *,
    fs: float | None = None,
    unit: str | None = None,
    gain: float | None = None,
) -> Recording:
    """One channel of a WFDB record, in the counts that the file holds."""
    import wfdb

    header = header_path(path)
    with _reading(header):
        signals = wfdb.read_channel_header(header).signals
        if not signals:
            raise InputError(f"{header} lists no signals: give a record that has a signal file")
        names = [signal.name or f"signal {index}" for index, signal in enumerate(signals)]
        index = choose_channel(channel, names, [signal.units for signal in signals], header)
        mixed = len(_calibrations(header, signals[index].name, index)) > 1
        data = wfdb.read_record(header, channels=[index], layout="expanded", kind="physical" if mixed else "digital")

    values, signal = data.signals.values[0], data.metadata.signals[0]
    fs = fs or data.metadata.fs * data.signals.samples_per_frame[0]
    what = f"channel {names[index]} of {header}"
    if mixed:  # no one gain fits the raw counts
        millivolts = values / counts_per_millivolt(1, signal.units, what)
        return Recording.from_millivolts(millivolts, fs, header.stem, names[index])
    gain = gain or counts_per_millivolt(signal.adc_gain or DEFAULT_GAIN, unit or signal.units, what)
    counts = values.astype(np.int32) * (1 if gain > 0 else -1)  # a negative gain states an inverted lead
    return Recording.from_counts(counts.filled(INVALID), fs, abs(gain), header.stem, names[index])


def read_annotations(path: str | PathLike[str], fs: float | None = None) -> Annotations:
    """A WFDB annotation file. With `fs`, positions count at that rate, also where the file states another."""
    return _read_labels([Path(path).absolute()], fs, fs, 0)


def read_reference(header: Path, annotators: Sequence[str]) -> Annotations:
    """A record's own annotation files, merged, at the rate of its fastest channel."""
    import wfdb

    with _reading(header):
        record = wfdb.read_header(header)
        per_frame = max((signal.samples_per_frame for signal in wfdb.read_channel_header(header).signals), default=1)
    files = [header.with_suffix(f".{annotator}") for annotator in annotators]
    return _read_labels(files, record.fs, record.fs * per_frame, (record.n_frames or 0) * per_frame)


def segment_headers(header: Path) -> list[Path]:
    """The parts of a multi-segment record, without its gaps. Other records have none."""
    import wfdb

    with _reading(header):
        segments = getattr(wfdb.read_header(header), "segments", ())
    return [header.with_name(f"{segment.name}.hea") for segment in segments if segment.name != "~"]


def _calibrations(header: Path, name: str | None, index: int) -> set[tuple[Any, ...]]:
    """The different scales that the segments of a record give one channel."""
    import wfdb

    return {
        (signal.adc_gain, signal.baseline, signal.units)
        for part in map(wfdb.read_header, segment_headers(header))
        if part.n_frames != 0
        for position, signal in enumerate(part.signals)
        if (signal.name == name if name else position == index)
    }


def _read_labels(files: Sequence[Path], default_fs: float | None, fs: float | None, length: int) -> Annotations:
    import wfdb

    positions, symbols, notes = [], [], []
    for file in files:
        with _reading(file):
            _require_end_mark(file)
            labels = wfdb.read_annotations(file)
        file_fs = labels.fs or default_fs
        if not file_fs:
            raise InputError(f"{file} does not state its sampling rate: put it beside its record's header")
        fs = fs or file_fs
        positions.append(np.rint(labels.sample * (fs / file_fs)).astype(np.int64))
        symbols += [symbol if isinstance(symbol, str) else "" for symbol in labels.symbol]
        notes += [(note or "").rstrip("\0 ") for note in labels.aux_note]
    assert fs is not None
    samples = np.concatenate(positions)
    order = np.argsort(samples, kind="stable")
    length = length or int(samples.max(initial=-1)) + 1
    return Annotations(samples[order], np.array(symbols, str)[order], np.array(notes, str)[order], float(fs), length)


def _require_end_mark(file: Path) -> None:
    """wfdb takes a file that was cut between two annotations as whole, and text as annotations."""
    if not file.read_bytes().endswith(b"\0\0"):
        raise InputError(f"{file} is truncated or is no WFDB annotation file (it has no end mark): get a whole copy")


@contextmanager
def _reading(file: Path) -> Iterator[None]:
    """Turns the many ways in which wfdb fails on a bad file into one message."""
    try:
        yield
    except InputError:
        raise
    except FileNotFoundError as error:
        raise InputError(f"{error.filename or file} is missing: check the path, or copy the file there") from error
    except OSError as error:
        raise InputError(f"cannot open {error.filename or file}: {error.strerror or error}") from error
    except (ValueError, LookupError, TypeError, AttributeError, ArithmeticError, RuntimeError, MemoryError) as error:
        raise InputError(
            f"{file} or a file that it names is truncated or damaged ({error}): get a whole copy"
        ) from error
