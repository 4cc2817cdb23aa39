import beatforge

from ... import defaults
from .. import options
from ..terminal import progress_bars, report


def command(
    model: options.Model,
    data: options.Data = None,
    channel: options.Channel = None,
    labelling: options.Labelling = defaults.LABELLING,
    as_json: options.Json = False,
) -> None:
    """Score the compiled C by ANSI/AAMI EC57."""
    from ..views.scores import show_evaluation

    with progress_bars() as progress:
        evaluation = beatforge.evaluate(
            model, data or defaults.DATA, channel=channel, labelling=labelling, progress=progress
        )
    report(evaluation, show_evaluation, as_json)
