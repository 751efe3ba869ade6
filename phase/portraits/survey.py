"""The peaks from a grid of starts in a plane, and the contours between them."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import contourpy
import numpy as np
from numpy.typing import ArrayLike

from dynamics.model import Model, model_of
from dynamics.tasks import Start
from dynamics.util import Floats, checks

from ..peaks import viewing_time, whole_run
from ..sweeps import Sweep, sweep_part
from .planes import Direction, Plane, checked_limits, choose_plane, harmony_scale


class Survey(NamedTuple):
    plane: Plane
    x: Floats
    y: Floats
    peaks: Sweep  # row by row of y
    sweep_at: Callable[[Floats], Sweep]  # more of them, from points of the plane

    def contour(self, ratio: float, tolerance: float) -> list[Floats]:
        """Each branch that the grid shows, with every point bisected along its edge of a cell."""

        def beyond(peaks: Sweep) -> np.ndarray:
            return peaks.abrupt & (peaks.rate > ratio * peaks.initial_rate)

        inside = beyond(self.peaks).reshape(len(self.y), len(self.x))
        lines: Any = contourpy.contour_generator(z=inside, line_type="Separate").lines(0.5)
        if not lines:
            return []
        middles = np.vstack(lines)  # of edges, counted in cells
        ends = np.floor(middles + 0.25).astype(int), np.ceil(middles - 0.25).astype(int)
        low, high = (np.column_stack([self.x[i], self.y[j]]) for i, j in (end.T for end in ends))
        low_is_inside = inside[ends[0][:, 1], ends[0][:, 0]]
        while np.abs(high - low).max() > 2 * tolerance:
            middle = (low + high) / 2
            like_low = (beyond(self.sweep_at(middle)) == low_is_inside)[:, None]
            low, high = np.where(like_low, middle, low), np.where(like_low, high, middle)
        return np.split((low + high) / 2, np.cumsum([*map(len, lines)])[:-1])


def survey_plane(
    model: Model,
    axes: Sequence[Direction] | None,
    through: Start,
    limits: ArrayLike | None,
    resolution: int | None,
    measure: str,
    until: float | None = None,
    **options: Any,
) -> Survey:
    """`options` are for `sweep`."""
    task, learner = model.task, model.learner
    centre, floor = model.start(through), learner.nonnegative
    run = whole_run(task, centre, learner, viewing_time(task, []))
    seen = run.path(np.union1d(np.linspace(0, run.times[-1], 201), run.path.fine_times(1)))
    plane = choose_plane(model, axes, centre, seen - centre)
    if limits is None:
        half = np.maximum(6 / harmony_scale(model, plane), 1.3 * np.abs(plane.project(centre)))
        limits = np.column_stack([-half * (not floor), half])
    if resolution is None:
        resolution = int(np.clip(np.sqrt(2e6 / len(task.candidates)), 24, 300))
    count = checks.whole(resolution, "resolution", 2)
    checks.affordable(count**2 * len(centre), "this map")
    x, y, grid = plane.grid(checked_limits(limits), count)

    solved = model_of(task, learner)

    def peaks_from(starts: Floats) -> Sweep:
        starts = np.where(floor & (np.abs(starts) < 1e-12), 0, starts)
        # As one job, so that the bisection runs on whatever the grid compiled.
        return sweep_part(solved, starts, [measure], until, whole_job=count**2, **options)[0]

    peaks = peaks_from(grid.reshape(count**2, -1))
    return Survey(plane, x, y, peaks, lambda points: peaks_from(plane.lift(points)))
