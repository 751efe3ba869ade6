"""The band around the zero-start curve that no nearby learner can leave."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from dynamics.batch import ensemble
from dynamics.bounding import Bounds, bounds
from dynamics.model import MaxEnt, model_of
from dynamics.solvers import Curves, integrate
from dynamics.tasks import Seed, Task
from dynamics.util import Result, checks

from ..peaks import viewing_time


@dataclass(frozen=True, eq=False, repr=False)
class Envelope(Result):
    """The band around the curve from zero that no nearby learner can leave.

    Attributes
    ----------
    bounds
        The band's half-widths.
    centre, learners
        The curves from zero, and from random starts at exactly the distance.

    Examples
    --------
    >>> import dynamics as dy, phase as ph
    >>> task = dy.examples.four_candidates()
    >>> ph.envelope(task, 0.5, count=5).learners.log_odds.shape
    (5, 201)
    """

    bounds: Bounds
    centre: Curves
    learners: Curves


def envelope(
    task: Task,
    distance: float,
    *,
    count: int = 30,
    until: float | None = None,
    seed: Seed = 0,
    learner: MaxEnt | None = None,
) -> Envelope:
    """`bounds` at a distance from zero, with learners to hold against them.

    Parameters
    ----------
    task
        What is to be learned.
    distance, count
        How far from zero the learners start, and how many there are.
    until
        How far to follow them.
    seed
        Of the random numbers.
    learner
        Any prior or floor. The default is the poster's learner, which has neither.

    Returns
    -------
    Envelope
        For `plot_envelope`.

    Examples
    --------
    >>> import dynamics as dy, phase as ph
    >>> task = dy.examples.four_candidates()
    >>> found = ph.envelope(task, 0.5)
    >>> bool(abs(found.learners.rate - found.centre.rate).max() < found.bounds.rate_gap)
    True
    """
    limits, model = bounds(task, distance, learner=learner), model_of(task, learner)
    basis, rng = model.directions, np.random.default_rng(seed)
    # Projected, since LAPACK builds differ in the basis that they choose, and a seed should not.
    starts = rng.normal(size=(checks.whole(count, "count"), len(basis))) @ basis @ basis.T
    starts *= distance / np.linalg.norm(starts / model.unit, axis=1, keepdims=True).clip(1e-300)
    starts = np.abs(starts) if model.learner.nonnegative else starts
    runs = ensemble(task, starts, until=until or viewing_time(task, []), learner=learner)
    return Envelope(limits, integrate(task, times=runs.times, learner=learner), runs)
