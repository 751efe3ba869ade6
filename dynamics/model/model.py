"""A task and a learner together, in the coordinates that the solvers use."""

from __future__ import annotations

from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..tasks import Start, Starts, Task
from ..util import EPS, Array, Floats, checks, is_sparse
from .ceilings import Ceiling
from .equation import Floor, Flow, Prior
from .layout import layout_of
from .learners import MaxEnt, check_floor
from .measures import MEASURE_NAMES, Measure, accuracy_ceiling, forced_choice_measure
from .production import production_ceiling, production_measure, right_candidates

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
    ceiling: Ceiling


class Model:
    """`flow` moves a *state*: the weights, or their coordinates in `basis` where there is one.

    The basis is orthonormal, so distances and speeds are the same in both. With plasticities ρ the
    state is w / √ρ instead, in which the flow is a plain gradient again, and every proof holds.
    Without `reduce`, the state is always the weights.
    """

    def __init__(self, task: Task, learner: MaxEnt, reduce: bool) -> None:
        layout = layout_of(task)
        self.task, self.learner, self.layout, self.flow = task, learner, layout, layout.flow
        self.basis: Floats | None = None
        self._measures: dict[str, Measure] = {}
        self._measured: dict[str, MeasuredFlow] = {}
        self.plasticity = rho = learner.rates(task)
        self.stretch: Floats | None = None  # weights per unit of the state
        steepness, stiffness = layout.steepness, np.zeros(1)
        if rho is not None and reduce:
            self.stretch, mask = self.unit, None if rho.all() else (rho > 0)[:, None] * 1.0
            self.flow = self.flow._replace(scores=self.reduced(self.flow.scores), plasticity=mask)
        elif rho is not None:
            self.flow = self.flow._replace(plasticity=rho[:, None])
        if learner.prior is not None:
            mean, stiffness = learner.prior.pull(task)
            stiffness = stiffness * self.moves
            prior = Prior(
                self.states(mean)[:, None], self.reduced(self.reduced(stiffness[:, None]))
            )
            self.flow = self.flow._replace(prior=prior)
        if learner.nonnegative:
            self.flow = self.flow._replace(floor=Floor())
        fastest = 1.0 if rho is None else rho.max() or 1.0
        steepness = fastest * (steepness + stiffness.max())
        self.scale = Scale(layout.extent * fastest**0.5, max(steepness, 1e-100))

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
        return (
            self.learner.prior is None and not self.learner.nonnegative and self.plasticity is None
        )

    @property
    def moves(self) -> np.ndarray:
        """Which weights have any plasticity."""
        return (
            np.ones(len(self.task.constraints), bool)
            if self.plasticity is None
            else self.plasticity > 0
        )

    @property
    def unit(self) -> Floats:
        """How much of each weight makes a unit of distance: √ρ, or 1 if it never moves."""
        return np.sqrt(np.where(self.moves, 1.0 if self.plasticity is None else self.plasticity, 1))

    @property
    def euclidean(self) -> Model:
        """The model whose flow is a plain gradient, as the bounds need."""
        return self if self.plasticity is None else Model(self.task, self.learner, reduce=True)

    def reduced(self, columns: Array) -> Array:
        """From scores, or gradients with respect to the weights, to those for the state."""
        if self.stretch is not None:
            stretched = columns * self.stretch[:, None]
            return stretched.tocsc() if is_sparse(stretched) else stretched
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
        if self.stretch is not None:
            return weights / self.stretch
        return weights if self.basis is None else np.tensordot(weights, self.basis, 1)

    def weights(self, states: Floats, start: Floats) -> Floats:
        """The reverse. Directions outside the basis keep their values from `start`."""
        if self.basis is None:
            return self.moved(states)
        return start + np.tensordot(states - self.states(start), self.basis.T, 1)

    def moved(self, changes: Floats) -> Floats:
        """From changes of the state, on the last axis, to those of the weights."""
        if self.stretch is not None:
            return changes * self.stretch
        return changes if self.basis is None else changes @ self.basis.T

    def slopes(self, gradients: Floats) -> Floats:
        """From gradients with respect to the state, on the last axis, to those for the weights."""
        return self.moved(gradients) if self.stretch is None else gradients / self.stretch

    @property
    def directions(self) -> Floats:
        """Columns of unit distance, along which it counts. With a prior or floor, all do."""
        return self.layout.basis if self.plain else np.diag(self.unit)[:, self.moves]

    def distance(self, differences: Floats) -> Floats:
        """The length of each difference of weights, less what changes no probability."""
        if self.plain:
            return np.linalg.norm(differences @ self.directions, axis=-1)
        for_ever = differences[..., ~self.moves].any(axis=-1)
        return np.where(for_ever, np.inf, np.linalg.norm(differences / self.unit, axis=-1))[()]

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
        if name not in self._measured:
            measure, layout = self.measure(name), self.layout
            ceiling = Ceiling(measure.gain)
            if name == "production":
                ceiling = production_ceiling(layout, self.flow, measure.gain)
            elif name == "accuracy":
                ceiling = accuracy_ceiling(
                    layout, self.flow, self.reduced(layout.items), measure.gain
                )
            self._measured[name] = MeasuredFlow(self.compact, self.scale, measure, ceiling)
        return self._measured[name]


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
    if learner.prior is not None or learner.plasticity is not None:  # arrays make no key
        return Model(task, learner, reduce)
    models, key = task.cache, (learner, reduce)
    if key not in models:
        models[key] = Model(task, learner, reduce)
    return models[key]
