"""A short summary of one recording."""

from datetime import timedelta

from beatforge_trainer.data import Recording

from ...events import Events
from ..terminal import counted, say


def show_summary(recording: Recording, events: Events) -> None:
    summary = events.summary()
    say(
        f"{recording.name}: channel {recording.channel}, {recording.fs:.10g} Hz, {recording.gain:.10g} counts per mV, "
        f"{timedelta(seconds=round(recording.seconds))}"
    )
    if summary["beats"]:
        classes = ", ".join(f"{count:,} {name}" for name, count in summary["classes"].items() if count)
        say(f"{counted(summary['beats'], 'beat')}: {classes}", "bold")
    else:
        say("No beats. If there should be some, check --channel, --fs, --unit and --gain.", "yellow")
    if summary["heart_rate_bpm"]:
        say(f"Mean heart rate: {summary['heart_rate_bpm']:.0f} a minute")
    say(f"Unreadable: {summary['unreadable_s']:,.1f} s")
