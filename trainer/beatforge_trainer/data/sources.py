"""Records that have been found but not yet read. They are small and picklable, so workers can read their own."""

import hashlib
from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..reference.errors import InputError
from .channels import Channel, choose_channel
from .labels import Annotations
from .recording import Recording
from .synthetic import synthesize
from .wfdb_files import read_recording, read_reference


@dataclass(frozen=True)
class Source(ABC):
    name: str
    """Such as `mitdb/100`."""
    patient: str
    """Equal for the records of one person, so that a split can keep them together."""
    credit: str
    """Whom to thank wherever results are shown. Empty for synthetic ECG and the user's own files."""

    @abstractmethod
    def recording(self, channel: Channel = None) -> Recording: ...

    @abstractmethod
    def annotations(self) -> Annotations: ...

    @property
    def is_annotated(self) -> bool:
        return True

    def digest(self) -> str:
        """SHA-256 of the first ECG channel's counts: the same under any name, folder or storage format."""
        return _sha256(self.recording().counts)


@dataclass(frozen=True)
class WfdbSource(Source):
    header: Path
    annotators: tuple[str, ...] = ("atr",)
    has_signals: bool = True

    def recording(self, channel: Channel = None) -> Recording:
        if not self.has_signals:
            raise InputError(f"{self.name} is used for its beat times only: choose a database with signals, as mitdb")
        return replace(read_recording(self.header, channel), name=self.name)

    def annotations(self) -> Annotations:
        return read_reference(self.header, self.annotators)

    @property
    def is_annotated(self) -> bool:
        return all(self.header.with_suffix(f".{annotator}").is_file() for annotator in self.annotators)

    def digest(self) -> str:
        return super().digest() if self.has_signals else _sha256(self.annotations().samples)


@dataclass(frozen=True)
class SyntheticSource(Source):
    seed: int
    """Decides the patient: heart rate, wave sizes, ectopy and noise."""

    SECONDS = 600
    """Half of it lies after EC57's learning period."""
    FS = 360

    def recording(self, channel: Channel = None) -> Recording:
        recording, _ = self._synthesize()
        choose_channel(channel, [recording.channel], ["mV"], self.name)
        return replace(recording, name=self.name)

    def annotations(self) -> Annotations:
        return self._synthesize()[1]

    def _synthesize(self) -> tuple[Recording, Annotations]:
        between = np.random.default_rng([self.seed, 1]).uniform
        qrs_mv = between(0.8, 1.8)
        return synthesize(
            self.SECONDS,
            self.FS,
            self.seed,
            heart_rate=between(55, 95),
            qrs_mv=qrs_mv,
            t_mv=qrs_mv * between(0.15, 0.35),
            qrs_ms=between(75, 100),
            atrial=between(0.03, 0.07),
            ventricular=between(0.04, 0.1),
            noise_mv=between(0.01, 0.03),
            wander_mv=between(0.05, 0.25),
        )


def _sha256(values: NDArray[np.integer[Any]]) -> str:
    return hashlib.sha256(values.astype(values.dtype.newbyteorder("<")).tobytes()).hexdigest()
