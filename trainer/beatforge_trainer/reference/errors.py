"""The failures that a user can mend. Each message names the cause and the cure."""


class BeatforgeError(Exception):
    """The command line prints these without a traceback, and exits with status 2."""


class InputError(BeatforgeError, ValueError):
    """A file, option or array that cannot be used."""


class MissingToolError(BeatforgeError):
    """A program that the job needs is not installed."""
