"""Learning curves: weights over time, and everything that can be read from them."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from ..model import MEASURE_NAMES, Expansion, Model, expand, layout_of, read_still
from ..tasks import Task
from ..util import Array, Columns, Floats, Tabular, checks, named_columns

CELLS_AT_ONCE = 200_000  # candidates times lanes
RATE_NAMES = {"log_odds": "rate", "accuracy": "accuracy_rate", "production": "production_rate"}


def in_parts(
    model: Model,
    weights: Floats,
    read: Callable[[Floats], Array],
    states: Callable[[Floats], Floats] | None = None,
) -> Any:
    """`read` of the states at every point of an array of weights, in bounded memory.

    Given a map from their columns to `states`, the points may be in other coordinates.
    """
    states = states or (lambda columns: model.states(columns.T).T)
    points = weights.reshape(-1, weights.shape[-1])
    if not len(points):
        one = in_parts(model, np.zeros(points.shape[1]), read, states)
        return np.empty(weights.shape[:-1] + one.shape)
    size = max(1, CELLS_AT_ONCE // max(len(model.task.candidates), model.task.test.pair_count))
    firsts = range(0, len(points), size)
    parts = [read(states(points[first : first + size].T)).T for first in firsts]
    return np.concatenate(parts).reshape(weights.shape[:-1] + parts[0].shape[1:])[()]


def read_flow(
    model: Model, weights: Floats, read: Callable[[Expansion], Array], order: int = 0
) -> Any:
    """`read` of the flow at every point, for what needs no single candidate's probability."""
    return in_parts(model, weights, lambda states: read(expand(model.compact, states, order)))


def by_candidate(
    model: Model, weights: Floats, read: Callable[[Floats], Array], order: int = 0
) -> Any:
    """`read` of the sorted candidates' probabilities at every point; at order 1, of their rates."""

    def terms(states: Floats) -> Floats:
        if order:
            return expand(model.flow, states, order).choices.terms[order]
        return model.layout.probabilities(model.flow, model.compact, states)

    return in_parts(model, weights, lambda states: read(terms(states)))


@dataclass(frozen=True, eq=False, repr=False)
class Curves(Tabular):
    """One learner's weights over time, or many learners', with all that can be read from them.

    The read-outs (each measure, its rate, and `log_likelihood`) have the shape
    of `weights` without its last axis. Each is computed when it is first asked for.

    Attributes
    ----------
    times
        The learning rate times the number of updates.
    weights
        By time and constraint, after a first axis of learners if there are many.

    Examples
    --------
    >>> import dynamics as dy, numpy as np
    >>> task = dy.examples.four_candidates()
    >>> dy.ensemble(task, np.eye(4), times=[0, 1, 2]).accuracy.shape
    (4, 3)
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
        unsort = layout_of(self.task).unsort
        return by_candidate(self.model, self.weights, lambda p: p[unsort])

    @cached_property
    def log_likelihood(self) -> Floats:
        """Per token, without any prior's penalty."""
        return self._read_flow(self.model.compact.log_likelihood)

    @cached_property
    def velocity(self) -> Floats:
        """g = dw/dt, with constraints on the last axis."""
        velocity = self._read_flow(lambda at: at.velocity[0])
        return self.model.moved(velocity)

    @cached_property
    def log_odds(self) -> Floats:
        """E[λ], the mean log-odds of the right answer."""
        return self._value("log_odds")

    @cached_property
    def rate(self) -> Floats:
        """d/dt E[λ]."""
        return self._rate("log_odds")

    @cached_property
    def accuracy(self) -> Floats:
        """Proportion correct."""
        return self._value("accuracy")

    @cached_property
    def accuracy_rate(self) -> Floats:
        return self._rate("accuracy")

    @cached_property
    def production(self) -> Floats:
        """The chance of producing a right answer."""
        return self._value("production")

    @cached_property
    def production_rate(self) -> Floats:
        return self._rate("production")

    def _read(self, read: Callable[[Floats], Array]) -> Floats:
        return in_parts(self.model, self.weights, read)

    def _read_flow(self, read: Callable[[Expansion], Array]) -> Floats:
        return self._read(lambda states: read(self.model.compact.at(states)))

    def _value(self, name: str) -> Floats:
        measure = self.model.measure(name)
        return self._read(lambda states: read_still(measure, states).value)

    def _rate(self, name: str) -> Floats:
        measure = self.model.measure(name)
        return self._read_flow(lambda at: measure.read(at).rate[0])

    def curve(self, measure: str) -> tuple[Floats, Floats]:
        """The value and the rate of a measure."""
        rate = RATE_NAMES[checks.one_of(measure, MEASURE_NAMES, "measure")]
        return getattr(self, measure), getattr(self, rate)

    def columns(self) -> Columns:
        names = ("log_odds", "rate", "accuracy", "accuracy_rate", "log_likelihood")
        table = time_table(self, names, self.times, self.weights, self.task)
        if "production" in self.model.measure_names:
            table |= {n: np.ravel(getattr(self, n)) for n in ("production", "production_rate")}
        return table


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
