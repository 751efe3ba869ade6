"""One update of the discrete learners, for a block of runs. NumPy and JAX share it."""

from __future__ import annotations

from typing import NamedTuple, TypeAlias

import numpy as np

from ..model import Flow, Groups
from ..util import Array, namespace


class Rivals(NamedTuple):
    """For each candidate, the run of rows that it competes in."""

    first: Array
    size: Array
    places: Array  # 0, 1, ... up to the greatest size
    copies: Array | None = None  # how many candidates each row stands for

    def scores(self, table: Array, tokens: Array) -> tuple[Array, Array]:
        """Each token's rivals, padded with the last; and how many candidates each stands for."""
        size = self.size[tokens][..., None]
        rows = self.first[tokens][..., None] + namespace(size).minimum(self.places, size - 1)
        real = self.places < size
        return table[rows], real if self.copies is None else real * self.copies[rows]


def rivals(within: Groups) -> Rivals:
    sizes = np.bincount(within.member_of)
    return Rivals(within.firsts[within.member_of], sizes[within.member_of], np.arange(sizes.max()))


def _draw(scores: Array, odds: Array, chance: Array) -> Array:
    xp = namespace(odds)
    totals = xp.cumsum(odds, axis=-1)
    pick = (totals[..., :-1] <= chance[..., None] * totals[..., -1:]).sum(axis=-1)
    return xp.take_along_axis(scores, pick[..., None, None], axis=-2)[..., 0, :]


def _shortfalls(scores: Array, values: Array) -> Array:
    harmonies = (scores * values[..., None, :]).sum(axis=-1)
    return harmonies.max(axis=-1, keepdims=True) - harmonies


class Luce(NamedTuple):
    """Sampled MaxEnt: the output is drawn from p."""

    def output(self, scores: Array, real: Array, values: Array, chance: Array) -> Array:
        return _draw(scores, namespace(values).exp(-_shortfalls(scores, values)) * real, chance)


class BestHarmony(NamedTuple):
    """Harmonic Grammar, with ties broken at random."""

    def output(self, scores: Array, real: Array, values: Array, chance: Array) -> Array:
        return _draw(scores, (_shortfalls(scores, values) <= 1e-10) * real, chance)


class BestRanked(NamedTuple):
    """Optimality Theory, by a knock-out. Candidates that tie have equal scores, so any will do."""

    def output(self, scores: Array, real: Array, values: Array, chance: Array) -> Array:
        xp, values = namespace(values), values[..., None, :]
        while (size := scores.shape[-2]) > 1:
            a, b = scores[..., : (size + 1) // 2, :], scores[..., size // 2 :, :]
            for_a, for_b = (xp.where(x, values, -xp.inf).max(axis=-1) for x in (a > b, b > a))
            scores = xp.where((for_a >= for_b)[..., None], a, b)
        return scores[..., 0, :]


class Draws(NamedTuple):
    """The random part of updates. The leading axes are update, run and token of the batch."""

    tokens: Array
    chances: Array  # two each: for the output, and for the parse of the datum
    noise: Array


class Sampled(NamedTuple):
    choice: Luce | BestHarmony | BestRanked
    table: Array  # candidates by constraints
    inputs: Rivals
    forms: Rivals | None
    flow: Flow

    def change(self, weights: Array, draws: Draws) -> Array:
        values = weights[:, None] + draws.noise

        def best(among: Rivals, chance: Array) -> Array:
            return self.choice.output(*among.scores(self.table, draws.tokens), values, chance)

        # With hidden structure, the learner parses the datum by its own grammar.
        datum = (
            self.table[draws.tokens]
            if self.forms is None
            else best(self.forms, draws.chances[..., 1])
        )
        error = datum - best(self.inputs, draws.chances[..., 0])
        if isinstance(self.choice, BestRanked):
            error = namespace(error).sign(error)
        change = error.mean(axis=1)
        if self.flow.prior is not None:
            change = change + self.flow.prior.pull(weights.T).T
        return self.flow.plastic(change.T).T


class Batch(NamedTuple):
    """The Delta rule on the whole training distribution: Equation 1 exactly."""

    flow: Flow

    def change(self, weights: Array, draws: Draws) -> Array:
        return self.flow.at(weights.T).gradient[0].T


Rule: TypeAlias = Sampled | Batch


def update(rule: Rule, rate: Array, weights: Array, draws: Draws, k: Array) -> Array:
    """The k-th update that `draws` are for. Weights are runs by constraints."""
    weights = weights + rate * rule.change(weights, Draws(*(part[k] for part in draws)))
    return weights if rule.flow.floor is None else namespace(weights).maximum(weights, 0)
