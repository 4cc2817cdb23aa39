"""One channel of ECG as the ADC counts that the reference and the C take."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..reference.errors import InputError
from ..reference.events import INVALID
from .scale import MILLIVOLT_GAIN, NARROW_LIMIT, WIDE_LIMIT, Floats, Scale, are_whole


@dataclass(frozen=True, eq=False)
class Recording:
    """Make one with `from_counts`, `from_millivolts` or `read_recording`."""

    name: str
    counts: NDArray[np.int32]
    """`INVALID` marks a lost sample."""
    fs: float
    """Samples a second."""
    gain: float
    """Counts per millivolt."""
    channel: str = "ECG"
    adc_bits: int = 16
    """The width of a library that takes these counts: 16 or 24."""

    def __post_init__(self) -> None:
        for what, value in (("sampling rate", self.fs), ("gain", self.gain)):
            if not 0 < value < np.inf:
                raise InputError(f"the {what} of {self.name} must be a positive number, not {value:g}")

    @property
    def seconds(self) -> float:
        return len(self.counts) / self.fs

    def millivolts(self) -> NDArray[np.float64]:
        """The signal with its offset still in, and NaN where samples were lost."""
        return np.where(self.counts == INVALID, np.nan, self.counts / self.gain)

    @classmethod
    def from_millivolts(cls, millivolts: ArrayLike, fs: float, name: str = "signal", channel: str = "ECG") -> Self:
        """Digitises a signal to the microvolt. NaN and infinity are lost samples."""
        values = np.asarray(_one_channel(millivolts), np.float64)
        low, high = _extremes(values)
        peak, median = max(-low, high), 0.0
        if peak * MILLIVOLT_GAIN > WIDE_LIMIT:  # only then does the median matter, and it costs more than the analysis
            present = values[np.isfinite(values)]
            peak, median = np.abs(present).max(initial=0), float(np.median(present)) if len(present) else 0
        scale = Scale.for_voltages(peak, median, 1)
        return cls(name, scale.counts(values), float(fs), scale.gain, channel, scale.adc_bits)

    @classmethod
    def from_counts(cls, counts: ArrayLike, fs: float, gain: float, name: str = "signal", channel: str = "ECG") -> Self:
        """Takes whole ADC counts as they are, unless they need more than 24 bits. `INVALID` and NaN are lost samples.

        So is -32768 among counts that all fit 16 bits, because the C reads it that way.
        """
        values = _one_channel(counts)
        if values.dtype.kind in "iu" and values.min(initial=0) > -NARROW_LIMIT and values.max(initial=0) < NARROW_LIMIT:
            return cls(name, values.astype(np.int32), float(fs), float(gain), channel)
        values = values.astype(np.float64)
        values[(values == INVALID) | np.isinf(values)] = np.nan
        if not are_whole(values):
            raise InputError(f"{name} has fractions, so it is not in ADC counts: give it as millivolts")
        scale = Scale.for_counts(*_extremes(values), float(gain))
        return cls(name, scale.counts(values), float(fs), scale.gain, channel, scale.adc_bits)


def _extremes(values: Floats) -> tuple[float, float]:
    """Leaves NaN out. Both are 0 where there is nothing else."""
    low, high = float(np.fmin.reduce(values, initial=np.inf)), float(np.fmax.reduce(values, initial=-np.inf))
    return (low, high) if low <= high else (0, 0)


def _one_channel(signal: ArrayLike) -> NDArray[Any]:
    if np.ma.isMaskedArray(signal):
        signal = np.ma.filled(np.ma.asarray(signal, dtype=np.float64), np.nan)
    values = np.asarray(signal)
    if values.dtype.kind not in "iuf":
        raise InputError(f"a signal must hold real numbers, not {values.dtype}")
    if values.ndim == 2 and 1 in values.shape:
        values = values.ravel()
    if values.ndim != 1:
        raise InputError(f"a signal must be one channel, but its shape is {values.shape}: pick one, as in x[:, 0]")
    return values
