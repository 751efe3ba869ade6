"""The numbers behind a portrait of weight space."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import contourpy
import numpy as np
from numpy.typing import ArrayLike

from dynamics.fitting import equilibrium
from dynamics.model import Expansion, MaxEnt, Model, model_of
from dynamics.solvers import integrate, read_flow
from dynamics.tasks import Start, Starts, Task
from dynamics.util import Floats, Result, checks, norms

from .orbits import Orbit, orbits
from .planes import Direction, Plane, checked_limits, choose_plane, is_invariant


@dataclass(frozen=True, eq=False, repr=False)
class Rest(Result):
    """The equilibrium as the plane shows it. Exactly one of the three is set."""

    points: Floats | None = None  # one in each row
    line: tuple[Floats, Floats] | None = None  # a point, and a neutral direction through it
    escape: Floats | None = None  # the direction of an optimum at infinity


@dataclass(frozen=True, eq=False, repr=False)
class WeightPortrait(Result):
    """The flow on a plane of weight space. Grids have y first, and curves are lists of branches.

    Attributes
    ----------
    plane, invariant
        The plane, and whether the flow stays in it. If not, the field is a slice's and the orbits
        are projected.
    x, y, velocity, speed, rate
        The grid, and the flow on it: NaN below a floor.
    rest
        The equilibrium, as the plane shows it.
    measure
        The curve that `rate` belongs to.
    nullclines
        Of x, and of y.
    peak_curve, trough_curve
        Where the acceleration is 0, at a greatest rate and at a least.
    orbits
        The trajectories.

    Examples
    --------
    >>> import dynamics as dy, phase as ph
    >>> task = dy.examples.four_candidates()
    >>> ph.weight_portrait(task, resolution=20).invariant
    True
    """

    plane: Plane
    invariant: bool
    x: Floats
    y: Floats
    velocity: Floats
    speed: Floats
    rate: Floats
    rest: Rest
    measure: str
    nullclines: tuple[list[Floats], list[Floats]] = field(repr=False)
    peak_curve: list[Floats] = field(repr=False)
    trough_curve: list[Floats] = field(repr=False)
    orbits: list[Orbit] = field(repr=False)


def weight_portrait(
    task: Task,
    starts: Starts | Start = None,
    *,
    axes: Sequence[Direction] | None = None,
    through: Start = None,
    limits: ArrayLike | None = None,
    until: float | None = None,
    measure: str = "log_odds",
    learner: MaxEnt | None = None,
    resolution: int | None = None,
) -> WeightPortrait:
    """The numbers for a portrait of weight space.

    Parameters
    ----------
    task
        What is to be learned.
    starts
        One start or several. By default, zero and three around it.
    axes
        Two constraints or directions. By default: the test's direction, and the main motion across
        it.
    through
        A point of the plane. The default is the mean of the starts.
    limits
        ``((left, right), (bottom, top))``. By default they frame what is drawn.
    until
        How far to follow them.
    measure
        ``"log_odds"``, ``"accuracy"`` or ``"production"``.
    learner
        Any prior or floor. The default is the poster's learner, which has neither.
    resolution
        Grid points along each axis. By default, fewer on larger tasks.

    Returns
    -------
    WeightPortrait
        For `plot_weight_portrait`, or for its layers.

    Examples
    --------
    >>> import dynamics as dy, phase as ph
    >>> task = dy.examples.four_candidates()
    >>> ph.weight_portrait(task, [6, -6, 0, 0], resolution=20).speed.shape
    (20, 20)
    """
    model = model_of(task, learner, reduce=False)
    shown = orbits(model, starts, until, measure)
    seen = np.vstack([orbit.run.weights for orbit in shown] or [model.start(through)])
    centre = np.mean([o.run.weights[0] for o in shown], 0) if shown and through is None else through
    moves = np.vstack([orbit.run.weights - orbit.run.weights[0] for orbit in shown] or [0 * seen])
    plane = choose_plane(model, axes, model.start(centre), moves)
    rest = _rest(model, plane, shown)
    limits = (
        _framing(model, plane.project(seen), rest) if limits is None else checked_limits(limits)
    )
    if resolution is None:
        resolution = int(np.clip(np.sqrt(2e7 / max(task.scores.shape)), 21, 161))
    checks.affordable(
        checks.whole(resolution, "resolution", 2) ** 2 * len(plane.origin), "this grid"
    )
    x, y, weights = plane.grid(limits, resolution)
    read_out = model.measure(measure)

    def read(at: Expansion) -> Floats:
        g = at.velocity[0]
        return np.array(
            [*(plane.axes @ g), norms(g), *read_out.read(at).rate, *(plane.axes @ at.gradient[0])]
        )

    values = read_flow(model, weights, read, order=1)
    if model.learner.nonnegative:
        values[weights.min(axis=-1) < -1e-12] = np.nan
    _, _, speed, rate, acceleration, dx, dy = np.moveaxis(values, -1, 0)
    noise = 100 * model.scale.rounding()
    turning = _zero_lines(x, y, acceleration, noise * read_out.gain * model.scale.steepness)

    def falling(points: Floats) -> np.ndarray:
        here = plane.lift(points)
        step = 1e-4 / model.scale.steepness * read_flow(model, here, lambda at: at.velocity[0])
        ahead, behind = read_flow(model, np.array([here + step, here - step]), read, order=1)[
            ..., 4
        ]
        return ahead < behind

    peaks = [falling(line) for line in turning]
    return WeightPortrait(
        plane=plane,
        invariant=is_invariant(model, plane, weights[::8, ::8]) and _contains(model, plane, seen),
        x=x,
        y=y,
        velocity=values[..., :2],
        speed=speed,
        rate=rate,
        rest=rest,
        measure=measure,
        nullclines=(_zero_lines(x, y, dx, noise), _zero_lines(x, y, dy, noise)),
        peak_curve=_parts(turning, peaks),
        trough_curve=_parts(turning, [~peak for peak in peaks]),
        orbits=shown,
    )


def _contains(model: Model, plane: Plane, weights: Floats) -> bool:
    return bool(model.distance(weights - plane.lift(plane.project(weights))).max() < 1e-6)


def _zero_lines(x: Floats, y: Floats, z: Floats, noise: float) -> list[Floats]:
    """Every branch of z = 0, except where z is only rounding all around."""
    from scipy.ndimage import maximum_filter

    lost = np.isnan(z) | (maximum_filter(np.nan_to_num(np.abs(z)), size=3) <= noise)
    z = np.ma.array(np.where(np.abs(z) <= noise, 0, z), mask=lost)
    lines: Any = contourpy.contour_generator(x, y, z, line_type="Separate").lines(0)
    return [line for line in lines if np.ptp(line, axis=0).any()]


def _parts(lines: list[Floats], kept: list[np.ndarray]) -> list[Floats]:
    parts = []
    for line, keep in zip(lines, kept, strict=True):
        edges = np.flatnonzero(np.diff(keep, prepend=False, append=False)).reshape(-1, 2)
        parts += [line[first:last] for first, last in edges if last - first > 1]
    return parts


def _rest(model: Model, plane: Plane, shown: list[Orbit]) -> Rest:
    task, learner = model.task, model.learner
    starts = [orbit.run.weights[0] for orbit in shown] or [
        np.maximum(plane.origin, 0) if learner.nonnegative else plane.origin
    ]
    best = equilibrium(task, starts[0], learner=learner)
    if not best.finite:
        return Rest(escape=plane.project(best.escape))
    if best.unique and not task.hidden:
        return Rest(points=plane.project(best.weights[None]))
    _, sizes, directions = np.linalg.svd(plane.project(best.neutral))
    if (sizes > 1e-6).sum() == 1:
        return Rest(line=(plane.project(best.weights), directions[0]))
    # No one line shows them all, so each trajectory gets its own end.
    options: dict[str, Any] = {"times": [1e8], "learner": learner}
    ends = [integrate(task, start, **options).weights[0] for start in starts]
    return Rest(points=plane.project(np.array(ends)))


def _framing(model: Model, points: Floats, rest: Rest) -> Floats:
    """Limits that hold the trajectories, and the equilibrium unless it is far away."""
    least = 2 / np.sqrt(max(model.scale.steepness, 1e-6))
    size = max(np.ptp(points, axis=0).max(), least)
    for point in [rest.line[0]] if rest.line else [] if rest.points is None else rest.points:
        if np.linalg.norm(points - point, axis=1).min() < 2 * size:
            points = np.vstack([points, point])
    middle, spans = (points.max(axis=0) + points.min(axis=0)) / 2, np.ptp(points, axis=0)
    half = 0.6 * np.maximum(spans, max(spans.max() / 2, least))
    limits = np.column_stack([middle - half, middle + half])
    return np.maximum(limits, 0) if model.learner.nonnegative else limits
