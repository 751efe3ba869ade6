"""The learner's ODE for a user's own solver."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np

from ..tasks import Start, Task
from ..util import Array, Floats, checks, namespace
from .equation import Flow
from .layout import layout_of
from .learners import MaxEnt
from .model import Model, model_of
from .replicator import Replicator, replicator_of
from .weight_space import WeightSpace

COORDINATES = ("weights", "replicator")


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
        y, layout = namespace(y).asarray(y), layout_of(self.task)
        size = self.task.scores.shape[COORDINATES.index(self.coordinates)]
        if y.shape != (size,):
            raise ValueError(f"the state needs shape ({size},); found {y.shape}")
        arrays = self._model.flow, layout.order, layout.unsort
        if not isinstance(y, np.ndarray):
            from ..util.jax_settings import for_user

            y = y if y.dtype.kind == "f" else y.astype(float)
            arrays = for_user(arrays, y.dtype)
        return y, *arrays

    def rhs(self, t: Any, y: Array, args: Any = None) -> Array:
        """dy/dt."""
        y, flow, order, unsort = self._prepared(y)
        if self.coordinates == "weights":
            return WeightSpace(flow).rhs(t, y)
        return Replicator(flow).rhs(t, y[order])[unsort]

    def jacobian(self, t: Any, y: Array, args: Any = None) -> Array:
        """∂(dy/dt)/∂y."""
        y, flow, order, unsort = self._prepared(y)
        if self.coordinates == "weights":
            return WeightSpace(flow).jacobian(t, y)
        return Replicator(flow).jacobian(t, y[order])[unsort][:, unsort]

    def state(self, start: Start = None) -> Floats:
        """The state of a learner with the weights `start`."""
        weights = self._model.start(start)
        if self.coordinates == "weights":
            return weights
        return Replicator(self._model.flow).state(weights)[layout_of(self.task).unsort]

    def __repr__(self) -> str:
        return f"VectorField({self.task!r}, coordinates={self.coordinates!r})"


def vector_field(
    task: Task, coordinates: str = "weights", *, learner: MaxEnt | None = None
) -> VectorField:
    """The learner's ODE in ``"weights"`` or ``"replicator"`` coordinates, for your own solver."""
    model = model_of(task, learner, reduce=False)
    if checks.one_of(coordinates, COORDINATES, "coordinates") == "replicator":
        replicator_of(model)
    return VectorField(task, coordinates, model)
