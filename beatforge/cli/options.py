"""The arguments and options that several commands take."""

from typing import Annotated

from typer import Argument, Option

Model = Annotated[str, Argument(metavar="MODEL", help="A model file, or a shipped name such as `default`.")]
Data = Annotated[
    list[str] | None,
    Option(
        "--data",
        metavar="D",
        help="A database (mitdb), subset (mitdb:ds2), folder or record. Repeatable. Synthetic ECG if not given.",
    ),
]
Channel = Annotated[
    str | None, Option("--channel", metavar="C", help="A number from 0, or a name. The first ECG channel if not given.")
]
Labelling = Annotated[
    str, Option("--labelling", metavar="NAME", help="ec57 counts the escape beats e and j as S; de-chazal as N.")
]
Prefix = Annotated[str, Option("--prefix", metavar="NAME", help="Starts every C name, and names the two C files.")]
Json = Annotated[bool, Option("--json", help="Print the result as JSON.")]

# The ADC of a command that has records to take it from.
Fs = Annotated[float | None, Option("--fs", metavar="HZ", help="The library's sampling rate, if not the data's.")]
Gain = Annotated[float | None, Option("--gain", metavar="COUNTS_PER_MV", help="The library's gain, if not the data's.")]
AdcBits = Annotated[int | None, Option("--adc-bits", metavar="N", help="The ADC's width, if not the data's.")]
