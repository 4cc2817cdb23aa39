"""A mixture of experts with negative correlation learning, after Javadi et al. 2013."""

from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from ...reference.arithmetic import Ints
from ..quantise import Stage
from .base import Singles, Units
from .descent import (
    Array,
    DescentFamily,
    Network,
    class_logits,
    import_jax,
    new_network,
    run_network,
    score_count,
    to_layers,
)
from .stages import Blend, Probabilities, to_logits


class Experts(DescentFamily):
    """Small MLPs that are trained together, and whose probabilities are averaged.

    Expert i, with output `o` where the experts' mean is `m` and the target is `y`, has the error
    `e = (|y - o|^2 - correlation * |o - m|^2) / 2`. The loss is `-log(sum(g * exp(-e)))` under a gate's weights `g`,
    and the mean of `e` with no gate. The units are ReLUs and the outputs a softmax, which suit the integer ops.
    """

    family: Literal["experts"] = "experts"
    method: Literal["mixture", "negative-correlation", "both"] = "both"
    """`mixture` has no correlation term, and `negative-correlation` has no gate."""
    experts: Annotated[int, Field(ge=2, le=16)] = 3
    hidden: Annotated[tuple[Units, ...], Field(max_length=4)] = (16,)
    gate_hidden: Annotated[tuple[Units, ...], Field(max_length=4)] = (8,)
    correlation: Annotated[float, Field(ge=0, le=1)] = 0.5

    def _fit_stages(self, rows: Singles, classes: Ints, weights: Singles, seed: int) -> list[Stage]:
        jax, _ = import_jax()
        gated = self.method != "negative-correlation"
        correlation = 0 if self.method == "mixture" else self.correlation

        def losses(networks: list[Network], batch: Array, targets: Array, _: Array) -> Array:
            logits = [class_logits(run_network(expert, batch)) for expert in networks[: self.experts]]
            outputs = jax.nn.softmax(jax.numpy.stack(logits, axis=1))
            spread = outputs - outputs.mean(axis=1, keepdims=True)
            errors = ((targets[:, None] - outputs) ** 2 - correlation * spread**2).sum(axis=2) / 2
            if not gated:
                return errors.mean(axis=1)
            return -jax.nn.logsumexp(jax.nn.log_softmax(run_network(networks[-1], batch)) - errors, axis=1)

        random, inputs = np.random.default_rng(seed), rows.shape[1]
        networks = [new_network(random, [inputs, *self.hidden, score_count(classes)]) for _ in range(self.experts)]
        if gated:
            networks.append(new_network(random, [inputs, *self.gate_hidden, self.experts]))
        fitted = self._descend(networks, losses, rows, classes, weights, seed)
        chains: list[list[Stage]] = [[*to_layers(network), Probabilities()] for network in fitted]
        return [Blend(chains[: self.experts], gate=chains[-1] if gated else None), to_logits(int(classes.max()) + 1)]
