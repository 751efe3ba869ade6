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
    """The learner's ODE, on NumPy or JAX arrays, in SciPy's or diffrax's calling style.

    ``rhs(t, y)`` is dy/dt, ``jacobian(t, y)`` is its derivative, and ``state(start)`` is a first y.

    Attributes
    ----------
    task
        What is learned.
    coordinates
        The state is the weights, or the log-probabilities in the task's order of candidates.

    Examples
    --------
    >>> import dynamics as dy, numpy as np
    >>> task = dy.examples.four_candidates()
    >>> dy.vector_field(task).rhs(0, np.zeros(4))
    array([ 0.25,  0.25, -0.25, -0.25])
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
        return Replicator(self._model.flow).state(self._model.states(weights))[
            layout_of(self.task).unsort
        ]

    def __repr__(self) -> str:
        return f"VectorField({self.task!r}, coordinates={self.coordinates!r})"


def vector_field(
    task: Task, coordinates: str = "weights", *, learner: MaxEnt | None = None
) -> VectorField:
    """The learner's ODE, for your own solver.

    Parameters
    ----------
    task
        What is to be learned.
    coordinates
        ``"weights"`` gives ẇ = C (p⁺ − p). ``"replicator"`` gives d/dt log p = f − p·f, with f =
        Cᵀẇ.
    learner
        Any prior or floor. The default is the poster's learner, which has neither.

    Returns
    -------
    VectorField
        With `rhs`, `jacobian` and `state`.

    Examples
    --------
    >>> import dynamics as dy
    >>> from scipy.integrate import solve_ivp
    >>> task = dy.examples.four_candidates()
    >>> field = dy.vector_field(task)
    >>> solve_ivp(field.rhs, (0, 1), field.state()).y[:, -1].round(2)
    array([ 0.22,  0.22, -0.22, -0.22])
    """
    model = model_of(task, learner, reduce=False)
    if checks.one_of(coordinates, COORDINATES, "coordinates") == "replicator":
        replicator_of(model := model.euclidean)
    return VectorField(task, coordinates, model)
