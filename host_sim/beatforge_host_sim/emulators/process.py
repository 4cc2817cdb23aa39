"""Runs a driver as a process: on the host itself, or in QEMU."""

import signal
import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path

from ..errors import CrashError


def patience(request: bytes) -> float:
    """Seconds after which the C is taken to hang: a hundred times what a slow emulator needs."""
    return 60 + len(request) / 20_000


def run_process(command: Sequence[str], request: bytes) -> bytes:
    """Runs `command` in a folder where it finds the file `input` and leaves the file `output`."""
    with tempfile.TemporaryDirectory(prefix="beatforge-") as folder:
        Path(folder, "input").write_bytes(request)
        try:
            result = subprocess.run(
                command, cwd=folder, stdin=subprocess.DEVNULL, capture_output=True, timeout=patience(request)
            )
        except subprocess.TimeoutExpired as error:
            raise CrashError(f"the C did not finish in {error.timeout:.0f} s") from None
        if status := result.returncode:
            cause = signal.strsignal(-status) if status < 0 else f"exit status {status}"
            raise CrashError(f"the C failed ({cause})\n{result.stderr.decode(errors='replace')}".strip())
        return Path(folder, "output").read_bytes()
