"""Picks a channel from those that a file lists, and puts its unit in millivolts."""

import re
from collections.abc import Sequence

from ..reference.errors import InputError

Channel = int | str | None
"""A number from 0, a name, or None for the first ECG channel."""

UNITS_PER_MILLIVOLT = {"v": 1e-3, "mv": 1.0, "uv": 1e3, "\N{GREEK SMALL LETTER MU}v": 1e3, "nv": 1e6}
"""By case-folded unit."""

_ECG_NAME = re.compile(r".*(ecg|ekg).*|(lead[ _]?|ml|d)?(i{1,3}|[123])|av[rlf]|(m?v|mcl|cm|cc|cs)\d?r?", re.IGNORECASE)
_OTHER_NAME = re.compile(r"eeg|emg|eog|eda|resp|pleth|ppg|abp", re.IGNORECASE)


def choose_channel(channel: Channel, names: Sequence[str], units: Sequence[str], file: object) -> int:
    """The index of the wanted channel. Without a wish: the first named like an ECG lead, else the first voltage."""
    listed = ", ".join(f"{index} ({name})" for index, name in enumerate(names))
    if channel is None:
        voltages = [index for index, unit in enumerate(units) if unit.casefold() in UNITS_PER_MILLIVOLT]
        matches = [index for index in voltages if _ECG_NAME.fullmatch(names[index])]
        matches += [index for index in voltages if not _OTHER_NAME.search(names[index])]
        if not matches:
            raise InputError(f"no channel of {file} looks like an ECG: choose one of {listed}")
        return matches[0]
    wanted = str(channel).casefold()
    matches = [index for index in range(len(names)) if str(index) == wanted]
    matches = matches or [index for index, name in enumerate(names) if name.casefold() == wanted]
    if not matches:
        raise InputError(f"{file} has no channel {channel!r}: choose one of {listed}")
    if len(matches) > 1:
        raise InputError(f"{file} has {len(matches)} channels named {channel!r}: choose by number from {listed}")
    return matches[0]


def counts_per_millivolt(counts_per_unit: float, unit: str, what: str) -> float:
    if unit.casefold() not in UNITS_PER_MILLIVOLT:
        raise InputError(f"{what} is in {unit}, not in V, mV or uV: choose an ECG channel, or correct its unit")
    return counts_per_unit * UNITS_PER_MILLIVOLT[unit.casefold()]
