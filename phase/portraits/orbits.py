"""The trajectories that a portrait shows."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np

from dynamics.model import Model
from dynamics.solvers import Trajectory, integrate
from dynamics.tasks import is_named
from dynamics.util import Floats, Result

from ..peaks import Inflection, find_peak, inflections_of, viewing_time
from .planes import choose_plane, harmony_scale


@dataclass(frozen=True, eq=False, repr=False)
class Orbit(Result):
    run: Trajectory
    inflections: list[Inflection]

    @property
    def turning_weights(self) -> Floats:
        """The weights at each inflection."""
        return self.run.path(np.array([point.time for point in self.inflections]))


def orbits(model: Model, starts: Any, until: float | None, measure: str) -> list[Orbit]:
    """From one start or several; by default from zero, and from three starts around it."""
    task, learner = model.task, model.learner
    if starts is None:
        starts = _default_starts(model)
    elif hasattr(starts, "columns"):
        starts = model.starts(starts)
    elif is_named(starts) or (len(starts) and np.isscalar(starts[0])):
        starts = [starts]
    rows = [model.start(start) for start in starts]
    if until is None:
        until = viewing_time(
            task, (find_peak(task, w, measure=measure, learner=learner) for w in rows)
        )
    runs = (integrate(task, start, until=until, learner=learner) for start in rows)
    return [Orbit(run, inflections_of(run, measure)) for run in runs]


def _default_starts(model: Model) -> Floats:
    zero = np.zeros(len(model.task.constraints))
    seen = integrate(model.task, until=viewing_time(model.task, []), learner=model.learner).weights
    plane = choose_plane(model, None, zero, seen)
    # Far enough for some harmonies to differ by several units, which is what makes a plateau.
    points = np.array([[0, 0], [0, 4], [0, -8], [-2, 10]]) / harmony_scale(model, plane)
    return plane.lift(np.abs(points) if model.learner.nonnegative else points)
