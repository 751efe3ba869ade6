"""What averaging does to abrupt curves."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np

from dynamics.batch import ensemble
from dynamics.model import MaxEnt
from dynamics.tasks import Task
from dynamics.util import Columns, Floats, Tabular

from ..sweeps import Sweep, sweep


@dataclass(frozen=True, eq=False, repr=False)
class Population(Tabular):
    times: Floats
    curves: Floats  # learners by times
    mean: Floats
    mean_rate: Floats
    lags: Floats  # time since each learner's own peak
    aligned_mean: Floats  # of the abrupt learners; each waits at its first value until it starts
    aligned_rate: Floats
    peaks: Sweep

    def __repr__(self) -> str:
        return f"Population({len(self.curves)} learners, abrupt: {self.peaks.share()})"

    def columns(self) -> Columns:
        names = ("mean", "mean_rate", "lags", "aligned_mean", "aligned_rate")
        return {"time": self.times} | {name: getattr(self, name) for name in names}


def population(
    task: Task,
    starts: Any,
    *,
    until: float | None = None,
    measure: str = "log_odds",
    learner: MaxEnt | None = None,
) -> Population:
    """Individual curves, their mean, and the mean of the abrupt ones aligned on their peaks."""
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
