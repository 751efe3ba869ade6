"""The numbers behind a map of abruptness over a plane of starts."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from dynamics.bounding import brief_safe_radius
from dynamics.model import MaxEnt, Model, model_of
from dynamics.tasks import Start, Task
from dynamics.util import Columns, Floats, Tabular, checks

from ..sweeps import Sweep
from .planes import Direction, Plane
from .survey import survey_plane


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
    boundary
        The branches of the abrupt region's edge, to a small part of a cell.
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
    boundary: list[Floats] = field(repr=False)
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
    covering: float = 1.0,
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
    covering
        About how many seconds to spend on proving a larger safe ball.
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
    seconds = checks.positive(covering, "covering", or_zero=True, limit=1e4)
    model = model_of(task, learner, reduce=False)
    survey = survey_plane(model, axes, through, limits, resolution, measure=measure, **options)
    (plane, x, y, found, _), floor = survey, model.learner.nonnegative
    proved = measure == "log_odds" and not floor and not task.hidden
    radius = brief_safe_radius(task, learner, seconds) if proved else 0.0
    outline = _outline(
        model, plane, radius, farthest=2 * np.hypot(np.abs(x).max(), np.abs(y).max())
    )
    ratio, abrupt = (values.reshape(len(y), len(x)) for values in (found.ratio, found.abrupt))
    edge = survey.contour(1.0, tolerance=max(x[1] - x[0], y[1] - y[0]) / 30)
    return AbruptnessMap(plane, x, y, ratio, abrupt, radius, outline, edge, found)


def _outline(model: Model, plane: Plane, radius: float, farthest: float) -> Floats:
    """An ellipse, or a band if a direction in the plane changes nothing."""
    if not model.moves.all() and np.vstack([plane.axes, plane.origin])[:, ~model.moves].any():
        return np.empty((0, 2))  # the ball has no width along a weight that never moves
    duals = model.directions / model.unit[:, None] ** 2
    axes, offset = plane.axes @ duals, plane.origin @ duals
    centre = -np.linalg.lstsq(axes.T, offset, rcond=1e-9)[0]
    room = radius**2 - np.sum((offset + centre @ axes) ** 2)
    if room <= 0:
        return np.empty((0, 2))
    stretch, principal = np.linalg.eigh(axes @ axes.T)
    radii = np.minimum(np.sqrt(room / stretch.clip(1e-30)), 100 * farthest)
    angles = np.linspace(0, 2 * np.pi, 201)
    return centre + np.column_stack([np.cos(angles), np.sin(angles)]) * radii @ principal.T
