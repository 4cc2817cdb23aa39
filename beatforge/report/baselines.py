"""What other tools measured, and when our figures may stand beside theirs (docs/reports.md gives the method)."""

from typing import NamedTuple

from beatforge_trainer.scoring import Scores

from ..evaluation import Evaluation
from ..profiling import Footprint

MITDB_HZ = 360


class Accuracy(NamedTuple):
    """Gross, in percent. None where it was not measured."""

    name: str
    errors: int | None = None
    """Missed and false beats."""
    qrs: tuple[float | None, float | None] = (None, None)
    """Se and +P."""
    veb: tuple[float | None, float | None] = (None, None)


class Cost(NamedTuple):
    name: str
    per_second: float
    worst_call: int | None = None
    flash_bytes: int | None = None
    ram_bytes: int | None = None


_PEERS = ("OSEA 2.0, picqrs", "OSEA 2.0, qrsdet and classifier", "wfdb XQRS", "sleepecg 0.6", "NeuroKit2 0.3")
_ERRORS = {
    "MIT-BIH DS2": (128, 137, 185, 585, 1423),
    "MIT-BIH, 44 unpaced records": (340, 384, 814, 1325, 2578),
}
_QRS = {
    "Noise stress, 6 dB": ((97.3, 77.1), (99.0, 76.4), (98.2, 83.1), (98.5, 81.4), (94.7, 83.5)),
    "Noise stress, 0 dB": ((65.4, 61.5), (95.1, 67.5), (94.6, 71.5), (94.8, 69.8), (84.6, 74.1)),
}
_VEB = {("MIT-BIH DS2", _PEERS[1]): (95.5, 96.8)}

_SHIPPED, _FLOATS, _DETECTOR = (
    "OSEA with classifier, as shipped",
    "The same, with floats for doubles",
    "OSEA picqrs, detection only",
)
_COSTS = {
    "cortex-m4": (
        Cost(_SHIPPED, 778_000, 1_240_000, 15_324, 14_612),
        Cost(_FLOATS, 121_000, 99_000, 12_688, 14_252),
        Cost(_DETECTOR, 41_100, 318, 2_112, 264),
    ),
    "cortex-m0": (Cost(_SHIPPED, 1_842_000), Cost(_FLOATS, 1_092_000), Cost(_DETECTOR, 47_800)),
}


def accuracy_tables(evaluation: Evaluation) -> dict[str, list[Accuracy]]:
    """Ours and then the peers', for each standard set that was scored whole, on its first channel, at its own rate."""
    return {
        title: [_ours(evaluation.model.name, scores), *_peers(title)]
        for title, scores in evaluation.standard_sets.items()
        if evaluation.channel is None and all(evaluation.records[name].fs == MITDB_HZ for name in scores.records)
    }


def cost_table(footprint: Footprint) -> list[Cost]:
    """Ours and then the peers', or nothing if ours was counted in another way."""
    costs = footprint.costs
    method = (footprint.records, costs.seconds, footprint.library.binding.fs, costs.block, costs.compiler.split()[0])
    if costs.target not in _COSTS or method != (
        ["mitdb/100", "mitdb/200", "mitdb/233"],
        3 * 120,
        MITDB_HZ,
        36,
        "arm-none-eabi-gcc",
    ):
        return []
    ours = Cost(footprint.model.name, costs.per_second, costs.worst_call.cost, costs.flash_bytes, costs.ram_bytes)
    return [ours, *_COSTS[costs.target]]


def _ours(name: str, scores: Scores) -> Accuracy:
    qrs, veb = scores.gross("qrs"), scores.gross("veb").rates
    return Accuracy(name, qrs.errors, (qrs.rates.se, qrs.rates.ppv), (veb.se, veb.ppv))


def _peers(title: str) -> list[Accuracy]:
    if title in _QRS:
        return [Accuracy(name, qrs=rates) for name, rates in zip(_PEERS, _QRS[title], strict=True)]
    return [
        Accuracy(name, errors, veb=_VEB.get((title, name), (None, None)))
        for name, errors in zip(_PEERS, _ERRORS[title], strict=True)
    ]
