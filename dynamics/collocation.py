"""A quick way to follow a small task: collocation at Chebyshev nodes.

On a small task a NumPy call costs the same for one moment as for dozens, so this solves for all
the nodes of a long step at once. Most peak searches are over within two or three such steps.
"""

from collections.abc import Callable, Iterator
from functools import cache, partial

import numpy as np
from numpy.polynomial.chebyshev import chebint, chebvander

from . import chebyshev
from .arrays import Floats
from .flow import Flow
from .model import Scale
from .stepping import Step

NODES = 28
MAX_SCORES = 4000  # beyond this the arithmetic outweighs the calls, and LSODA does less of it
BUDGET = 600  # iterations; a flow that needs more is LSODA's work
PATIENCE = 30  # iterations for one step
DAMPING = 2.0
STIFF = 25.0  # the step's length times the steepness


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
    flow: Flow, scale: Scale, origin: Floats, length: float
) -> Callable[[Floats], Floats]:
    """From a residual to a correction: Picard's with damping, or Newton's if the step is stiff."""
    integral, damper = _matrices()
    if length * scale.steepness < STIFF:
        return lambda residual: residual @ damper
    rates, modes = np.linalg.eigh(flow.curvature(flow.expand(origin)))
    dampers = np.linalg.inv(np.eye(NODES) + (length * rates.clip(0))[:, None, None] * integral)
    return lambda residual: modes @ ((modes.T @ residual)[:, None] @ dampers)[:, 0]


def _interpolate(series: Floats, length: float, elapsed: Floats) -> Floats:
    return chebyshev.evaluate(series, elapsed / length)


def suits_collocation(flow: Flow) -> bool:
    return flow.floor is None and flow.scores.shape[0] * flow.scores.shape[1] <= MAX_SCORES


def opening_steps(
    flow: Flow, scale: Scale, state: Floats, until: float, atol: float, age: float
) -> Iterator[Step]:
    """The first steps, for as long as this method is the cheaper one. There may be none.

    `age` is how long the learner has been going already, which suggests a first step.
    """
    if not suits_collocation(flow):
        return
    grid = chebyshev.grid(NODES)
    t, length, spent, origin = 0.0, max(6 / scale.steepness, age), 0, state[:, None]
    while t < until and spent < BUDGET:
        length = min(length, until - t)
        tolerance = max(atol, scale.rounding() * length)
        correct, integrate = _corrector(flow, scale, origin, length), length * _matrices()[0]
        path, size = origin.repeat(NODES, axis=1), np.inf
        for iteration in range(1, PATIENCE + 1):
            change = correct(origin + flow.velocity(path) @ integrate - path)
            path += change
            if not iteration % 2:
                size, before = np.abs(change).max(), size
                if size < tolerance or (size > before and iteration > 6):
                    break
        spent += iteration + 3
        if not size < tolerance:
            length /= 2.5
            continue
        series = path @ grid.to_series
        error = max(chebyshev.tail(series).max() / tolerance, 1e-12)
        if error <= 1:
            end = until if length == until - t else t + length
            yield Step(t, end, partial(_interpolate, series, length), t, tolerance, flow)
            t, origin = float(end), path[:, -1:]
        growth = (0.85 if error > 1 else 1.3) * error ** (-2 / NODES)
        length *= min(growth, PATIENCE / iteration, 8)
