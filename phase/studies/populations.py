"""What averaging does to abrupt curves."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from dynamics.batch import ensemble
from dynamics.model import MaxEnt
from dynamics.tasks import Starts, Task
from dynamics.util import Columns, Floats, Tabular

from ..sweeps import Sweep, sweep


@dataclass(frozen=True, eq=False, repr=False)
class Population(Tabular):
    """Many learners' curves, averaged in two ways.

    Attributes
    ----------
    times, curves
        Learners by times.
    mean, mean_rate
        Over all the learners.
    lags, aligned_mean, aligned_rate
        Over the abrupt learners, against the time since each one's own peak. Each waits at its
        first value until it starts.
    peaks
        Each learner's.

    Examples
    --------
    >>> import dynamics as dy, phase as ph
    >>> task = dy.examples.four_candidates()
    >>> ph.population(task, [[4, -4, 0, 0], [9, -9, 0, 0]]).curves.shape
    (2, 201)
    """

    times: Floats
    curves: Floats
    mean: Floats
    mean_rate: Floats
    lags: Floats
    aligned_mean: Floats
    aligned_rate: Floats
    peaks: Sweep

    def __repr__(self) -> str:
        return f"Population({len(self.curves)} learners, abrupt: {self.peaks.share()})"

    def columns(self) -> Columns:
        names = ("mean", "mean_rate", "lags", "aligned_mean", "aligned_rate")
        return {"time": self.times} | {name: getattr(self, name) for name in names}


def population(
    task: Task,
    starts: Starts,
    *,
    until: float | None = None,
    measure: str = "log_odds",
    learner: MaxEnt | None = None,
) -> Population:
    """What averaging does to abrupt curves.

    Parameters
    ----------
    task
        What is to be learned.
    starts
        One start in each row. A data frame goes by its column names.
    until
        How far to follow them. The default passes nearly all the peaks.
    measure
        ``"log_odds"``, ``"accuracy"`` or ``"production"``.
    learner
        Any prior or floor. The default is the poster's learner, which has neither.

    Returns
    -------
    Population
        Individual curves, their mean, and their mean aligned on the peaks.

    Examples
    --------
    >>> import dynamics as dy, phase as ph
    >>> task = dy.examples.four_candidates()
    >>> found = ph.population(task, [[x, -x, 0, 0] for x in (4, 9, 20)])
    >>> bool(found.mean_rate.max() < 0.6 * found.aligned_rate.max())
    True
    """
    peaks = sweep(task, starts, measure=measure, learner=learner)
    if not len(peaks):
        raise ValueError("a population needs at least one start")
    late = np.quantile(peaks.time[peaks.abrupt], 0.95) if peaks.abrupt.any() else 10.0
    runs = ensemble(task, starts, until=until or 1.5 * late, learner=learner)
    times, (values, rates) = runs.times, runs.curve(measure)
    lags = times * 2 / 3 - times[-1] / 3
    chosen = np.flatnonzero(peaks.abrupt & (peaks.time + lags[-1] <= times[-1] * (1 + 1e-12)))
    aligned = np.full((2, len(lags)), 0.0 if chosen.size else np.nan)
    for k in chosen:
        aligned[0] += np.interp(peaks.time[k] + lags, times, values[k]) / chosen.size
        aligned[1] += np.interp(peaks.time[k] + lags, times, rates[k], left=0) / chosen.size
    return Population(
        times, values, values.mean(axis=0), rates.mean(axis=0), lags, aligned[0], aligned[1], peaks
    )
