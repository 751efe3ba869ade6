"""A ball of starts, none of which is abrupt. The proof is in docs/bounds.md."""

from __future__ import annotations

from collections.abc import Callable
from typing import TypeAlias

import numpy as np

from ..model import MaxEnt, Model, model_of
from ..solvers import Work
from ..tasks import Start, Task
from ..util import Floats, checks
from .safe_balls import proved_safe
from .smoothness import Smoothness, require_certifiable, smoothness

Progress: TypeAlias = Callable[[int], object] | None
BRIEF = 5000  # steps in about a second; a lane adds a share of one, by its size
FARTHEST = 32  # times the single ball's radius, where a covering stops


def safe_radius(
    task: Task,
    around: Start = None,
    *,
    learner: MaxEnt | None = None,
    balls: int = 1,
    progress: Progress = None,
) -> float:
    """The radius of a ball of starts, none of which has abrupt log-odds.

    Parameters
    ----------
    task
        What is to be learned.
    around
        Its centre. The default is zero.
    learner
        Any prior. A floor is refused.
    balls
        How many small balls may be tried, to cover a larger one. The number needed grows
        exponentially with the task's dimension, so past about ten there is little gain.
    progress
        Called with each number of balls tried, as a tqdm bar's ``update`` is.

    Returns
    -------
    float
        A proved radius. It is 0 where nothing can be proved, as when the centre is abrupt.

    Examples
    --------
    >>> import dynamics as dy
    >>> task = dy.examples.four_candidates()
    >>> round(dy.safe_radius(task), 2), dy.safe_radius(task, balls=2000) > 1
    (0.33, True)
    """
    return _radius(model_of(task, learner), around, balls, progress, np.inf)


def brief_safe_radius(task: Task, learner: MaxEnt | None, seconds: float = 1.0) -> float:
    """With about so many seconds of covering, counted in work so that the result does not vary."""
    model = model_of(task, learner)
    gains = np.prod(model.compact.scores.shape) < 5000 and model.directions.shape[1] < 7
    return _radius(model, None, 1 + int(20_000 * seconds) * gains, None, BRIEF * seconds)


def _radius(model: Model, around: Start, balls: int, progress: Progress, effort: float) -> float:
    require_certifiable(model, "a safe radius")
    if model.learner.nonnegative:
        raise ValueError("a safe radius cannot be given: a floor makes the rate jump")
    if checks.whole(balls, "balls") > 1:  # under a prior, the directions are a square matrix
        checks.affordable(2 * (balls - 1) * model.directions.shape[1], "this covering")
    if model.measure("log_odds").gain <= 1e-14 * model.scale.extent:
        return np.inf  # the rate is 0 from every start
    centre, constants = model.states(model.start(around)), smoothness(model)
    radius = _single_ball(model, constants, centre)
    if balls == 1 or not radius:
        return radius
    return _covered(model, constants, centre, radius, balls - 1, progress, effort)


def _single_ball(model: Model, constants: Smoothness, centre: Floats) -> float:
    """Narrow a bracket on the radius, trying as many at once as is cheap."""
    size = np.prod(model.compact.scores.shape)
    count, precision = int(np.clip(2e4 // size, 1, 31)), np.clip(size / 1e6, 1e-4, 1e-2)
    high = 50 / max(constants.diameter, 1e-12)
    low, proved = 1e-10 * high, 0.0
    while high > low * (1 + precision):
        radii = np.geomspace(low, high, count + 2)
        safe = proved_safe(
            model, constants, np.tile(centre, (count, 1)), radii[1:-1], precision, Work()
        )
        best = np.flatnonzero(safe).max(initial=-1) + 1
        low, high = radii[best : best + 2]
        proved = low if best else proved
    return float(proved)


def _covered(
    model: Model,
    constants: Smoothness,
    centre: Floats,
    inner: float,
    balls: int,
    progress: Progress,
    effort: float,
) -> float:
    """Halve each box that cannot be proved, nearest first. The nearest left gives the radius."""
    axes, edge = model.states(model.directions.T), FARTHEST * inner
    middles, halves = np.zeros((1, len(axes))), np.full((1, len(axes)), edge)
    distances, tried = np.zeros(1), 0
    work, per_lane = Work(), (150 + np.prod(model.compact.scores.shape)) / 20_000
    while tried < balls and len(distances) and work.steps + per_lane * work.evaluations < effort:
        count = min(np.clip(tried // 50, 32, 4096), balls - tried, len(distances))
        order = np.argpartition(distances, count - 1)
        (middle, half), rest = (x[order[:count]] for x in (middles, halves)), order[count:]
        left = np.linalg.norm(np.abs(middle) + half, axis=1) > inner
        left &= ~proved_safe(
            model, constants, centre + middle @ axes, np.linalg.norm(half, axis=1), 0.02, work
        )
        middle, half = middle[left], half[left]
        shift = half / 2 * (np.arange(len(axes)) == half.argmax(axis=1)[:, None])
        middle, half = np.vstack([middle - shift, middle + shift]), np.tile(half - shift, (2, 1))
        nearest = np.linalg.norm((np.abs(middle) - half).clip(0), axis=1)
        middles, halves = np.vstack([middles[rest], middle]), np.vstack([halves[rest], half])
        distances, tried = np.append(distances[rest], nearest), tried + count
        if progress:
            progress(int(count))
    return float(max(inner, distances.min(initial=edge)))
