"""One Taylor step for many learners at once, each with its own step size. NumPy and JAX share it.

A lane is one learner, and lanes lie along the last axis.
"""

from typing import Any, NamedTuple, Protocol

import numpy as np

from .arrays import Array, antiderivative, namespace, polynomial
from .flow import Expansion, Flow
from .model import Scale

ORDER = 8  # of the velocity's series
TOLERANCE = 1e-8  # on the series' last term, as a share of the speed
LONGEST = 1e12


class Lanes(NamedTuple):
    state: Array
    time: Array
    live: Array  # 1 until the lane is finished
    notes: tuple[Array, ...]  # the watcher's

    def packed(self) -> Array:
        """As one array, so that lanes can be picked out in one operation."""
        xp = namespace(self.state)
        return xp.concatenate([self.state, xp.stack([self.time, self.live, *self.notes])])


def unpacked(rows: Array, flow: Flow) -> Lanes:
    size = flow.scores.shape[0]
    return Lanes(rows[:size], rows[size], rows[size + 1], tuple(rows[size + 2 :]))


class Watcher(Protocol):
    """Follows each lane's curve, and may finish the lane early."""

    def look(self, series: Expansion, allowed: Array) -> tuple[Any, Array]:
        """What it needs from the series, and 1 / the longest step that it can follow."""

    def record(
        self, seen: Any, before: Lanes, after: Lanes, length: Array, speed: Array
    ) -> tuple[tuple[Array, ...], Array]:
        """Its new notes after a step that ends at `speed`, and which lanes may stop."""


class Problem(NamedTuple):
    flow: Flow
    scale: Scale
    until: float
    watcher: Watcher | None = None


def haste(sizes: list[Array], allowed: Array) -> Array:
    """1 / the step at which a series' last term is `allowed`, from its last two terms' sizes."""
    xp = namespace(allowed)
    # The last term can vanish by chance, so the one before it has a say too.
    before, last = sizes[-2] / (50 * allowed), sizes[-1] / allowed
    return xp.exp(xp.maximum(xp.log(before) * (1 / (ORDER - 1)), xp.log(last) * (1 / ORDER)))


def step(problem: Problem, lanes: Lanes, series: Expansion) -> Lanes:
    """Advance each live lane as far as its series can be trusted."""
    xp, velocity = namespace(lanes.state), series.velocity
    allowed = TOLERANCE * problem.flow.speed(velocity[0]) + problem.scale.rounding() + 1e-300
    hastes = [
        haste([problem.flow.speed(term) for term in series.gradient[-2:]], allowed),
        series.choices.haste(),
    ]
    if series.parses is not None:
        hastes.append(series.parses.haste())
    if problem.watcher is not None:
        seen, limit = problem.watcher.look(series, allowed)
        hastes.append(limit)
    most = 1 / LONGEST
    for each in hastes:
        most = xp.maximum(most, each)
    remaining = problem.until - lanes.time
    length = xp.minimum(1 / most, remaining) * lanes.live

    path = antiderivative(lanes.state, velocity)
    if series.free is not None:
        length = _before_kink(series, path, length, allowed / 100, problem.scale)
    state = polynomial(path, length)
    if series.free is not None:
        state = xp.maximum(state, 0)
    finished = length >= remaining
    time = xp.where(finished, problem.until, lanes.time + length)
    after = Lanes(state, time, lanes.live, lanes.notes)
    notes = lanes.notes
    if problem.watcher is not None:
        speed = problem.flow.speed(polynomial(velocity, length))
        notes, may_stop = problem.watcher.record(seen, lanes, after, length, speed)
        finished = finished | may_stop
    return Lanes(state, time, xp.where(finished, 0.0, lanes.live), tuple(notes))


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


def advance(problem: Problem, rows: Array, count: int) -> Array:
    """Up to `count` steps of packed lanes, on NumPy."""
    lanes = unpacked(rows, problem.flow)
    with np.errstate(all="ignore"):  # a lane that overflows is found, and solved another way
        for _ in range(count):
            lanes = step(problem, lanes, problem.flow.expand(lanes.state, ORDER))
            if not lanes.live.any():
                break
    return lanes.packed()
