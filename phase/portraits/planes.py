"""Choosing a plane of weight space to look at."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from dynamics.model import LogOdds, Model, WeightSpace, layout_of
from dynamics.solvers import read_flow
from dynamics.tasks import Start, Task
from dynamics.util import Floats, Result, checks, complement, dense, shortened

Direction: TypeAlias = str | int | Start  # a constraint, or weights


@dataclass(frozen=True, eq=False, repr=False)
class Plane(Result):
    """The weights ``origin + (x, y) @ axes``. The axes are orthonormal, and normal to `origin`."""

    origin: Floats
    axes: Floats
    labels: tuple[str, str]

    def project(self, weights: Floats) -> Floats:
        return weights @ self.axes.T

    def lift(self, points: Floats) -> Floats:
        return self.origin + points @ self.axes

    def grid(self, limits: Floats, count: int) -> tuple[Floats, Floats, Floats]:
        """x, y, and the weights at each point: rows are y."""
        x, y = (np.linspace(low, high, count) for low, high in limits)
        return x, y, self.lift(np.stack(np.meshgrid(x, y), axis=-1))


def choose_plane(
    model: Model, axes: Sequence[Direction] | None, through: Floats, moves: Floats
) -> Plane:
    """The plane through `through` along `axes`: two constraints or directions, or a default.

    `moves` are how far the learners in the picture have come, at a moment in each row.
    """
    task = model.task
    if axes is None:
        chosen = _orthonormal(_suggestions(model, moves), len(task.constraints))
    else:
        if isinstance(axes, str) or len(axes) != 2:
            raise ValueError(f"axes needs two constraints or directions; found {axes!r}")
        chosen = _orthonormal((_direction(task, axis) for axis in axes), len(task.constraints))
        if not chosen.any(axis=1).all():
            raise ValueError("the two axes must be different directions, and not zero")
    measure = model.measure("log_odds")
    tested = isinstance(measure, LogOdds) and 0 < measure.gain < (1 + 1e-9) * measure.d @ chosen[0]
    labels = "test direction: " * bool(tested) + _label(task, chosen[0]), _label(task, chosen[1])
    return Plane(through - through @ chosen.T @ chosen, chosen, labels)


def harmony_scale(model: Model, plane: Plane) -> Floats:
    """For each axis, the most that a unit along it moves a harmony; 2 if it moves none."""
    reach = np.abs(model.flow.scores.T @ plane.axes.T).max(axis=0)
    return np.where(reach > 1e-9, reach, 2)


def checked_limits(limits: ArrayLike | None) -> Floats:
    found = checks.numbers(limits, "limits")
    if found.shape != (2, 2) or (found[:, 0] >= found[:, 1]).any():
        raise ValueError(f"limits must be ((left, right), (bottom, top)); found {limits!r}")
    return found


def _direction(task: Task, axis: Any) -> Floats:
    if isinstance(axis, int | np.integer):
        if not 0 <= axis < len(task.constraints):
            raise ValueError(f"an axis must be from 0 to {len(task.constraints) - 1}; found {axis}")
        axis = task.constraints[axis]
    named: Mapping[str, float] = {axis: 1.0} if isinstance(axis, str) else axis
    return task.weights(named, "an axis")


def _suggestions(model: Model, moves: Floats) -> Iterator[Floats]:
    """Directions worth drawing, best first."""
    task, m = model.task, len(model.task.constraints)
    flow, measure = layout_of(task).flow, model.measure("log_odds")
    if m <= 2 or model.learner.nonnegative:
        # The floor is plain to see only along constraints: take the two that move most.
        motion = np.ptp(moves, axis=0) if m > 2 else np.zeros(m)
        yield from np.eye(m)[np.sort(np.argsort(-motion, kind="stable")[:2])]
        return
    d = measure.d if isinstance(measure, LogOdds) else WeightSpace(flow).rhs(0, np.zeros(m))
    d = d / (np.linalg.norm(d) or 1)
    yield d
    # Across the test's direction: whatever the trajectories do that the test cannot see.
    basis = model.directions / model.unit[:, None]
    unseen = moves @ basis @ basis.T
    _, sizes, principal = np.linalg.svd(unseen - np.outer(unseen @ d, d), full_matrices=False)
    if sizes[0] > 1e-6:
        yield principal[0] * np.sign(principal[0][np.argmax(np.abs(principal[0]).round(6))])
    for j in np.argsort(-flow.training[:, 0], kind="stable")[:20]:
        yield -dense(flow.scores[:, [j]])[:, 0]
    yield from basis.T
    yield from complement(basis).T


def _orthonormal(directions: Iterator[Floats], size: int) -> Floats:
    """The first two that are independent. With one constraint, the second axis stays zero."""
    axes, count = np.zeros((2, size)), 0
    for direction in directions:
        rest = direction - direction @ axes.T @ axes
        if np.linalg.norm(rest) > 1e-6 * np.linalg.norm(direction):
            axes[count] = rest / np.linalg.norm(rest)
            if (count := count + 1) == 2:
                break
    return axes


def _label(task: Task, axis: Floats) -> str:
    terms = [i for i in np.argsort(-np.abs(axis).round(6), kind="stable") if abs(axis[i]) > 1e-6]
    if not terms:
        return "(no second constraint)"
    if len(terms) == 1 and axis[terms[0]] > 0:
        return f"weight of {shortened(task.constraints[terms[0]], 40)}"
    text, shown = "", 0
    for i in terms:
        name = shortened(task.constraints[i], 18)
        term = f" {'−' if axis[i] < 0 else '+'} {abs(axis[i]):.2g} {name}"
        if shown and len(text + term) > 38:
            break
        text, shown = text + term, shown + 1
    return text.removeprefix(" +").strip() + (" …" if shown < len(terms) else "")


def is_invariant(model: Model, plane: Plane, weights: Floats) -> bool:
    """Whether the flow at these points of the plane stays in it."""
    g = read_flow(model, weights, lambda at: at.velocity[0])
    return bool(np.abs(g - plane.project(g) @ plane.axes).max() <= 1e-7 * model.scale.extent)
