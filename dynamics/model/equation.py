"""The learner's vector field, written once for NumPy and JAX."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from ..util import Array, dense, is_sparse, namespace, norms
from .softmax import Groups, Softmax, Whole


class Expansion(NamedTuple):
    """The trajectories through some weights, as Taylor series in time."""

    weights: Array
    velocity: list[Array]  # the series of ẇ
    gradient: list[Array]  # the same, before the floor holds any weight back
    choices: Softmax  # among each input's candidates
    parses: Softmax | None  # among each overt form's
    free: Array | None  # which weights the floor lets move


class Modes(NamedTuple):
    """How a small disturbance decays: all that an implicit solver needs of the Jacobian."""

    rates: Array
    vectors: Array  # in columns
    duals: Array  # likewise: ``duals.T @ x`` are the amounts of the vectors in x
    other_rate: float = 0.0  # in every remaining direction


class Flow(NamedTuple):
    """Gradient ascent on the log-likelihood, with its optional prior, floor and hidden structure.

    Candidates are sorted by input and overt form. Weights are dimensions by lanes, and the
    constants below are columns, to match.
    """

    scores: Array  # C
    training: Array  # p⁺; with hidden structure, that of the candidate's form
    mass: Array  # q, of the candidate's input
    inputs: Groups
    forms: Groups | None = None
    mean: Array | None = None  # the prior's
    stiffness: Array | None = None  # 1 / (σ² N)
    floor: Array | None = None  # zeros, if weights may not be negative
    free: Array | None = None  # if set, which weights move, whatever the floor would say
    metric: Array | None = None  # if set, the state is the harmonies, and this gives the speed
    transposed: Array | None = None  # Cᵀ, as a copy: XLA multiplies by that faster than by a view

    @property
    def concave(self) -> bool:
        """Whether the certificate holds, as it does unless there is hidden structure."""
        return self.forms is None

    def harmonies(self, weights: Array) -> Array:
        if self.metric is not None:
            return weights
        return (self.scores.T if self.transposed is None else self.transposed) @ weights

    def speed(self, velocity: Array) -> Array:
        if self.metric is None:
            return norms(velocity)
        if self.metric.ndim == 1:  # a rough one, which only weighs the squares
            return (self.metric @ velocity**2) ** 0.5
        return norms(self.metric @ velocity)

    def delta_rule(self, choices: Softmax, parses: Softmax | None) -> Array:
        """Equation 1, ẇ = E_p⁺[c] − E_w[c], for the newest term of the series of p."""
        p = choices.terms[-1]
        expected = p if isinstance(self.inputs, Whole) else self.mass * p
        if parses is None and len(choices.terms) > 1:  # p⁺ is constant, and XLA negates C only once
            return self.scores @ -expected if is_sparse(self.scores) else -self.scores @ expected
        observed = self.training if parses is None else self.training * parses.terms[-1]
        return self.scores @ (observed - expected)

    def pull(self, weights: Array) -> Array:
        """The prior's part of the gradient."""
        return self.stiffness * (self.mean - weights)

    def softmaxes(self, harmonies: Array) -> tuple[Softmax, Softmax | None]:
        parses = None if self.forms is None else Softmax(harmonies, self.forms)
        return Softmax(harmonies, self.inputs), parses

    def expand(self, weights: Array, order: int = 0) -> Expansion:
        """The velocity at `weights`, and its next `order` Taylor coefficients."""
        choices, parses = self.softmaxes(self.harmonies(weights))
        return self.extend(Expansion(weights, [], [], choices, parses, self.free), order)

    def extend(self, series: Expansion, order: int) -> Expansion:
        """`series`, which is used up, carried on to `order`."""
        weights, (*velocity,), (*gradient,), choices, parses, free = series
        for k in range(len(velocity), order + 1):
            if k:
                fitness = self.harmonies(velocity[-1])
                choices.extend(fitness)
                if parses is not None:
                    parses.extend(fitness)
            g = self.delta_rule(choices, parses)
            if self.stiffness is not None:
                g = g + (self.stiffness * velocity[-1] * (-1 / k) if k else self.pull(weights))
            if self.floor is not None and free is None:
                free = (weights > self.floor) | (g > 0)
            gradient.append(g)
            velocity.append(g if free is None else g * free)
        return Expansion(weights, velocity, gradient, choices, parses, free)

    def velocity(self, weights: Array) -> Array:
        return self.expand(weights).velocity[0]

    def log_likelihood(self, at: Expansion) -> Array:
        """Per token, without the prior's penalty."""
        if at.parses is None:
            return (self.training * at.choices.log).sum(axis=0)
        firsts = at.parses.within.firsts
        log_form = at.choices.log[firsts] - at.parses.log[firsts]
        return (self.training[firsts] * log_form).sum(axis=0)

    def objective(self, at: Expansion) -> Array:
        """What the flow climbs: the log-likelihood less the prior's penalty."""
        if self.stiffness is None:
            return self.log_likelihood(at)
        penalty = (self.stiffness * (at.weights - self.mean) ** 2).sum(axis=0) / 2
        return self.log_likelihood(at) - penalty

    def curvature(self, at: Expansion) -> Array:
        """H, minus the objective's Hessian, for a single lane."""
        H = _covariance(self.scores, at.choices, self.mass)
        if at.parses is not None:
            H = H - _covariance(self.scores, at.parses, self.training)
        return H if self.stiffness is None else H + namespace(H).diag(self.stiffness[:, 0])

    def curvature_root(self, at: Expansion) -> Array:
        """B, candidates by constraints, where H = BᵀB but for a prior or hidden structure.

        It is smaller than H if the candidates are few, and keeps digits that H loses.
        """
        return (self.mass * at.choices.terms[0]) ** 0.5 * at.choices.deviations(self.scores)

    def modes(self, weights: Array) -> Modes:
        at, (m, n) = self.expand(weights), self.scores.shape
        free = np.ones((m, 1)) if at.free is None else at.free
        if m <= max(n, 100):
            rates, vectors = np.linalg.eigh(self.curvature(at) * free * free.T)
            return Modes(rates.clip(0), vectors, vectors)
        vectors, sizes, _ = np.linalg.svd(self.curvature_root(at).T * free, full_matrices=False)
        pull = 0.0 if self.stiffness is None else self.stiffness.max()
        return Modes(sizes**2 + pull, vectors, vectors, pull)

    def rhs(self, t: Any, y: Array, args: Any = None) -> Array:
        return self.velocity(y[:, None])[:, 0]

    def jacobian(self, t: Any, y: Array, args: Any = None) -> Array:
        at = self.expand(y[:, None])
        return -self.curvature(at) if at.free is None else -self.curvature(at) * at.free


def _covariance(scores: Array, softmax: Softmax, mass: Array) -> Array:
    """Σ q_x Cov_x(c)."""
    p, within = softmax.terms[0], softmax.within
    weighted = scores * (mass * p).T
    if is_sparse(scores):
        from scipy import sparse

        places = np.arange(len(p)), within.member_of
        totals = (weighted @ sparse.csr_array((np.ones(len(p)), places))).T
    else:
        totals = within.sum(weighted.T)
    means = totals * (1 / within.max(mass).clip(1e-150))
    return dense(weighted @ scores.T - totals.T @ means)
