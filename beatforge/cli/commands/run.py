from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import beatforge

from .. import options
from ..terminal import print_json, say


def command(
    model: options.Model,
    file: Annotated[str, Argument(metavar="FILE", help="The recording.")],
    output: Annotated[
        Path | None, Option("-o", "--output", metavar="OUT", help="Write the events to this .csv or .json file.")
    ] = None,
    channel: options.Channel = None,
    fs: Annotated[float | None, Option(metavar="HZ", help="The sampling rate, if the file does not give it.")] = None,
    unit: Annotated[str | None, Option(metavar="U", help="What the file's numbers are in: V, mV or uV.")] = None,
    gain: Annotated[
        float | None, Option(metavar="COUNTS_PER_MV", help="The gain, if the file's numbers are ADC counts.")
    ] = None,
    as_json: options.Json = False,
) -> None:
    """Analyse a recording with the compiled C."""
    from beatforge_trainer.data import read_recording

    from ...event_files import check_events_file, events_json, write_events
    from ..views.events import show_summary

    analyser = beatforge.load(model)
    if output:
        check_events_file(output)
    recording = read_recording(file, channel, fs=fs, unit=unit, gain=gain)
    events = analyser.analyse(recording)
    if output:
        write_events(output, events)

    if as_json:
        taken = {"name": recording.name, "channel": recording.channel, "gain": recording.gain}
        print_json({"model": analyser.identity(), "recording": taken, **events_json(events)})
        return
    show_summary(recording, events)
    if output:
        say(f"Wrote {output}")
