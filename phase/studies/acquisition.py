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
    """When each input that trains is learned, in that order.

    Attributes
    ----------
    inputs
        Their names.
    time
        When each first reaches the criterion; infinite if it never does.
    dip, dip_time
        The deepest fall that is later made good, and when its bottom is. They are 0 and NaN if
        there is none.

    Examples
    --------
    >>> import dynamics as dy, phase as ph
    >>> task = dy.examples.dutch_syllables()
    >>> ph.acquisition(dy.integrate(task, [10, 10, 10, 10, 0])).inputs[:2]
    ['CV', 'CVC']
    """

    inputs: list[str] = field(repr=False)
    time: Floats
    dip: Floats
    dip_time: Floats

    def columns(self) -> Columns:
        return {"input": self.inputs, "time": self.time, "dip": self.dip, "dip_time": self.dip_time}


@dataclass(frozen=True, repr=False)
class Overtaking(Result):
    """One weight passing another.

    Attributes
    ----------
    time, riser, passed
        When, which ends up higher, and which lower.

    Examples
    --------
    >>> import dynamics as dy, phase as ph
    >>> task = dy.examples.dutch_syllables()
    >>> ph.overtakings(dy.integrate(task, [10, 10, 10, 10, 0]), "Faith")[0].passed
    '*Coda'
    """

    time: float
    riser: str
    passed: str


def acquisition(run: Trajectory, criterion: float = 0.9) -> Acquisition:
    """When each input is learned, and whether its curve is U-shaped.

    Parameters
    ----------
    run
        A trajectory from `integrate`.
    criterion
        The probability that its attested output must reach.

    Returns
    -------
    Acquisition
        In order of time.

    Examples
    --------
    >>> import dynamics as dy, phase as ph
    >>> task = dy.examples.dutch_syllables()
    >>> ph.acquisition(dy.integrate(task, [10, 10, 10, 10, 0])).time[:2].round()
    array([ 0., 14.])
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
    """Every moment at which one weight passes another.

    Parameters
    ----------
    run
        A trajectory from `integrate`.
    constraint
        Only those that involve this one.

    Returns
    -------
    list of Overtaking
        In time order.

    Examples
    --------
    >>> import dynamics as dy, phase as ph
    >>> task = dy.examples.dutch_syllables()
    >>> run = dy.integrate(task, [10, 10, 10, 10, 0])
    >>> [round(event.time, 1) for event in ph.overtakings(run, "Faith")]
    [8.7, 15.0, 26.4, 27.1]
    """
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
