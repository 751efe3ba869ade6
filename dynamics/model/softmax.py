"""Softmax within groups of candidates, and its Taylor series along a trajectory.

Arrays are candidates by lanes. A lane is one start, or one moment of a trajectory.
"""

from __future__ import annotations

from ..util import Array, dense, namespace
from .groups import Groups, Table

NEGLIGIBLE = 30.0  # a log-probability this far down cannot be told from minus infinity
MOST_CLIMB = 4.0  # how far a log-probability may climb in one step of a Taylor series


class Softmax:
    """p = softmax(h) in each group. `terms` are its Taylor coefficients in time, so far."""

    def __init__(self, harmonies: Array, within: Groups) -> None:
        self.within = within
        self.top = within.max(harmonies)
        self.shifted = harmonies - within.spread(self.top)
        odds = namespace(harmonies).exp(self.shifted)
        if isinstance(within, Table):
            odds = odds * within.real.reshape(-1, 1)
        self.total = within.sum(odds)
        self.terms = [odds * within.spread(1 / self.total)]
        self.growth: list[Array] = []  # the series of d/dt log p
        self.log_total_rate: list[Array] = []  # the series of d/dt log Z

    @property
    def p(self) -> Array:
        return self.terms[0]

    @property
    def log_total(self) -> Array:
        """log Z, for each group."""
        return self.top + namespace(self.top).log(self.total)

    @property
    def log(self) -> Array:
        return self.shifted - self.within.spread(namespace(self.top).log(self.total))

    def deviations(self, scores: Array) -> Array:
        """Each candidate's scores less their expectation in its group, for a single lane."""
        columns = dense(scores).T
        return columns - self.within.spread(self.within.sum(self.terms[0] * columns))

    def extend(self, fitness: Array) -> None:
        """Add a term, given the next term of f = ḣ: the replicator equation ṗ = p (f − p·f)."""
        p, k = self.terms, len(self.terms)
        gain = fitness * p[0]
        for j, growth in enumerate(self.growth):
            gain = gain + growth * p[k - 1 - j]
        # The new term of p·f is whatever keeps each group's total at 1.
        self.log_total_rate.append(self.within.sum(gain))
        mean = self.within.spread(self.log_total_rate[-1])
        self.growth.append(fitness - mean)
        p.append((gain - mean * p[0]) * (1 / k))

    def inverse_step(self) -> Array:
        """1 / the longest safe step. The series is blind to a candidate rising from far below."""
        room = namespace(self.top).maximum(-self.shifted - NEGLIGIBLE, MOST_CLIMB)
        return (self.growth[0] / room).max(axis=0)
