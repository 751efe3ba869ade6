"""Learning curves: weights over time, and everything that can be read from them."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from . import checks
from .arrays import Array, Floats
from .flow import Expansion
from .model import Model
from .tables import Columns, Tabular, named_columns
from .task import Task

CELLS_AT_ONCE = 500_000  # candidates times lanes


def survey(
    model: Model, weights: Floats, read: Callable[[Expansion], Array], order: int = 0
) -> Any:
    """`read` at every point of an array with weights on its last axis, in bounded memory."""
    points = weights.reshape(-1, weights.shape[-1])
    size = max(1, CELLS_AT_ONCE // max(len(model.task.candidates), model.task.test.pair_count))
    parts = [
        read(model.flow.expand(model.states(points[first : first + size]).T, order)).T
        for first in range(0, max(len(points), 1), size)
    ]
    return np.concatenate(parts).reshape(weights.shape[:-1] + parts[0].shape[1:])[()]


@dataclass(frozen=True, eq=False, repr=False)
class Curves(Tabular):
    """One learner's weights at `times`, or many learners', with the learner as the first axis.

    The read-outs have the shape of `weights` without its last axis. Each is computed when it is
    first asked for.
    """

    times: Floats
    weights: Floats
    model: Model = field(repr=False)

    @property
    def task(self) -> Task:
        return self.model.task

    @cached_property
    def probabilities(self) -> Floats:
        """Each candidate's probability given its input, on the last axis."""
        checks.affordable(self.weights[..., 0].size * len(self.task.candidates), "probabilities")
        unsort = self.task.geometry.unsort
        return survey(self.model, self.weights, lambda at: at.choices.terms[0][unsort])

    @cached_property
    def log_likelihood(self) -> Floats:
        """Per token, without any prior's penalty."""
        return survey(self.model, self.weights, self.model.flow.log_likelihood)

    @cached_property
    def velocity(self) -> Floats:
        """g = dw/dt, with constraints on the last axis."""
        velocity = survey(self.model, self.weights, lambda at: at.velocity[0])
        return velocity if self.model.basis is None else velocity @ self.model.basis.T

    @cached_property
    def _log_odds(self) -> tuple[Floats, Floats]:
        return self._measured("log_odds")

    @cached_property
    def _accuracy(self) -> tuple[Floats, Floats]:
        return self._measured("accuracy")

    def _measured(self, name: str) -> tuple[Floats, Floats]:
        measure = self.model.measure(name)

        def read(at: Expansion) -> Floats:
            reading = measure.read(at)
            return np.array([reading.value, reading.rate[0]])

        value, rate = np.moveaxis(survey(self.model, self.weights, read), -1, 0)
        return value, rate

    @property
    def log_odds(self) -> Floats:
        """E[λ], the mean log-odds of the right answer."""
        return self._log_odds[0]

    @property
    def rate(self) -> Floats:
        """d/dt E[λ]."""
        return self._log_odds[1]

    @property
    def accuracy(self) -> Floats:
        """Proportion correct."""
        return self._accuracy[0]

    @property
    def accuracy_rate(self) -> Floats:
        return self._accuracy[1]

    def curve(self, measure: str) -> tuple[Floats, Floats]:
        """The value and the rate of ``"log_odds"`` or ``"accuracy"``."""
        self.model.measure(measure)
        return self._log_odds if measure == "log_odds" else self._accuracy

    def columns(self) -> Columns:
        names = ("log_odds", "rate", "accuracy", "accuracy_rate", "log_likelihood")
        return time_table(self, names, self.times, self.weights, self.task)


def time_table(
    result: Any, names: tuple[str, ...], times: Floats, weights: Floats, task: Task
) -> dict[str, Any]:
    """A row for each time, or for each learner and time."""
    table: dict[str, Any] = {}
    if weights.ndim == 3:
        table["run"] = np.repeat(np.arange(len(weights)), len(times))
    table["time"] = np.broadcast_to(times, weights.shape[:-1]).ravel()
    table |= {name: np.ravel(getattr(result, name)) for name in names}
    return table | dict(named_columns("weight", task.constraints, weights))
