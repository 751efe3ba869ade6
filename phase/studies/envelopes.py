"""The band around the zero-start curve that no nearby learner can leave."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np

from dynamics.batch import ensemble
from dynamics.bounding import Bounds, bounds
from dynamics.model import MaxEnt, model_of
from dynamics.solvers import Curves, integrate
from dynamics.tasks import Task
from dynamics.util import Result, checks

from ..peaks import viewing_time


@dataclass(frozen=True, eq=False, repr=False)
class Envelope(Result):
    bounds: Bounds
    centre: Curves  # from zero
    learners: Curves  # from random starts at exactly the distance


def envelope(
    task: Task,
    distance: float,
    *,
    count: int = 30,
    until: float | None = None,
    seed: Any = 0,
    learner: MaxEnt | None = None,
) -> Envelope:
    """`bounds` at a distance, with the curves of `count` learners to hold against them."""
    limits, model = bounds(task, distance, learner=learner), model_of(task, learner)
    basis, rng = model.directions, np.random.default_rng(seed)
    # Projected, since LAPACK builds differ in the basis that they choose, and a seed should not.
    starts = rng.normal(size=(checks.whole(count, "count"), len(basis))) @ basis @ basis.T
    starts *= distance / np.linalg.norm(starts, axis=1, keepdims=True).clip(1e-300)
    starts = np.abs(starts) if model.learner.nonnegative else starts
    runs = ensemble(task, starts, until=until or viewing_time(task, []), learner=learner)
    return Envelope(limits, integrate(task, times=runs.times, learner=learner), runs)
