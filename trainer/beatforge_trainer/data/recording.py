"""One channel of ECG as the ADC counts that the reference and the C take."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..reference.errors import InputError
from ..reference.events import INVALID

MILLIVOLT_GAIN = 1000.0
"""Counts per mV for every float signal, so that one compiled library serves them all. 24 bits then span 16 V."""

_INT16 = np.iinfo(np.int16)
_WIDE_LIMIT = 2**23
"""The largest magnitude that a 24-bit library takes."""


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
        counts = np.multiply(_one_channel(millivolts), MILLIVOLT_GAIN, dtype=np.float64)
        np.rint(counts, out=counts)
        return cls(name, _fit_24_bits(counts), float(fs), MILLIVOLT_GAIN, channel, 24)

    @classmethod
    def from_counts(cls, counts: ArrayLike, fs: float, gain: float, name: str = "signal", channel: str = "ECG") -> Self:
        """Takes whole ADC counts as they are, unless they need more than 24 bits. `INVALID` and NaN are lost samples.

        So is -32768 among counts that all fit 16 bits, because the C reads it that way.
        """
        values = _one_channel(counts)
        lost = (values == np.int64(INVALID)) | ~np.isfinite(values)
        present = values[~lost] if lost.any() else values
        if values.dtype.kind == "f" and (present != np.rint(present)).any():
            raise InputError(f"{name} has fractions, so it is not in ADC counts: give it as millivolts")
        low, high = (int(present.min()), int(present.max())) if len(present) else (0, 0)
        adc_bits = 16 if _INT16.min <= low and high <= _INT16.max else 24
        if adc_bits == 16:
            lost |= values == np.int32(_INT16.min)
        elif max(-low, high) > _WIDE_LIMIT:
            # An unsigned or 32-bit converter: centre it, and drop only the low bits that its swing leaves no room for.
            divisor = 1 << max(0, (high - low).bit_length() - 24)
            values, gain = np.rint((values.astype(np.float64) - (low + high) // 2) / divisor), gain / divisor
        marked = np.where(lost, np.int32(INVALID), values).astype(np.int32, copy=False)
        return cls(name, marked, float(fs), float(gain), channel, adc_bits)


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


def _fit_24_bits(counts: NDArray[np.float64]) -> NDArray[np.int32]:
    """Removes an offset that would not fit, and rails what is still beyond. Overwrites `counts`."""
    if counts.min(initial=0) >= -_WIDE_LIMIT and counts.max(initial=0) <= _WIDE_LIMIT:  # NaN fails both
        return counts.astype(np.int32)
    present = np.isfinite(counts)
    if np.abs(counts).max(initial=0, where=present) > _WIDE_LIMIT:
        counts -= np.rint(np.median(counts[present]))  # the median, so that one wild sample cannot rail the rest
        counts.clip(-_WIDE_LIMIT, _WIDE_LIMIT, out=counts)
    counts[~present] = INVALID
    return counts.astype(np.int32)
