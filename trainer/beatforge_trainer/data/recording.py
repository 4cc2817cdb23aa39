"""One channel of ECG as the ADC counts that the reference and the C take."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..reference.errors import InputError
from ..reference.events import INVALID
from .scale import Scale, are_whole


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
        present = values[np.isfinite(values)]
        peak = max(-present.min(initial=0), present.max(initial=0))
        scale = Scale.for_voltages(peak, float(np.median(present, overwrite_input=True)) if peak else 0, 1)
        return cls(name, scale.counts(values), float(fs), scale.gain, channel, scale.adc_bits)

    @classmethod
    def from_counts(cls, counts: ArrayLike, fs: float, gain: float, name: str = "signal", channel: str = "ECG") -> Self:
        """Takes whole ADC counts as they are, unless they need more than 24 bits. `INVALID` and NaN are lost samples.

        So is -32768 among counts that all fit 16 bits, because the C reads it that way.
        """
        values = _one_channel(counts).astype(np.float64)
        values[(values == INVALID) | np.isinf(values)] = np.nan
        if not are_whole(values):
            raise InputError(f"{name} has fractions, so it is not in ADC counts: give it as millivolts")
        low, high = (0, 0) if np.isnan(values).all() else (float(np.nanmin(values)), float(np.nanmax(values)))
        scale = Scale.for_counts(low, high, float(gain))
        return cls(name, scale.counts(values), float(fs), scale.gain, channel, scale.adc_bits)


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
