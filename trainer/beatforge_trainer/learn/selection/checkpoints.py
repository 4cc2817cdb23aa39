"""Keeps finished pieces of a long job on the disk, so that a kill loses only those under way."""

import operator
import os
import shutil
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...parallel import Progress, map_on_cores

Job = Callable[[], NDArray[Any]]


@dataclass(frozen=True)
class Checkpoints:
    folder: Path
    """Named after all that decides the results."""

    def missing(self, name: str, count: int) -> list[int]:
        return [number for number in range(count) if not self._file(name, number).exists()]

    def run(self, name: str, jobs: Sequence[Job], progress: Progress) -> list[NDArray[Any]]:
        """The result of each job, from the disk if it is there."""
        self.folder.mkdir(parents=True, exist_ok=True)
        left = [partial(_keep, jobs[number], self._file(name, number)) for number in self.missing(name, len(jobs))]
        map_on_cores(operator.call, left, name, progress, "processes")
        return [np.load(self._file(name, number)) for number in range(len(jobs))]

    def clear(self) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)

    def _file(self, name: str, number: int) -> Path:
        return self.folder / f"{name.lower().replace(' ', '-')}-{number}.npy"


def _keep(job: Job, file: Path) -> None:
    result, draft = job(), file.with_suffix(f".{os.getpid()}.tmp")
    with draft.open("wb") as opened:
        np.save(opened, result)
        opened.flush()
        os.fsync(opened.fileno())
    draft.replace(file)
