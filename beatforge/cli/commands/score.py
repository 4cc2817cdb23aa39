from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import beatforge

from ... import defaults
from .. import options
from ..terminal import report


def command(
    record: Annotated[str, Argument(metavar="RECORD", help="A WFDB record, or a name such as mitdb:100.")],
    test: Annotated[Path, Option(metavar="FILE", help="The WFDB annotation file to score.")],
    labelling: options.Labelling = defaults.LABELLING,
    as_json: options.Json = False,
) -> None:
    """Score anyone's annotation file by ANSI/AAMI EC57."""
    from ..views.scores import show_scores

    report(beatforge.score(record, test, labelling=labelling), show_scores, as_json)
