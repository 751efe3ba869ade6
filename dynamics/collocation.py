"""A quick opening for small tasks: Picard iteration at Chebyshev nodes.

On a small task a NumPy call costs the same for one moment as for dozens, so this solves for all
the nodes of a long step at once. Most peak searches are over within two or three such steps.
"""

from collections.abc import Iterator
from functools import cache, partial

import numpy as np

from . import chebyshev
from .arrays import Floats
from .flow import Flow
from .model import Scale
from .stepping import Step

NODES = 28
MAX_SCORES = 4000  # beyond this the arithmetic outweighs the calls, and LSODA does less of it
BUDGET = 300  # iterations; a flow that needs more is stiff or long, which is LSODA's work
PATIENCE = 30  # iterations for one step
DAMPING = 2.0


@cache
def _damper() -> Floats:
    """Solves exactly for a uniform decay, which speeds up the iteration on a dissipative flow."""
    return np.linalg.inv(np.eye(NODES) + DAMPING * chebyshev.grid(NODES).integrate)


def _interpolate(series: Floats, length: float, elapsed: Floats) -> Floats:
    return chebyshev.evaluate(series, elapsed / length)


def opening_steps(
    flow: Flow, scale: Scale, state: Floats, until: float, atol: float
) -> Iterator[Step]:
    """The first steps, for as long as this method is the cheaper one. There may be none."""
    if flow.floor is not None or np.prod(flow.scores.shape) > MAX_SCORES:
        return
    grid, damper = chebyshev.grid(NODES), _damper()
    t, length, spent, origin = 0.0, 6 / scale.steepness, 0, state[:, None]
    while t < until and spent < BUDGET:
        length = min(length, until - t)
        integrate = length * grid.integrate
        path = origin + flow.velocity(origin) * (length * grid.nodes) @ damper
        for iteration in range(1, PATIENCE + 1):
            change = (origin + flow.velocity(path) @ integrate - path) @ damper
            path += change
            if not iteration % 2 and np.abs(change).max() < atol:
                break
        spent += iteration
        if not np.abs(change).max() < atol:
            length /= 2.5
            continue
        series = path @ grid.to_series
        error = max(chebyshev.tail(series).max() / atol, 1e-12)
        if error <= 1:
            end = until if length == until - t else t + length
            yield Step(t, end, partial(_interpolate, series, length), t, atol, flow)
            t, origin = end, path[:, -1:]
        growth = 0.85 * error ** (-2 / NODES) if error > 1 else 1.3 * error ** (-2 / NODES)
        length *= min(growth, 0.8 * PATIENCE / iteration)
