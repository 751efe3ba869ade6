"""Judging sampled runs: is their mean curve abrupt by more than its sampling error?"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from dynamics.discrete import Simulation
from dynamics.model import MEASURE_NAMES
from dynamics.util import Result, checks


@dataclass(frozen=True, repr=False)
class Evidence(Result):
    """The stretch of a mean curve that most clearly rises faster than the first such stretch.

    Attributes
    ----------
    abrupt, p_value
        The verdict, corrected for the number of stretches tried.
    time, rate
        The middle of that stretch, and its slope.
    initial_rate, standard_error
        The first stretch's slope, and the error of the difference.
    recovery
        Whether it is abrupt, but the mean curve clearly fell first.
    measure
        The curve that was judged.

    Examples
    --------
    >>> import dynamics as dy, phase as ph
    >>> task = dy.examples.four_candidates()
    >>> ph.judge_runs(dy.simulate(task, updates=300)).abrupt
    False
    """

    abrupt: bool
    p_value: float
    time: float
    rate: float
    initial_rate: float
    standard_error: float
    recovery: bool
    measure: str


def judge_runs(runs: Simulation, *, measure: str = "log_odds", alpha: float = 0.05) -> Evidence:
    """Whether the mean curve of sampled runs is abrupt by more than its sampling error.

    This is not for planning an experiment. It sees each run's exact probabilities, where people
    give only right and wrong answers, so it promises far too much. Use `power`.

    Parameters
    ----------
    runs
        From `simulate`.
    measure
        ``"log_odds"``, ``"accuracy"`` or ``"production"``.
    alpha
        The most often that noise alone may pass.

    Returns
    -------
    Evidence
        For the clearest stretch.

    Notes
    -----
    Each stretch, of 1, 2, 4, ... saved intervals, must beat both 0 and the first stretch of its
    length, in a one-sided t-test over the runs with Bonferroni's correction.

    Examples
    --------
    >>> import dynamics as dy, phase as ph
    >>> task = dy.examples.four_candidates()
    >>> ph.judge_runs(dy.simulate(task, [6, -6, 0, 0], updates=300)).abrupt
    True
    """
    from scipy.special import stdtr

    curves, times = getattr(runs, checks.one_of(measure, MEASURE_NAMES, "measure")), runs.times
    if len(times) < 3 or (len(curves) < 10 and runs.batch is not None):
        raise ValueError(
            f"a verdict needs 10 runs and 3 saved times; found {len(curves)} and {len(times)}"
        )

    def chance(samples: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The p-value for each column's mean being above 0, and its standard error."""
        error = samples.std(axis=0) / np.sqrt(max(len(samples) - 1, 1))
        excess = samples.mean(axis=0) - 1e-9 * (1 + np.abs(curves).max()) / times[1]
        return stdtr(max(len(samples) - 1, 1), -excess / error.clip(1e-100)), error

    stretches = []
    for width in 2 ** np.arange(int(np.log2(len(times) - 1))):
        edges = times[::width]
        slopes = np.diff(curves[:, ::width]) / np.diff(edges)
        faster, error = chance(slopes[:, 1:] - slopes[:, :1])
        p, rates = np.maximum(faster, chance(slopes[:, 1:])[0]), slopes.mean(axis=0)
        first = np.full(len(p), rates[0])
        stretches.append([p, (edges[1:-1] + edges[2:]) / 2, rates[1:], first, error])
    p, time, rate, initial, error = np.hstack(stretches)
    p = np.minimum(p * len(p), 1)
    best = np.lexsort((-rate, np.maximum(p, alpha / 1000)))[0]
    abrupt, before = bool(p[best] <= alpha), times <= time[best]
    fell = chance(curves[:, :1] - curves[:, before])[0].min() * before.sum() <= alpha
    return Evidence(
        abrupt=abrupt,
        p_value=float(p[best]),
        time=float(time[best]),
        rate=float(rate[best]),
        initial_rate=float(initial[best]),
        standard_error=float(error[best]),
        recovery=abrupt and bool(fell),
        measure=measure,
    )
