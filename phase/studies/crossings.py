"""Finding when many sampled curves cross, all at once."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from dynamics.model import Model
from dynamics.solvers import Trajectory, by_candidate
from dynamics.util import Floats, Ints, polynomial

MOST_SAMPLES = 30_000_000  # times by candidates


def sampling_times(run: Trajectory) -> Floats:
    """As dense as the solver's steps, or twice that, unless the task is too large."""
    times = run.path.fine_times(2)
    count = max(min(len(times), MOST_SAMPLES // len(run.task.candidates)), 50)
    return np.unique(np.interp(np.linspace(0, len(times) - 1, count), np.arange(len(times)), times))


def form_probabilities(model: Model, weights: Floats) -> tuple[Floats, Ints]:
    """Each overt form's probability, on the last axis, in order of input; and its first parse."""
    forms, order = model.flow.forms, model.layout.order
    if forms is None:
        return by_candidate(model, weights, lambda p: p), order
    return by_candidate(model, weights, forms.sum), order[forms.firsts]


def crossings(times: Floats, steps: Ints, gaps: Callable[[Ints], Floats]) -> Floats:
    """Where each gap is 0 within its step, by a cubic through four samples.

    `gaps` takes an index into `times` for each of them, and gives their values there.
    """
    if not len(steps):
        return np.empty(0)
    rows = np.clip(steps - 1, 0, max(len(times) - 4, 0)) + np.arange(min(len(times), 4))[:, None]
    length = np.diff(times)[steps]
    x = ((times[rows] - times[steps]) / length).T
    cubics = np.linalg.solve(
        x[..., None] ** np.arange(len(rows)), np.array([*map(gaps, rows)]).T[..., None]
    )
    terms, low = [*cubics[..., 0].T], np.zeros(len(steps))
    sign = np.sign(polynomial(terms, low))
    for half in 0.5 ** np.arange(1, 50):  # bisection, as SciPy takes longer to import than to run
        low += half * (sign * polynomial(terms, low + half) > 0)
    return times[steps] + length * low
