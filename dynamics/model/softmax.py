"""Softmax within runs of consecutive rows, and its Taylor series along a trajectory.

Arrays are candidates by lanes. A lane is one start, or one moment of a trajectory. The kinds of
grouping are named tuples so that JAX takes their arrays as data and their kind as static.
"""

from __future__ import annotations

from typing import Any, NamedTuple, TypeAlias

import numpy as np

from ..util import Array, Ints, dense, namespace

NEGLIGIBLE = 30.0  # a log-probability this far down cannot be told from minus infinity
STRIDE = 4.0  # how far a log-probability may climb in one step of a Taylor series


class Whole(NamedTuple):
    """One group."""

    member_of: Array
    firsts: Array

    def sum(self, x: Array) -> Array:
        return x.sum(axis=0, keepdims=True)

    def max(self, x: Array) -> Array:
        return x.max(axis=0, keepdims=True)

    def spread(self, x: Array) -> Array:
        return x


class Ragged(NamedTuple):
    """Groups of any sizes."""

    member_of: Array
    firsts: Array

    def sum(self, x: Array) -> Array:
        if isinstance(x, np.ndarray):
            return np.add.reduceat(x, self.firsts)
        return self._blank(x, 0.0).at[self.member_of].add(x, indices_are_sorted=True)

    def max(self, x: Array) -> Array:
        if isinstance(x, np.ndarray):
            return np.maximum.reduceat(x, self.firsts)
        return self._blank(x, -np.inf).at[self.member_of].max(x, indices_are_sorted=True)

    def spread(self, x: Array) -> Array:
        return x.take(self.member_of, axis=0, mode="clip")

    def _blank(self, x: Array, fill: float) -> Array:
        return namespace(x).full((len(self.firsts), *x.shape[1:]), fill, x.dtype)


class Table(NamedTuple):
    """Groups padded to one size with copies of a member: all the first members, then the second."""

    real: Array  # 0 for a copy; members by groups by 1

    def sum(self, x: Array) -> Array:
        return x.reshape(*self.real.shape[:2], -1).sum(axis=0)

    def max(self, x: Array) -> Array:
        return x.reshape(*self.real.shape[:2], -1).max(axis=0)

    def spread(self, x: Array) -> Array:
        return x[None].repeat(len(self.real), axis=0).reshape(len(self.real) * len(x), -1)


Groups: TypeAlias = Any  # Whole, Ragged or Table


def groups(labels: Ints) -> Groups:
    """The runs of equal labels."""
    opens = np.concatenate([[True], labels[1:] != labels[:-1]])
    firsts = np.flatnonzero(opens)
    return (Whole if len(firsts) == 1 else Ragged)(np.cumsum(opens) - 1, firsts)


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

    def haste(self) -> Array:
        """1 / the longest safe step. The series is blind to a candidate rising from far below."""
        room = namespace(self.top).maximum(-self.shifted - NEGLIGIBLE, STRIDE)
        return (self.growth[0] / room).max(axis=0)
