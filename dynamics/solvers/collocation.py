"""Collocation at Chebyshev nodes: an implicit method of high order, with very long steps.

On a small task a NumPy call costs the same for one moment as for dozens, so most peak searches are
over within two or three such steps. It needs no square Jacobian, so it also serves huge states.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import cache, partial

import numpy as np
from numpy.polynomial.chebyshev import chebint, chebvander

from ..model import Flow, Scale
from ..util import EPS, Floats, SolverError, chebyshev
from .steps import Leg, Piece, System, Work

NODES = 28
MAX_SCORES = 4000  # beyond this the arithmetic outweighs the calls, and LSODA does less of it
BUDGET = 600  # iterations; a flow that needs more is quicker with LSODA
MAX_ITERATIONS = 30  # in one step
DAMPING = 2.0
STIFF = 25.0  # the step's length times the steepness


def suits_collocation(flow: Flow) -> bool:
    """Whether it is the quickest way to begin."""
    return flow.floor is None and flow.scores.shape[0] * flow.scores.shape[1] <= MAX_SCORES


def opening_length(scale: Scale) -> float:
    """A first step that nearly always succeeds."""
    return 6 / scale.steepness


def collocation_steps(
    leg: Leg, scale: Scale, work: Work, budget: float = np.inf
) -> Iterator[Piece]:
    """Steps to the end of the leg, or until `budget` iterations are spent."""
    t, length, origin = 0.0, leg.first_step, leg.state[:, None]
    while t < leg.length and budget > 0:
        length = min(length, leg.length - t)
        if length < EPS * t or length * scale.steepness < 1e-100:
            raise SolverError("collocation failed, as its steps vanished; try a wider tolerance")
        size = max(leg.rtol / 10, 8 * EPS) * np.abs(origin).max()
        tolerance = max(leg.atol, scale.rounding() * length, size)
        path, iterations = _iterate(leg.system, scale, origin, length, tolerance)
        work.evaluations += NODES * iterations
        budget -= iterations + 3
        if path is None:
            length /= 2.5
            continue
        series = path @ chebyshev.grid(NODES).to_series
        error = max(chebyshev.tail(series).max() / tolerance, 1e-12)
        if error <= 1:
            end = leg.length if length == leg.length - t else t + length
            yield Piece(end, partial(_interpolate, series, t, length), NODES)
            t, origin = float(end), path[:, -1:]
        growth = (0.85 if error > 1 else 1.3) * error ** (-2 / NODES)
        length *= min(growth, MAX_ITERATIONS / iterations, 8)


def _iterate(
    system: System, scale: Scale, origin: Floats, length: float, tolerance: float
) -> tuple[Floats | None, int]:
    """The states at the nodes, unless they do not converge, and the iterations taken."""
    correct, integrate = _corrector(system, scale, origin, length), length * _matrices()[0]
    path, size = origin.repeat(NODES, axis=1), np.inf
    for iteration in range(1, MAX_ITERATIONS + 1):
        change = correct(origin + system.velocity(path) @ integrate - path)
        path += change
        if not iteration % 2:
            size, before = np.abs(change).max(), size
            if size < tolerance or (size > before and iteration > 6):
                break
    return path if size < tolerance else None, iteration


@cache
def _matrices() -> tuple[Floats, Floats]:
    """The integral from 0 to each node, and the exact solver for a uniform decay.

    The integral ignores the first node, as Radau's methods do, so stiff errors die out.
    """
    x = 2 * chebyshev.grid(NODES).nodes - 1
    series = np.linalg.inv(chebvander(x[1:], NODES - 2))
    integral = chebvander(x, NODES - 1) @ chebint(series, lbnd=-1, scl=0.5)
    integral = np.pad(integral.T, ((1, 0), (0, 0)))
    return integral, np.linalg.inv(np.eye(NODES) + DAMPING * integral)


def _corrector(
    system: System, scale: Scale, origin: Floats, length: float
) -> Callable[[Floats], Floats]:
    """From a residual to a correction: Picard's with damping, or Newton's if the step is stiff."""
    integral, damper = _matrices()
    if length * scale.steepness < STIFF:
        return lambda residual: residual @ damper
    rates, vectors, duals, other_rate = system.modes(origin)
    decays = length * np.append(rates, other_rate)[:, None, None]
    dampers = np.linalg.inv(np.eye(NODES) + decays * integral)

    def newton(residual: Floats) -> Floats:
        amounts = duals.T @ residual
        damped = vectors @ (amounts[:, None] @ dampers[:-1])[:, 0]
        if len(rates) == len(residual):
            return damped
        return damped + (residual - vectors @ amounts) @ dampers[-1]

    return newton


def _interpolate(series: Floats, begin: float, length: float, times: Floats) -> Floats:
    return chebyshev.evaluate(series, (times - begin) / length)
