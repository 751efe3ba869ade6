"""Order of acquisition: criteria reached, weights overtaken, and U-shaped curves."""

from __future__ import annotations

from dataclasses import dataclass, field

import numpy as np

from dynamics.model import layout_of
from dynamics.solvers import Trajectory, by_candidate
from dynamics.util import Columns, Floats, Ints, Result, Tabular, checks, polynomial

NOISE = 1e-8


@dataclass(frozen=True, eq=False, repr=False)
class Acquisition(Tabular):
    """For each input that trains, in order of acquisition. Times are infinite if never reached."""

    inputs: list[str] = field(repr=False)
    time: Floats  # when its attested output first reaches the criterion
    dip: Floats  # the deepest fall in that probability that is later made good; 0 if none
    dip_time: Floats  # of the bottom of that U; NaN if none

    def columns(self) -> Columns:
        return {"input": self.inputs, "time": self.time, "dip": self.dip, "dip_time": self.dip_time}


@dataclass(frozen=True, repr=False)
class Overtaking(Result):
    time: float
    riser: str
    passed: str


def acquisition(run: Trajectory, criterion: float = 0.9) -> Acquisition:
    """When each input's attested output reaches `criterion`, and whether its curve is U-shaped.

    Several attested outputs count together; where all are attested, the most frequent count.
    """
    if not 0 < checks.positive(criterion, "criterion") < 1:
        raise ValueError(f"criterion must be between 0 and 1; found {criterion}")
    flow, times = layout_of(run.task).flow, run.path.fine_times(1)
    inputs, training = flow.inputs, flow.training
    all_attested = inputs.spread(inputs.max(-training)) < 0
    wanted = np.where(all_attested, training >= inputs.spread(inputs.max(training)), training > 0)
    trains = np.flatnonzero(flow.mass[inputs.firsts, 0])
    p = by_candidate(run.model, run.path(times), lambda p: inputs.sum(p * wanted)[trains])

    reached = p >= criterion
    when = np.where(reached[0], 0.0, np.inf)
    later = np.flatnonzero(reached.any(axis=0) & ~reached[0])
    when[later] = _crossings(times, p[:, later] - criterion, reached[:, later].argmax(axis=0) - 1)
    rim = np.minimum(np.maximum.accumulate(p), np.maximum.accumulate(p[::-1])[::-1])
    dip = (rim - p).max(axis=0)
    dip_time = np.where(dip > 100 * NOISE, times[(rim - p).argmax(axis=0)], np.nan)
    order = np.argsort(when, kind="stable")
    names = [str(run.task.input_names[x]) for x in trains[order]]
    return Acquisition(
        names, when[order], np.where(dip > 100 * NOISE, dip, 0)[order], dip_time[order]
    )


def overtakings(run: Trajectory, constraint: str | None = None) -> list[Overtaking]:
    """Every moment at which one weight passes another, in order; or those of one `constraint`."""
    names, times = run.task.constraints, run.path.fine_times(1)
    weights, found = run.path(times), []
    for i in range(len(names)) if constraint is None else [run.task.constraint_index(constraint)]:
        others = np.arange(i + 1 if constraint is None else 0, len(names))
        gaps = weights[:, [i]] - weights[:, others]
        # Weights that are level to within the solver's error keep the order that they had.
        clear = np.maximum.accumulate((np.abs(gaps) > NOISE) * np.arange(len(times))[:, None])
        signs = np.take_along_axis(np.sign(gaps) * (np.abs(gaps) > NOISE), clear, axis=0)
        before, columns = np.nonzero(signs[:-1] * signs[1:] < 0)
        crossed = _crossings(times, gaps[:, columns], before)
        for time, j, sign in zip(crossed, others[columns], signs[before, columns], strict=True):
            riser, passed = (i, j) if sign < 0 else (j, i)
            found.append(Overtaking(float(time), names[riser], names[passed]))
    return sorted(found, key=lambda event: event.time)


def _crossings(times: Floats, gaps: Floats, steps: Ints) -> Floats:
    """Where each column is 0 in its given step, by a cubic through the solver's points."""
    if not len(steps):
        return np.empty(0)
    from scipy.interpolate import CubicSpline
    from scipy.optimize.elementwise import find_root

    cubics = CubicSpline(times, gaps).c[::-1, steps, np.arange(len(steps))]
    bracket = np.zeros(len(steps)), np.diff(times)[steps]
    found = find_root(lambda x, *terms: polynomial(terms, x), bracket, args=tuple(cubics))
    return times[steps] + np.where(found.success, found.x, 0)
