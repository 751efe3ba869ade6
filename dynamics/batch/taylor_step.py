"""One Taylor step for many learners at once, each with its own step size. NumPy and JAX share it.

A lane is one learner, and lanes lie along the last axis.
"""

from __future__ import annotations

from typing import Any, NamedTuple, Protocol

import numpy as np

from ..model import Expansion, Flow, Scale, expand
from ..util import Array, antiderivative, inverse_step, namespace, norms, polynomial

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
    observer: Any = None  # an `Observer`, in a sweep

    def speed(self, velocity: Array) -> Array:
        if self.metric.ndim:
            return norms(self.metric @ velocity)
        return self.metric * norms(velocity)


def error_allowed(problem: Problem, series: Expansion, tolerance: float) -> Array:
    return tolerance * problem.speed(series.velocity[0]) + problem.scale.rounding() + 1e-300


def longest_step(problem: Problem, series: Expansion, time: Array) -> Array:
    """However well the series converges: to the end, or until a candidate rises from far below."""
    xp = namespace(time)
    most = xp.maximum(series.choices.inverse_step(), 1 / LONGEST)
    if series.parses is not None:
        most = xp.maximum(most, series.parses.inverse_step())
    return xp.minimum(1 / most, problem.until - time)


def trusted_step(problem: Problem, series: Expansion, longest: Array, allowed: Array) -> Array:
    """As far as the series can be trusted, and not past a kink."""
    sizes = [problem.speed(term) for term in series.gradient[-2:]]
    order = len(series.gradient) - 1
    length = namespace(longest).minimum(longest, 1 / inverse_step(sizes, allowed, order))
    if series.free is None:
        return length
    return _before_kink(series, length, allowed / 100, problem.scale)


def taylor_step(problem: Problem, lanes: Lanes, series: Expansion) -> Lanes:
    """Advance each live lane by one step, and let the observer see it."""
    xp, until, observer = namespace(lanes.state), problem.until, problem.observer
    seen, allowed = observer.observe(series, lanes, error_allowed(problem, series, TOLERANCE))
    longest = longest_step(problem, series, lanes.time) * lanes.live
    length = observer.shorten(seen, trusted_step(problem, series, longest, allowed), allowed)
    state = polynomial(antiderivative(lanes.state, series.velocity), length)
    state = state if series.free is None else xp.maximum(state, 0)
    finished = length >= until - lanes.time
    after = Lanes(state, xp.where(finished, until, lanes.time + length), lanes.live, lanes.tracked)
    speed = problem.speed(polynomial(series.velocity, length))
    tracked, may_stop = observer.record(seen, lanes, after, length, speed)
    return after._replace(
        live=xp.where(finished | may_stop, 0.0, lanes.live), tracked=tuple(tracked)
    )


def _before_kink(series: Expansion, length: Array, slack: Array, scale: Scale) -> Array:
    """Shorten the step, so that no free weight passes 0 and no held one's gradient turns.

    Each such margin is bounded below by a parabola, and the step ends at the parabola's root.
    That cannot skip a brief dip, and it closes in on a kink quadratically. The slack lets it land.
    """
    xp, path = namespace(length), antiderivative(series.weights, series.velocity)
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
            lanes = taylor_step(problem, lanes, expand(problem.flow, lanes.state, ORDER))
            if not lanes.live.any():
                break
    return lanes.packed()
