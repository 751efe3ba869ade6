"""One Taylor step for many learners at once, each with its own step size. NumPy and JAX share it.

A lane is one learner, and lanes lie along the last axis.
"""

from __future__ import annotations

from typing import Any, NamedTuple, Protocol

import numpy as np

from ..model import Expansion, Flow, Scale, expand
from ..util import Array, antiderivative, inverse_step, namespace, norms, polynomial
from .euler_transform import EULER_ORDER, EulerTransform

ORDER = 8  # of the velocity's series
TOLERANCE = 1e-8  # on the series' last term, as a share of the speed
LONGEST = 1e12


class Lanes(NamedTuple):
    state: Array
    time: Array
    live: Array  # 1 until the lane is finished
    tracked: tuple[Array, ...]  # the observer's

    def packed(self) -> Array:
        """As one array, so that lanes can be picked out in one operation."""
        xp = namespace(self.state)
        return xp.concatenate([self.state, xp.stack([self.time, self.live, *self.tracked])])


def unpacked(rows: Array, flow: Flow) -> Lanes:
    size = flow.scores.shape[0]
    return Lanes(rows[:size], rows[size], rows[size + 1], tuple(rows[size + 2 :]))


class Observer(Protocol):
    """Follows each lane's curve, and may finish the lane early."""

    def observe(self, series: Expansion, lanes: Lanes, allowed: Array) -> tuple[Any, Array]:
        """What it needs from the series, and the error that it allows: `allowed`, or more."""

    def shorten(self, seen: Any, length: Array, allowed: Array) -> Array:
        """As much of a step as it can follow."""

    def record(
        self, seen: Any, before: Lanes, after: Lanes, length: Array, speed: Array
    ) -> tuple[tuple[Array, ...], Array]:
        """What it tracks, after a step that ends at `speed`, and which lanes may stop."""


class Problem(NamedTuple):
    flow: Flow
    scale: Scale
    until: float
    metric: Array  # gives a velocity's length in weight space: a matrix, or roughly one number
    observer: Observer | None = None
    euler: EulerTransform | None = None  # only where there is no observer and no floor

    def speed(self, velocity: Array) -> Array:
        if self.metric.ndim:
            return norms(self.metric @ velocity)
        return self.metric * norms(velocity)

    @property
    def order(self) -> int:
        return ORDER if self.euler is None else EULER_ORDER


def taylor_step(problem: Problem, lanes: Lanes, series: Expansion) -> Lanes:
    """Advance each live lane as far as its series can be trusted."""
    _, scale, until, _, observer, euler = problem
    xp, velocity, tracked = namespace(lanes.state), series.velocity, lanes.tracked
    tolerance = TOLERANCE if euler is None else euler.tolerance
    allowed = tolerance * problem.speed(velocity[0]) + scale.rounding() + 1e-300
    most = xp.maximum(series.choices.inverse_step(), 1 / LONGEST)
    if series.parses is not None:
        most = xp.maximum(most, series.parses.inverse_step())
    if observer is not None:
        seen, allowed = observer.observe(series, lanes, allowed)
    remaining = until - lanes.time
    safe = xp.minimum(1 / most, remaining) * lanes.live
    sizes = [problem.speed(term) for term in series.gradient[-2:]]
    length = xp.minimum(safe, 1 / inverse_step(sizes, allowed, problem.order))
    if observer is not None:
        length = observer.shorten(seen, length, allowed)

    path = antiderivative(lanes.state, velocity)
    if euler is not None:
        length, state = euler.step(problem.speed, path, length, safe, allowed)
    elif series.free is not None:
        length = _before_kink(series, path, length, allowed / 100, scale)
        state = xp.maximum(polynomial(path, length), 0)
    else:
        state = polynomial(path, length)
    finished = length >= remaining
    time = xp.where(finished, until, lanes.time + length)
    if observer is not None:
        after = Lanes(state, time, lanes.live, tracked)
        speed = problem.speed(polynomial(velocity, length))
        tracked, may_stop = observer.record(seen, lanes, after, length, speed)
        finished = finished | may_stop
    return Lanes(state, time, xp.where(finished, 0.0, lanes.live), tuple(tracked))


def _before_kink(
    series: Expansion, path: list[Array], length: Array, slack: Array, scale: Scale
) -> Array:
    """Shorten the step, so that no free weight passes 0 and no held one's gradient turns.

    Each such margin is bounded below by a parabola, and the step ends at the parabola's root.
    That cannot skip a brief dip, and it closes in on a kink quadratically. The slack lets it land.
    """
    xp = namespace(length)
    pushes = [slack - series.gradient[0], *(-term for term in series.gradient[1:]), 0.0]
    heights = [path[0] + slack / scale.steepness, *path[1:]]
    a, b, c, *rest = (xp.where(series.free, x, y) for x, y in zip(heights, pushes, strict=True))
    safe = xp.zeros_like(length)
    for reach in length, length / 8, length / 512:  # the bound is tighter on a shorter stretch
        bend = c + reach * polynomial([xp.minimum(term, 0) for term in rest], reach)
        discriminant = b * b - 4 * a * bend
        inverse_root = (xp.sqrt(xp.maximum(discriminant, 0)) - b) / (2 * a)
        soonest = xp.where(discriminant >= 0, inverse_root, 0).max(axis=0)
        safe = xp.maximum(safe, xp.minimum(reach, 1 / xp.maximum(soonest, 0.1 / LONGEST)))
    return safe


def advance_on_numpy(problem: Problem, rows: Array, count: int) -> Array:
    """Up to `count` steps of packed lanes, on NumPy."""
    lanes = unpacked(rows, problem.flow)
    with np.errstate(all="ignore"):  # a lane that overflows is found, and solved another way
        for _ in range(count):
            lanes = taylor_step(problem, lanes, expand(problem.flow, lanes.state, problem.order))
            if not lanes.live.any():
                break
    return lanes.packed()
