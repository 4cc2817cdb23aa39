"""Picks a channel from those that a file lists, and puts its unit in millivolts."""

import re
from collections.abc import Sequence

from ..reference.errors import InputError

Channel = int | str | None
"""A number from 0, a name, or None for the first ECG channel."""

UNITS_PER_MILLIVOLT = {"v": 1e-3, "mv": 1.0, "uv": 1e3, "\N{GREEK SMALL LETTER MU}v": 1e3, "nv": 1e6}
"""By case-folded unit."""

ECG_NAME = re.compile(
    r".*(ecg|ekg).*|(lead[ _]?|ml|d)?(i{1,3}|[123])|(lead[ _]?)?(av[rlf]|(m?v|mcl|cm|cc|cs)\d?r?)", re.IGNORECASE
)
OTHER_NAME = re.compile(r"eeg|emg|eog|eda|resp|pleth|ppg|abp", re.IGNORECASE)


def ecg_channels(names: Sequence[str], units: Sequence[str]) -> list[int]:
    """Those named like an ECG lead; failing that, the voltages that are not named as another signal."""
    voltages = [index for index, unit in enumerate(units) if unit.casefold() in UNITS_PER_MILLIVOLT]
    return (
        [index for index in voltages if ECG_NAME.fullmatch(names[index])]
        or [index for index, name in enumerate(names) if name[:3].casefold() in ("ecg", "ekg")]
        or [index for index in voltages if not OTHER_NAME.search(names[index])]
    )


def choose_channel(channel: Channel, names: Sequence[str], units: Sequence[str], file: object) -> int:
    """The index of the wanted channel, or else of the first ECG."""
    return choose_among(channel, names, ecg_channels(names, units), file)


def choose_among(
    channel: Channel, names: Sequence[str], ecg: Sequence[int], file: object, shown: Sequence[str] | None = None
) -> int:
    """The index of the wanted channel, or else the first of `ecg`. Messages list `shown`, or else the names."""
    listed = ", ".join(f"{index} ({name})" for index, name in enumerate(shown or names))
    if channel is None:
        if not ecg:
            raise InputError(f"no one channel of {file} looks like an ECG: give --channel, one of {listed}")
        return ecg[0]
    wanted = str(channel).casefold()
    matches = [index for index in range(len(names)) if str(index) == wanted]
    for known in names, shown or ():
        matches = matches or [index for index, name in enumerate(known) if name.casefold() == wanted]
    if not matches:
        raise InputError(f"{file} has no channel {channel!r}: give --channel, one of {listed}")
    if len(matches) > 1:
        raise InputError(f"{file} has {len(matches)} channels named {channel!r}: choose by number from {listed}")
    return matches[0]
