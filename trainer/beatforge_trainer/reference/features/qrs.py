"""The shape of the QRS: by itself, and against the patient's normal beat and its two neighbours."""

from itertools import accumulate
from typing import Literal

import numpy as np

from ..arithmetic import OCTAVE, Ints, follow
from ..candidates import LOOK_BACK
from .base import BaseGroup, BeatTable, of_last


class Qrs(BaseGroup):
    """All from what the gate has measured, so it costs next to nothing."""

    group: Literal["qrs"] = "qrs"

    @property
    def width(self) -> int:
        return 20

    def measure(self, beats: BeatTable) -> Ints:
        candidates, shapes, at = beats.evidence.candidates, beats.evidence.shapes, beats.candidate
        size, from_normal, confidence = shapes.size[at], beats["from_normal"], beats["confidence"]
        oddness = accumulate(
            beats.akin.tolist(), lambda mean, akin: follow(mean, 0 if akin else 2 * OCTAVE, 4), initial=0
        )
        return np.column_stack(
            [
                beats.of_next(from_normal, beats["usual_distance"]),
                beats.of_next(beats["from_last"], from_normal),
                beats.of_next(confidence, confidence),
                beats.of_next(size, beats["normal_size"]) - size,
                of_last(from_normal),
                of_last(confidence),
                from_normal,
                confidence,
                beats["from_nearest"],
                beats["from_last"],
                beats["usual_distance"],
                2 * beats["own_earliness"],
                np.array([*oddness][:-1], np.int64),
                size - beats["normal_size"],
                size - candidates.level[at],
                shapes.spread[at] - beats["normal_spread"],
                shapes.drift[at],
                shapes.roughness[at],
                candidates.floor[at],
                candidates.neighbours[at, LOOK_BACK - 1],
            ]
        )
