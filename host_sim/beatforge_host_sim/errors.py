"""The ways in which C code can fail before there is anything to compare."""

from beatforge_trainer.reference.errors import BeatforgeError


class CompileError(BeatforgeError):
    """The compiler refused the C. The message holds what it said."""


class CrashError(BeatforgeError):
    """The C faulted, hung, or was stopped by a sanitiser."""
