"""The same flow on the probability simplex: the replicator equation.

ṗ_j = p_j (f_j − p·f),    where the fitness is f = CᵀC (p⁺ − p)
"""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from ..util import Array, Floats, checks, dense
from .curvature import Modes
from .equation import Flow
from .model import Model
from .softmax import Softmax


class Replicator(NamedTuple):
    """ṗ = p (f − p·f), with y = log p as the state: p itself is lost on a plateau."""

    flow: Flow

    def with_rates(self, log_p: Array) -> tuple[Softmax, Softmax | None]:
        """p with its first derivative, for columns of log-probabilities."""
        choices, parses = self.flow.softmaxes(log_p)
        choices.extend(self.flow.scores.T @ self.flow.delta_rule(choices, parses))
        return choices, parses

    def velocity(self, log_p: Array) -> Array:
        return self.with_rates(log_p)[0].growth[0]

    def rhs(self, t: Any, y: Array, args: Any = None) -> Array:
        return self.velocity(y[:, None])[:, 0]

    def jacobian(self, t: Any, y: Array, args: Any = None) -> Array:
        checks.affordable(len(y) ** 2, "the Jacobian in replicator coordinates")
        choices, parses = self.with_rates(y[:, None])
        centred, response = self._factors(choices, parses)
        member_of = self.flow.inputs.member_of
        return centred @ response.T - (member_of[:, None] == member_of) * choices.terms[1].T

    def modes(self, log_p: Floats) -> Modes:
        """Those of the Jacobian's low-rank part. The rest only keeps each input normalised."""
        centred, response = self._factors(*self.flow.softmaxes(log_p))
        rates, vectors = np.linalg.eigh(-response.T @ centred)
        kept = rates > 1e-14 * rates.max()
        rates, vectors = rates[kept], vectors[:, kept]
        return Modes(rates, centred @ vectors, -response @ vectors / rates)

    def _factors(self, choices: Softmax, parses: Softmax | None) -> tuple[Array, Array]:
        """∂ẏ/∂g and the transpose of ∂g/∂y, both candidates by constraints."""
        flow, centred = self.flow, choices.deviations(self.flow.scores)
        response = -flow.mass * choices.p * centred
        if parses is not None:
            response = response + flow.training * parses.p * parses.deviations(flow.scores)
        return centred, response

    def state(self, weights: Floats) -> Floats:
        return Softmax(self.flow.scores.T @ weights[:, None], self.flow.inputs).log[:, 0]


def replicator_of(model: Model) -> Replicator:
    if any(x is not None for x in (model.flow.prior, model.flow.floor, model.flow.plasticity)):
        raise ValueError(
            "replicator coordinates do not cover a prior, non-negative weights or a plasticity of "
            "0; use coordinates='weights'"
        )
    return Replicator(model.flow)


class WeightRecovery:
    """Recovers states from log-probabilities. The flow moves only where some probability does."""

    def __init__(self, flow: Flow, state: Floats) -> None:
        self.inputs, self.origin = flow.inputs, state[:, None]
        self.harmonies = flow.scores.T @ self.origin
        checks.affordable(np.prod(flow.scores.shape), "replicator coordinates")
        self.inverse = np.linalg.pinv(self._relative(dense(flow.scores).T), rtol=1e-13)

    def _relative(self, rows: Floats) -> Floats:
        return rows - self.inputs.spread(rows[self.inputs.firsts])

    def __call__(self, log_p: Floats) -> Floats:
        return self.origin + self.inverse @ self._relative(log_p - self.harmonies)
