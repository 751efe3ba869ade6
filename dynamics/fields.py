"""The flow in weight space and in replicator coordinates, for any ODE solver."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from . import checks
from .arrays import Array, Floats, dense, namespace
from .flow import Flow
from .learners import MaxEnt
from .model import Model, model_of
from .softmax import Softmax
from .task import Start, Task

COORDINATES = ("weights", "replicator")


class Replicator(NamedTuple):
    """ṗ = p (f − p·f), with y = log p as the state: p itself is lost on a plateau."""

    flow: Flow

    def advanced(self, log_p: Array) -> tuple[Softmax, Softmax | None]:
        """p with its first derivative, for columns of log-probabilities."""
        choices, parses = self.flow.softmaxes(log_p)
        choices.extend(self.flow.scores.T @ self.flow.delta_rule(choices, parses))
        return choices, parses

    def rhs(self, t: Any, y: Array, args: Any = None) -> Array:
        return self.advanced(y[:, None])[0].growth[0][:, 0]

    def jacobian(self, t: Any, y: Array, args: Any = None) -> Array:
        flow, (choices, parses) = self.flow, self.advanced(y[:, None])
        checks.affordable(len(y) ** 2, "the Jacobian in replicator coordinates")
        centred = _deviations(flow.scores, choices)
        response = -flow.mass * choices.terms[0] * centred  # ∂g/∂y, transposed
        if parses is not None:
            response = response + flow.training * parses.terms[0] * _deviations(flow.scores, parses)
        same_input = flow.inputs.member_of[:, None] == flow.inputs.member_of
        return centred @ response.T - same_input * choices.terms[1].T

    def state(self, weights: Floats) -> Floats:
        return Softmax(self.flow.scores.T @ weights[:, None], self.flow.inputs).log[:, 0]


def _deviations(scores: Array, softmax: Softmax) -> Array:
    """Each candidate's scores less their expectation in its group: candidates by constraints."""
    within, columns = softmax.within, dense(scores).T
    return columns - within.spread(within.sum(softmax.terms[0] * columns))


def replicator(model: Model) -> Replicator:
    if not model.plain:
        raise ValueError(
            "replicator coordinates do not cover a prior or non-negative weights, which depend "
            "on more than the probabilities; use coordinates='weights'"
        )
    return Replicator(model.flow)


class Unreplicate:
    """Recovers states from log-probabilities. The flow moves only where some probability does."""

    def __init__(self, flow: Flow, state: Floats) -> None:
        self.inputs, self.origin = flow.inputs, state[:, None]
        self.harmonies = flow.scores.T @ self.origin
        checks.affordable(np.prod(flow.scores.shape), "replicator coordinates")
        self.inverse = np.linalg.pinv(self._relative(dense(flow.scores).T), rtol=1e-13)

    def _relative(self, rows: Floats) -> Floats:
        return rows - self.inputs.spread(rows[self.inputs.firsts])

    def __call__(self, log_p: Floats) -> Floats:
        return self.origin + self.inverse @ self._relative(log_p - self.harmonies)


@dataclass(frozen=True, eq=False)
class VectorField:
    """`rhs` and `jacobian` take NumPy or JAX arrays, in SciPy's or diffrax's calling style.

    The state is the weights, or the log-probabilities in the task's order of candidates.
    """

    task: Task
    coordinates: str
    _model: Model

    def _checked(self, y: Array) -> Array:
        y = namespace(y).asarray(y)
        size = self.task.scores.shape[COORDINATES.index(self.coordinates)]
        if y.shape != (size,):
            raise ValueError(f"the state needs shape ({size},); found {y.shape}")
        return y

    def rhs(self, t: Any, y: Array, args: Any = None) -> Array:
        """dy/dt."""
        y, geometry = self._checked(y), self.task.geometry
        if self.coordinates == "weights":
            return self._model.flow.rhs(t, y)
        return Replicator(self._model.flow).rhs(t, y[geometry.order])[geometry.unsort]

    def jacobian(self, t: Any, y: Array, args: Any = None) -> Array:
        """∂(dy/dt)/∂y."""
        y, geometry = self._checked(y), self.task.geometry
        if self.coordinates == "weights":
            return self._model.flow.jacobian(t, y)
        jacobian = Replicator(self._model.flow).jacobian(t, y[geometry.order])
        return jacobian[geometry.unsort][:, geometry.unsort]

    def state(self, start: Start = None) -> Floats:
        """The state of a learner with the weights `start`."""
        weights = self._model.start(start)
        if self.coordinates == "weights":
            return weights
        return Replicator(self._model.flow).state(weights)[self.task.geometry.unsort]

    def __repr__(self) -> str:
        return f"VectorField({self.task!r}, coordinates={self.coordinates!r})"


def vector_field(
    task: Task, coordinates: str = "weights", *, learner: MaxEnt | None = None
) -> VectorField:
    """The learner's ODE in ``"weights"`` or ``"replicator"`` coordinates, for your own solver."""
    model = model_of(task, learner, reduce=False)
    if checks.one_of(coordinates, COORDINATES, "coordinates") == "replicator":
        replicator(model)
    return VectorField(task, coordinates, model)
