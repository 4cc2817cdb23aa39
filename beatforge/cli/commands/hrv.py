from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import beatforge

from ... import defaults
from .. import options
from ..terminal import report, say


def command(
    file: Annotated[
        str,
        Argument(metavar="FILE", help="An ECG recording, WFDB annotations, or a list of beat times or RR intervals."),
    ],
    kind: Annotated[
        bool | None, Option("--times/--intervals", show_default=False, help="What a list holds, if it does not say.")
    ] = None,
    unit: Annotated[
        str | None, Option(metavar="U", help="Of a list: s, ms, us or samples. Of a recording: V, mV or uV.")
    ] = None,
    fs: options.FileFs = None,
    gain: options.FileGain = None,
    channel: options.Channel = None,
    ectopy: Annotated[
        str | None, Option(metavar="HOW", help="Set ectopic beats aside by labels (if there are any), rule or none.")
    ] = None,
    window: Annotated[int | None, Option(metavar="S", help="Seconds in a window, if not 300.")] = None,
    model: Annotated[str, Option("--model", metavar="MODEL", help="hrv-screen also classifies each window.")] = "hrv",
    detector: Annotated[str, Option(metavar="MODEL", help="Finds the beats of a recording.")] = defaults.MODEL,
    plot: Annotated[
        Path | None, Option(metavar="FILE", help="Draw the Poincare map and the spectrum, as .png or .svg.")
    ] = None,
    as_json: options.Json = False,
) -> None:
    """Measure heart-rate variability with the compiled C."""
    from ...report import check_plot
    from ..views.hrv import show_variability

    if plot:
        check_plot(plot)
    result = beatforge.hrv(
        file,
        model=model,
        window=window,
        kind=None if kind is None else "times" if kind else "intervals",
        unit=unit,
        fs=fs,
        ectopy=ectopy,
        channel=channel,
        gain=gain,
        detector=detector,
    )
    if plot:
        result.plot(plot)
    report(result, show_variability, as_json)
    if plot and not as_json:
        say(f"\nWrote {plot}")
