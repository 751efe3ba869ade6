"""The poster's Equation 1: the Delta rule in the limit of a small learning rate.

ẇ = E_p⁺[c] − E_w[c] = C (p⁺ − p),    where p = softmax(Cᵀw)
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from ..util import Array, Floats
from .groups import Groups
from .softmax import Softmax


class Prior(NamedTuple):
    """A Gaussian prior, per token."""

    mean: Array
    stiffness: Array  # 1 / (σ² N)

    def pull(self, weights: Array) -> Array:
        return self.stiffness * (self.mean - weights)

    def penalty(self, weights: Array) -> Array:
        return (self.stiffness * (weights - self.mean) ** 2).sum(axis=0) / 2


class Floor(NamedTuple):
    """Weights may not be negative. A solver fixes which are `free` from one kink to the next."""

    free: Array | None = None

    def lets_move(self, weights: Array, gradient: Array) -> Array:
        return (weights > 0) | (gradient > 0) if self.free is None else self.free


class Expansion(NamedTuple):
    """The trajectories through some weights, as Taylor series in time of one or more terms."""

    weights: Array
    velocity: list[Array]  # the series of ẇ
    gradient: list[Array]  # the same, before the floor holds any weight back
    choices: Softmax  # p, among each input's candidates
    parses: Softmax | None  # with hidden structure: among each overt form's
    free: Array | None  # under a floor: which weights move


class Flow(NamedTuple):
    """Gradient ascent on the log-likelihood, with any hidden structure, prior and floor.

    Candidates are sorted by input and overt form. Weights are constraints by lanes, and the
    constants below are columns, to match.
    """

    scores: Array  # C, or anything that multiplies like it
    training: Array  # p⁺; with hidden structure, that of the candidate's overt form
    mass: Array  # q, the share of training that goes to the candidate's input
    inputs: Groups
    forms: Groups | None = None  # the parses of each overt form, if there is hidden structure
    prior: Prior | None = None
    floor: Floor | None = None
    plasticity: Array | None = None  # ρ, in ẇ = ρ g

    @property
    def hidden(self) -> bool:
        return self.forms is not None

    @property
    def certifiable(self) -> bool:
        """Whether the objective is concave, so that the speed never grows (Proposition 1)."""
        return not self.hidden

    def error(self, choices: Softmax, parses: Softmax | None) -> Array:
        """p⁺ − p. With hidden structure, a form's frequency is shared out as p shares it."""
        observed = self.training if parses is None else self.training * parses.p
        return observed - self.mass * choices.p

    def delta_rule(self, choices: Softmax, parses: Softmax | None) -> Array:
        """Equation 1: ẇ = C (p⁺ − p)."""
        return self.scores @ self.error(choices, parses)

    def plastic(self, change: Array) -> Array:
        return change if self.plasticity is None else self.plasticity * change

    def softmaxes(self, harmonies: Array) -> tuple[Softmax, Softmax | None]:
        parses = Softmax(harmonies, self.forms) if self.hidden else None
        return Softmax(harmonies, self.inputs), parses

    def at(self, weights: Array) -> Expansion:
        """The probabilities and the velocity at `weights`."""
        choices, parses = self.softmaxes(self.scores.T @ weights)
        g = self.delta_rule(choices, parses)
        if self.prior is not None:
            g = g + self.prior.pull(weights)
        g = self.plastic(g)
        free = None if self.floor is None else self.floor.lets_move(weights, g)
        return Expansion(weights, [g if free is None else g * free], [g], choices, parses, free)

    def log_likelihood(self, at: Expansion) -> Array:
        """L = Σ p⁺ log p, per token, without the prior's penalty."""
        if at.parses is None:
            return (self.training * at.choices.log).sum(axis=0)
        firsts = at.parses.within.firsts
        log_form = at.choices.log[firsts] - at.parses.log[firsts]
        return (self.training[firsts] * log_form).sum(axis=0)

    def objective(self, at: Expansion) -> Array:
        """What the flow climbs: the log-likelihood less the prior's penalty."""
        return self.log_likelihood(at) - (
            0 if self.prior is None else self.prior.penalty(at.weights)
        )

    def stiffness(self) -> Floats:
        """The prior's, for each weight; 0 where there is none."""
        return np.zeros(self.scores.shape[0]) if self.prior is None else self.prior.stiffness[:, 0]
