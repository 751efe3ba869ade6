"""The edge of the abrupt region in a plane of starts."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from dynamics.model import MaxEnt, model_of
from dynamics.tasks import Start, Task
from dynamics.util import Columns, Floats, Tabular, checks, named_columns

from .planes import Direction, Plane
from .survey import survey_plane


@dataclass(frozen=True, eq=False, repr=False)
class Boundary(Tabular):
    """A contour in a plane of starts: a sequence of curves, and a table of their points.

    Attributes
    ----------
    plane, ratio
        Where it lies, and of what it is the contour.
    curves
        Each branch, as rows of (x, y). `starts` has the same points as weights.

    Examples
    --------
    >>> import dynamics as dy, phase as ph
    >>> edge = ph.abrupt_boundary(dy.examples.four_candidates(), resolution=10)
    >>> edge[0].shape[1], edge.starts[0].shape[1]
    (2, 4)
    """

    plane: Plane
    ratio: float
    curves: list[Floats] = field(repr=False)
    task: Task = field(repr=False)

    @property
    def starts(self) -> list[Floats]:
        return [*map(self.plane.lift, self)]

    def __iter__(self) -> Iterator[Floats]:
        return iter(self.curves)

    def __len__(self) -> int:
        return len(self.curves)

    def __getitem__(self, index: int) -> Floats:
        return self.curves[index]

    def columns(self) -> Columns:
        points = np.vstack([np.empty((0, 2)), *self])
        branch = np.repeat(np.arange(len(self)), np.array([*map(len, self)], int))
        weights = named_columns("start", self.task.constraints, self.plane.lift(points))
        return {"branch": branch, "x": points[:, 0], "y": points[:, 1], **weights}


def abrupt_boundary(
    task: Task,
    *,
    axes: Sequence[Direction] | None = None,
    through: Start = None,
    ratio: float = 1.0,
    limits: ArrayLike | None = None,
    resolution: int | None = None,
    measure: str = "log_odds",
    learner: MaxEnt | None = None,
    **options: Any,
) -> Boundary:
    """The edge of the abrupt region in a plane, with each point found to 1e-6.

    Parameters
    ----------
    task
        What is to be learned.
    axes, through, limits
        The plane, as for `abruptness_map`.
    ratio
        Above 1, the contour of that ratio of peak to initial rate. An abrupt curve that starts flat
        or falling is beyond every contour.
    resolution
        Of the grid that finds the branches. One that fits between its points is missed.
    measure
        ``"log_odds"``, ``"accuracy"`` or ``"production"``.
    learner
        Any prior or floor. The default is the poster's learner, which has neither.
    **options
        As for `sweep`.

    Returns
    -------
    Boundary
        With a curve for each branch.

    Examples
    --------
    >>> import dynamics as dy, phase as ph
    >>> len(ph.abrupt_boundary(dy.examples.four_candidates(), resolution=15))
    2
    """
    if checks.positive(ratio, "ratio") < 1:
        raise ValueError(f"ratio must be at least 1; found {ratio}")
    model = model_of(task, learner, reduce=False)
    survey = survey_plane(model, axes, through, limits, resolution, measure=measure, **options)
    return Boundary(survey.plane, ratio, survey.contour(ratio, tolerance=2e-7), task)
