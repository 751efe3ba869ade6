"""The trajectories that a portrait shows."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from dynamics.bounding import LargeStartLimit, large_start_limit
from dynamics.model import NEGLIGIBLE, Model
from dynamics.solvers import Trajectory, integrate
from dynamics.tasks import is_named
from dynamics.util import Floats, Result, is_sparse, weights_in_words

from ..peaks import (
    Inflection,
    Shape,
    inflections_of,
    linear_until,
    shape_of,
    span_of,
    viewing_time,
    whole_run,
)
from .planes import choose_plane, harmony_scale

MOST_TRACED = 2000  # candidates


@dataclass(frozen=True, eq=False, repr=False)
class Orbit(Result):
    run: Trajectory
    shape: Shape
    limit: LargeStartLimit | None  # if the start is strong enough for it to mean something
    linear_until: float  # where its time axis should turn logarithmic

    @property
    def name(self) -> str:
        start = self.run.path.start
        return (
            f"from {weights_in_words(self.run.task.constraints, start, 2)}"
            if start.any()
            else "from zero"
        )

    @cached_property
    def inflections(self) -> list[Inflection]:
        return inflections_of(self.run, self.shape.measure)

    @property
    def spurt_weights(self) -> Floats:
        """The weights where each spurt is steepest."""
        return self.run.path(np.array([spurt.time for spurt in self.shape.spurts]))


def telling_limit(run: Trajectory) -> LargeStartLimit | None:
    """The large-start limit, if there is one, and its error bound is less than its length."""
    model, start = run.model, run.path.start
    if (
        not model.flow.certifiable
        or model.learner.prior is not None
        or is_sparse(model.flow.scores)
    ):
        return None
    is_weak = np.abs(start @ model.layout.flow.scores).max() < NEGLIGIBLE
    if is_weak and len(run.task.candidates) > MOST_TRACED:  # its many corners are slow to find
        return None
    limit = large_start_limit(run.task, start, learner=model.learner)
    length = np.linalg.norm(limit.weights[-1] - start)
    return limit if length > limit.error_bound(limit.times[-1]) else None


def orbits(model: Model, starts: Any, until: float | None, measure: str) -> list[Orbit]:
    """From one start or several; by default from zero, and from three starts around it."""
    task, learner = model.task, model.learner
    rows = start_rows(model, _default_starts(model) if starts is None else starts)
    # The log-odds may never settle, but the proportions do. They are slow to trace on a large task.
    telling = {measure, *model.measure_names[-1:] * (len(task.candidates) <= MOST_TRACED)}
    if until is None:
        runs = (whole_run(task, start, learner) for start in rows)
        until = span_of(task, (shape_of(run, name) for run in runs for name in telling))
    found = []
    for start in rows:
        run = integrate(task, start, until=until, learner=learner)
        shapes = {name: shape_of(run, name) for name in telling}
        linear = linear_until(shapes.values(), until) or until
        found.append(Orbit(run, shapes[measure], telling_limit(run), linear))
    return found


def start_rows(model: Model, starts: Any) -> list[Floats]:
    """From one start, or several."""
    if hasattr(starts, "columns"):
        starts = model.starts(starts)
    elif is_named(starts) or (len(starts) and np.isscalar(starts[0])):
        starts = [starts]
    return [model.start(start) for start in starts]


def _default_starts(model: Model) -> Floats:
    zero = np.zeros(len(model.task.constraints))
    seen = integrate(model.task, until=viewing_time(model.task, []), learner=model.learner).weights
    plane = choose_plane(model, None, zero, seen)
    # Far enough for some harmonies to differ by several units, which is what makes a plateau.
    points = np.array([[0, 0], [0, 4], [0, -8], [-2, 10]]) / harmony_scale(model, plane)
    return plane.lift(np.abs(points) if model.learner.nonnegative else points)
