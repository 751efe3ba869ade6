"""Weights that pass one another."""

from __future__ import annotations

from dataclasses import dataclass
from functools import partial

import numpy as np

from dynamics.solvers import Trajectory
from dynamics.util import Floats, Ints, Result

from .crossings import crossings

NOISE = 1e-8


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
        crossed = crossings(times, before, partial(_entries, gaps, columns))
        for time, j, sign in zip(crossed, others[columns], signs[before, columns], strict=True):
            riser, passed = (i, j) if sign < 0 else (j, i)
            found.append(Overtaking(float(time), names[riser], names[passed]))
    return sorted(found, key=lambda event: event.time)


def _entries(table: Floats, columns: Ints, rows: Ints) -> Floats:
    return table[rows, columns]
