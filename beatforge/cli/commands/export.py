from pathlib import Path
from typing import Annotated

from typer import Option

import beatforge

from ... import defaults
from .. import options
from ..terminal import report
from ..views.library import show_export


def command(
    model: options.Model,
    fs: Annotated[float, Option(metavar="HZ", help="The ADC's sampling rate.")],
    gain: Annotated[float, Option(metavar="COUNTS_PER_MV", help="ADC counts for 1 mV at the electrodes.")],
    output: Annotated[Path, Option("-o", "--output", metavar="DIR", help="The library's folder.")],
    prefix: options.Prefix = defaults.PREFIX,
    adc_bits: Annotated[int, Option(metavar="N", help="Above 16, a sample is an int32_t.")] = defaults.ADC_BITS,
    target: Annotated[
        str | None, Option(metavar="T", help="Write for one chip. Without it, the C serves every chip.")
    ] = None,
    as_json: options.Json = False,
) -> None:
    """Write a model as a C library."""
    report(
        beatforge.export(model, output, fs, gain, adc_bits=adc_bits, prefix=prefix, target=target), show_export, as_json
    )
