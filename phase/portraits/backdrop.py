"""The numbers behind a live portrait: a backdrop, and each learner dropped on it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from dynamics.model import MaxEnt, model_of
from dynamics.solvers import integrate
from dynamics.tasks import Task
from dynamics.util import Floats

from ..peaks import Peak, find_peak
from .abruptness_map import AbruptnessMap, abruptness_map
from .planes import Direction
from .simplex import on_simplex
from .weight_space import weight_portrait


class Course(NamedTuple):
    """One learner, as rows of points: in weight space, on the simplex, its curve and its rate."""

    start: Floats
    lines: tuple[Floats, Floats, Floats, Floats]
    peak: Peak


class Backdrop:
    """Both portraits with no learner in them, framed around `starts` or the default ones."""

    def __init__(
        self,
        task: Task,
        starts: Sequence[Floats],
        axes: Sequence[Direction] | None,
        measure: str,
        learner: MaxEnt | None,
    ) -> None:
        self.model, self.measure = model_of(task, learner, reduce=False), measure
        shown = weight_portrait(
            task, np.array(starts) if starts else None, axes=axes, measure=measure, learner=learner
        )
        self.weights, self.plane = replace(shown, orbits=[]), shown.plane
        self.axes = [*self.plane.axes] if self.plane.axes[1].any() else None
        self.simplex = on_simplex(self.model, shown.orbits, None)
        self.limits = np.array([shown.x[[0, -1]], shown.y[[0, -1]]])
        self.until = max(orbit.run.times[-1] for orbit in shown.orbits)
        self._grid = self.plane.project(self.plane.grid(self.limits, 21)[2]).reshape(-1, 2)

    @cached_property
    def map(self) -> AbruptnessMap:
        task = self.model.task
        return abruptness_map(
            task,
            axes=self.axes,
            through=self.start_at(np.zeros(2)),
            limits=self.limits,
            resolution=int(np.clip(np.sqrt(1e5 / len(task.candidates)), 12, 100)),
            measure=self.measure,
            learner=self.model.learner,
        )

    def start_at(self, point: Floats) -> Floats:
        """The weights at a point of the plane."""
        start = self.plane.lift(point)
        return start.clip(0) if self.model.learner.nonnegative else start

    def start_on_simplex(self, point: Floats) -> Floats:
        """The start in the plane whose place on the simplex is nearest to `point`."""
        from scipy.optimize import least_squares

        guess = self._grid[np.linalg.norm(self._grid_places - point, axis=1).argmin()]
        found = least_squares(lambda x: self._place(self.start_at(x)) - point, guess, max_nfev=12)
        return self.start_at(found.x)

    @cached_property
    def _grid_places(self) -> Floats:
        return self._place(self.start_at(self._grid))

    def _place(self, weights: Floats) -> Floats:
        return self.simplex.place(self.simplex.shares(weights))

    def course(self, start: Floats) -> Course:
        task, learner = self.model.task, self.model.learner
        run = integrate(task, start, until=self.until, learner=learner, rtol=1e-6, atol=1e-6)
        curve, rate = (np.column_stack([run.times, y]) for y in run.curve(self.measure))
        lines = self.plane.project(run.weights), self._place(run.weights), curve, rate
        return Course(start, lines, find_peak(task, start, measure=self.measure, learner=learner))
