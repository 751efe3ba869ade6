"""Polynomial interpolation at Chebyshev points of the unit interval."""

from __future__ import annotations

from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.polynomial import chebyshev

from .arrays import Floats


class Nodes(NamedTuple):
    """Nodes, and matrices that act from the right on values at those nodes."""

    nodes: Floats
    to_series: Floats
    differentiate: Floats


@cache
def grid(count: int) -> Nodes:
    x = -np.cos(np.linspace(0, np.pi, count))
    series = np.linalg.inv(chebyshev.chebvander(x, count - 1))
    slopes = chebyshev.chebvander(x, count - 2) @ chebyshev.chebder(series, scl=2)
    return Nodes((x + 1) / 2, series.T, slopes.T)


def basis(where: Floats | float, count: int) -> Floats:
    """The first `count` Chebyshev polynomials at points of [0, 1]: degrees by points."""
    angles = np.arccos(np.minimum(np.maximum(2 * where - 1, -1), 1))
    return np.cos(np.multiply.outer(np.arange(count), angles))


def evaluate(series: Floats, where: Floats | float) -> Floats:
    return series @ basis(where, series.shape[-1])


def tail(series: Floats) -> Floats:
    """The size of the last terms, which estimates the error of interpolating."""
    return np.abs(series[..., -3:]).max(axis=-1)


def roots(series: Floats, noise: float = 0.0) -> Floats:
    """Every real root in [0, 1], in order, however close together. Terms below `noise` go."""
    sizes = np.abs(series)
    kept = np.flatnonzero(sizes > max(noise, 1e-15 * sizes.max()))
    if not kept.size or not kept[-1] or 2 * sizes[0] > sizes.sum() * (1 + 1e-9):
        return np.empty(0)
    found = chebyshev.chebroots(series[: kept[-1] + 1])
    real = found.real[(found.imag == 0) & (np.abs(found.real) <= 1 + 1e-9)]
    return np.clip((real + 1) / 2, 0, 1)
