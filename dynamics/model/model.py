"""A task and a learner together, in the coordinates that the solvers use."""

from __future__ import annotations

from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..tasks import Start, Starts, Task
from ..util import EPS, Array, Floats, checks, is_sparse
from .equation import Floor, Flow, Prior
from .layout import layout_of
from .learners import MaxEnt, check_floor
from .measures import MEASURE_NAMES, Measure, forced_choice_measure
from .production import production_measure, right_candidates

RTOL = 3e-14  # just above the least that SciPy accepts


class Scale(NamedTuple):
    """Rough sizes of the gradient and the curvature, for setting tolerances."""

    extent: float
    steepness: float

    def rounding(self) -> float:
        """The rounding in a computed gradient."""
        return 4 * EPS * self.extent

    def least_speed(self, size: Array) -> Array:
        """The speed that a solver cannot tell from rest, at weights whose norm is `size`."""
        return 4 * self.rounding() + 4 * RTOL * self.steepness * size


class MeasuredFlow(NamedTuple):
    """A measure with the flow that drives it: all that a search needs, and light to send."""

    flow: Flow
    scale: Scale
    measure: Measure


class Model:
    """`flow` moves a *state*: the weights, or their coordinates in `basis` where there is one.

    The basis is orthonormal, so distances and speeds are the same in both.
    """

    def __init__(self, task: Task, learner: MaxEnt, reduce: bool) -> None:
        layout = layout_of(task)
        self.task, self.learner, self.layout, self.flow = task, learner, layout, layout.flow
        self.basis: Floats | None = None
        self._measures: dict[str, Measure] = {}
        steepness = layout.steepness
        if learner.prior is not None:
            mean, stiffness = learner.prior.pull(task)
            self.flow = self.flow._replace(prior=Prior(mean[:, None], stiffness[:, None]))
            steepness += stiffness.max()
        if learner.nonnegative:
            self.flow = self.flow._replace(floor=Floor())
        self.scale = Scale(layout.extent, max(steepness, 1e-100))

        m, n = task.scores.shape
        most = n - len(task.input_names) + 2 * task.test.pair_count * bool(task.test.held_out)
        if reduce and self.plain and most < m and not is_sparse(self.flow.scores):
            # Spare dimensions stay, as zeros, so that tasks of one shape share compiled code.
            spare = max(most - layout.basis.shape[1], 0 if layout.basis.size else 1)
            self.basis = np.pad(layout.basis, ((0, 0), (0, spare)))
            self.flow = self.flow._replace(scores=self.reduced(self.flow.scores))

    @cached_property
    def compact(self) -> Flow:
        """`flow`, quicker to evaluate, for whatever needs no single candidate's probability."""
        return self.layout.compact(self.flow)

    @property
    def plain(self) -> bool:
        return self.learner.prior is None and not self.learner.nonnegative

    def reduced(self, columns: Array) -> Array:
        return columns if self.basis is None else np.ascontiguousarray((columns.T @ self.basis).T)

    def start(self, start: Start) -> Floats:
        weights = self.task.weights(start)
        check_floor(self.task, self.learner, weights)
        return weights

    def starts(self, starts: Starts) -> Floats:
        rows = self.task.weight_rows(starts)
        check_floor(self.task, self.learner, rows)
        return rows

    def states(self, weights: Floats) -> Floats:
        """From weights on the last axis, to states on the last axis."""
        return weights if self.basis is None else np.tensordot(weights, self.basis, 1)

    def weights(self, states: Floats, start: Floats) -> Floats:
        """The reverse. Directions outside the basis keep their values from `start`."""
        if self.basis is None:
            return states
        return start + np.tensordot(states - self.states(start), self.basis.T, 1)

    @property
    def directions(self) -> Floats:
        """Orthonormal columns along which distance counts. A prior or a floor makes all count."""
        return self.layout.basis if self.plain else np.eye(len(self.task.constraints))

    def distance(self, differences: Floats) -> Floats:
        """The length of each difference of weights, less what changes no probability."""
        return np.linalg.norm(differences @ self.directions if self.plain else differences, axis=-1)

    def measure(self, name: str) -> Measure:
        checks.one_of(name, MEASURE_NAMES, "measure")
        if name not in self._measures:
            scores = self.reduced(self.layout.items)
            self._measures[name] = (
                production_measure(self.layout, scores)
                if name == "production"
                else forced_choice_measure(name, self.layout, scores)
            )
        return self._measures[name]

    @cached_property
    def measure_names(self) -> tuple[str, ...]:
        """Those that this task's test defines."""
        try:
            right_candidates(self.layout)
        except ValueError:
            return MEASURE_NAMES[:2]
        return MEASURE_NAMES

    def measured(self, name: str) -> MeasuredFlow:
        return MeasuredFlow(self.compact, self.scale, self.measure(name))


def model_of(
    task: Task, learner: MaxEnt | None = None, *, reduce: bool = True, limit_only: bool = False
) -> Model:
    """The model, kept with the task so that repeated calls do not rebuild it.

    With `limit_only`, the caller needs where learning ends, and not the way there.
    """
    if not isinstance(task, Task):
        raise ValueError(f"expected a Task, as from read_tableau; found {type(task).__name__}")
    if not isinstance(learner, MaxEnt | None):
        raise ValueError(f"only MaxEnt learners have a flow; for {learner!r}, use simulate")
    if (source := task.source) and (
        why := source.changes_limit if limit_only else source.changes_path
    ):
        raise ValueError(why)
    learner = learner or MaxEnt()
    if learner.prior is not None:  # its arrays or mappings may have changed since last time
        return Model(task, learner, reduce)
    models, key = task.cache, (learner, reduce)
    if key not in models:
        models[key] = Model(task, learner, reduce)
    return models[key]
