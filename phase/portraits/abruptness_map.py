"""The numbers behind a map of abruptness over a plane of starts."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from dynamics.bounding import safe_radius
from dynamics.model import MaxEnt, Model, model_of
from dynamics.solvers import integrate
from dynamics.tasks import Start, Task
from dynamics.util import Columns, Floats, Tabular, checks

from ..peaks import viewing_time
from ..sweeps import Sweep, sweep
from .planes import Direction, Plane, checked_limits, choose_plane, harmony_scale


@dataclass(frozen=True, eq=False, repr=False)
class AbruptnessMap(Tabular):
    """The verdict over a plane of starts. Grids have y on their first axis.

    Attributes
    ----------
    plane, x, y
        The grid.
    ratio, abrupt
        Each start's ratio of peak to initial rate, NaN where undefined, and its verdict.
    safe_radius, safe_outline
        The proved ball around zero, or 0; and where it cuts the plane.
    sweep
        All the peaks.

    Examples
    --------
    >>> import dynamics as dy, phase as ph
    >>> task = dy.examples.four_candidates()
    >>> ph.abruptness_map(task, resolution=10).ratio.shape
    (10, 10)
    """

    plane: Plane
    x: Floats
    y: Floats
    ratio: Floats
    abrupt: np.ndarray
    safe_radius: float
    safe_outline: Floats = field(repr=False)
    sweep: Sweep = field(repr=False)

    def columns(self) -> Columns:
        x, y = np.meshgrid(self.x, self.y)
        return {"x": x.ravel(), "y": y.ravel(), **self.sweep.columns()}


def abruptness_map(
    task: Task,
    *,
    axes: Sequence[Direction] | None = None,
    through: Start = None,
    limits: ArrayLike | None = None,
    resolution: int | None = None,
    measure: str = "log_odds",
    learner: MaxEnt | None = None,
    **options: Any,
) -> AbruptnessMap:
    """The numbers for a map of the abrupt starts in a plane.

    Parameters
    ----------
    task
        What is to be learned.
    axes
        Two constraints or directions. By default: the test's direction, and the main motion across
        it.
    through
        A point of the plane. The default is zero.
    limits
        ``((left, right), (bottom, top))``. By default they frame what is drawn.
    resolution
        Grid points along each axis. By default, fewer on larger tasks.
    measure
        ``"log_odds"``, ``"accuracy"`` or ``"production"``.
    learner
        Any prior or floor. The default is the poster's learner, which has neither.
    **options
        As for `sweep`.

    Returns
    -------
    AbruptnessMap
        For `plot_abruptness_map`, or for its layers.

    Examples
    --------
    >>> import dynamics as dy, phase as ph
    >>> task = dy.examples.four_candidates()
    >>> bool(ph.abruptness_map(task, resolution=10).abrupt.any())
    True
    """
    model = model_of(task, learner, reduce=False)
    centre, floor = model.start(through), model.learner.nonnegative
    seen = integrate(task, centre, until=viewing_time(task, []), learner=learner).weights
    plane = choose_plane(model, axes, centre, seen - centre)
    if limits is None:
        half = np.maximum(6 / harmony_scale(model, plane), 1.3 * np.abs(plane.project(centre)))
        limits = np.column_stack([-half * (not floor), half])
    if resolution is None:
        resolution = int(np.clip(np.sqrt(2e6 / len(task.candidates)), 24, 300))
    count = checks.whole(resolution, "resolution", 2)
    checks.affordable(count**2 * len(centre), "this map")
    x, y, starts = plane.grid(checked_limits(limits), count)
    starts = starts.reshape(count**2, -1)
    if floor:
        starts[np.abs(starts) < 1e-12] = 0
    found = sweep(task, starts, measure=measure, learner=learner, **options)
    proved = measure == "log_odds" and not floor and not task.hidden
    radius = safe_radius(task, learner=learner) if proved else 0.0
    outline = _outline(
        model, plane, radius, farthest=2 * np.hypot(np.abs(x).max(), np.abs(y).max())
    )
    ratio, abrupt = (values.reshape(count, count) for values in (found.ratio, found.abrupt))
    return AbruptnessMap(plane, x, y, ratio, abrupt, radius, outline, found)


def _outline(model: Model, plane: Plane, radius: float, farthest: float) -> Floats:
    """An ellipse, or a band if a direction in the plane changes nothing."""
    axes, offset = plane.axes @ model.directions, plane.origin @ model.directions
    centre = -np.linalg.lstsq(axes.T, offset, rcond=1e-9)[0]
    room = radius**2 - np.sum((offset + centre @ axes) ** 2)
    if room <= 0:
        return np.empty((0, 2))
    stretch, principal = np.linalg.eigh(axes @ axes.T)
    radii = np.minimum(np.sqrt(room / stretch.clip(1e-30)), 100 * farthest)
    angles = np.linspace(0, 2 * np.pi, 201)
    return centre + np.column_stack([np.cos(angles), np.sin(angles)]) * radii @ principal.T
