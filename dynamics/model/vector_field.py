"""The flow in weight space and in replicator coordinates, for any ODE solver."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from ..tasks import Start, Task
from ..util import Array, Floats, checks, dense, namespace
from .equation import Flow, Modes
from .learners import MaxEnt
from .model import Model, model_of
from .softmax import Softmax

COORDINATES = ("weights", "replicator")


class Replicator(NamedTuple):
    """ṗ = p (f − p·f), with y = log p as the state: p itself is lost on a plateau."""

    flow: Flow

    def advanced(self, log_p: Array) -> tuple[Softmax, Softmax | None]:
        """p with its first derivative, for columns of log-probabilities."""
        choices, parses = self.flow.softmaxes(log_p)
        choices.extend(self.flow.scores.T @ self.flow.delta_rule(choices, parses))
        return choices, parses

    def velocity(self, log_p: Array) -> Array:
        return self.advanced(log_p)[0].growth[0]

    def rhs(self, t: Any, y: Array, args: Any = None) -> Array:
        return self.velocity(y[:, None])[:, 0]

    def jacobian(self, t: Any, y: Array, args: Any = None) -> Array:
        checks.affordable(len(y) ** 2, "the Jacobian in replicator coordinates")
        choices, parses = self.advanced(y[:, None])
        centred, response = self._factors(choices, parses)
        member_of = self.flow.inputs.member_of
        return centred @ response.T - (member_of[:, None] == member_of) * choices.terms[1].T

    def modes(self, log_p: Floats) -> Modes:
        """Those of the Jacobian's low-rank part. The rest only keeps each input normalised."""
        centred, response = self._factors(*self.flow.softmaxes(log_p))
        rates, vectors = np.linalg.eigh(-response.T @ centred)
        kept = rates > 1e-14 * rates.max()
        rates, vectors = rates[kept], vectors[:, kept]
        return Modes(rates, centred @ vectors, -response @ vectors / rates)

    def _factors(self, choices: Softmax, parses: Softmax | None) -> tuple[Array, Array]:
        """∂ẏ/∂g and the transpose of ∂g/∂y, both candidates by constraints."""
        flow, centred = self.flow, choices.deviations(self.flow.scores)
        response = -flow.mass * choices.terms[0] * centred
        if parses is not None:
            response = response + flow.training * parses.terms[0] * parses.deviations(flow.scores)
        return centred, response

    def state(self, weights: Floats) -> Floats:
        return Softmax(self.flow.scores.T @ weights[:, None], self.flow.inputs).log[:, 0]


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

    def _prepared(self, y: Array) -> tuple[Array, Flow, Array, Array]:
        """The state, with the flow and the candidates' order in the same kind of array."""
        y, geometry = namespace(y).asarray(y), self.task.geometry
        size = self.task.scores.shape[COORDINATES.index(self.coordinates)]
        if y.shape != (size,):
            raise ValueError(f"the state needs shape ({size},); found {y.shape}")
        arrays = self._model.flow, geometry.order, geometry.unsort
        if not isinstance(y, np.ndarray):
            from ..util.jax_settings import for_user

            y = y if y.dtype.kind == "f" else y.astype(float)
            arrays = for_user(arrays, y.dtype)
        return y, *arrays

    def rhs(self, t: Any, y: Array, args: Any = None) -> Array:
        """dy/dt."""
        y, flow, order, unsort = self._prepared(y)
        if self.coordinates == "weights":
            return flow.rhs(t, y)
        return Replicator(flow).rhs(t, y[order])[unsort]

    def jacobian(self, t: Any, y: Array, args: Any = None) -> Array:
        """∂(dy/dt)/∂y."""
        y, flow, order, unsort = self._prepared(y)
        if self.coordinates == "weights":
            return flow.jacobian(t, y)
        return Replicator(flow).jacobian(t, y[order])[unsort][:, unsort]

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
