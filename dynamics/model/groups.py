"""Runs of consecutive rows, such as each input's candidates, and sums within them.

The kinds are named tuples, so that JAX takes their arrays as data and their kind as static.
"""

from __future__ import annotations

from typing import Any, NamedTuple, TypeAlias

import numpy as np

from ..util import Array, Ints, namespace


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

    real: Array  # members by groups by 1: the candidates that each stands for, or 0 if a copy

    @property
    def firsts(self) -> Ints:
        return np.arange(self.real.shape[1])

    def sum(self, x: Array) -> Array:
        return x.reshape(*self.real.shape[:2], -1).sum(axis=0)

    def max(self, x: Array) -> Array:
        return x.reshape(*self.real.shape[:2], -1).max(axis=0)

    def spread(self, x: Array) -> Array:
        return x[None].repeat(len(self.real), axis=0).reshape(len(self.real) * len(x), -1)


Groups: TypeAlias = Any  # Whole, Ragged or Table


def runs_of(labels: Ints) -> Groups:
    """The runs of equal labels."""
    opens = np.concatenate([[True], labels[1:] != labels[:-1]])
    firsts = np.flatnonzero(opens)
    return (Whole if len(firsts) == 1 else Ragged)(np.cumsum(opens) - 1, firsts)


def as_table(runs: Groups) -> tuple[Ints, Table] | None:
    """The rows to take, members by groups, and their grouping; None if padding is too wasteful.

    Sums over a regular table beat scattered ones.
    """
    sizes = np.bincount(runs.member_of)
    if sizes.max() * len(sizes) > 4 * len(runs.member_of):
        return None
    ranks = np.arange(sizes.max())[:, None]
    return runs.firsts + np.minimum(ranks, sizes - 1), Table((ranks < sizes)[..., None] * 1.0)
