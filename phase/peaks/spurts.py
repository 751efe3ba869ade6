"""Spurts: the sharp rises that a reader sees in a learning curve."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from dynamics.model import MaxEnt, model_of
from dynamics.solvers import Trajectory, collocated, integrate, suits_collocation
from dynamics.tasks import Start, Task
from dynamics.util import Floats, Result, chebyshev, checks

from .piecewise_curve import Arc, arcs_of

LEAST_RISE = {"log_odds": 0.25, "accuracy": 0.05, "production": 0.05}


@dataclass(frozen=True, repr=False)
class Spurt(Result):
    """A sharp rise in a learning curve.

    Attributes
    ----------
    time, rate, value
        Where it is fastest.
    begin, end
        The interval on which the rate is at least half as great.
    rise
        Of the curve, over that interval.

    Examples
    --------
    >>> import dynamics as dy, phase as ph
    >>> task = dy.examples.four_candidates()
    >>> ph.spurts(task, [6, -6, 0, 0], measure="log_odds")
    [Spurt(time=11.5568, rate=0.204401, begin=7.04..., end=19.18..., rise=1.92..., value=0.998...)]
    """

    time: float
    rate: float
    begin: float
    end: float
    rise: float
    value: float


def spurts(
    task: Task,
    start: Start = None,
    *,
    measure: str = "production",
    least: float | None = None,
    learner: MaxEnt | None = None,
    until: float | None = None,
) -> list[Spurt]:
    """The sharp rises that a reader would see in a learning curve.

    Parameters
    ----------
    task
        What is to be learned.
    start
        The weights at t = 0: an array, or a mapping from constraint names with the rest 0.
    measure
        ``"log_odds"``, ``"accuracy"`` or ``"production"``.
    least
        The least rise that counts: by default 0.05 for a proportion, and 0.25 for log-odds.
    learner
        Any prior or floor. The default is the poster's learner, which has neither.
    until
        How far to look. By default, until learning is long over.

    Returns
    -------
    list of Spurt
        In time order.

    Notes
    -----
    Take a local peak of the rate, and the interval around it on which the rate is at least half as
    great. That is a spurt if the peak is the greatest there, the interval begins after t = 0, and
    the curve rises over it by `least`. So the rate has at least doubled, and the unit of time does
    not matter.

    Examples
    --------
    >>> import dynamics as dy, phase as ph
    >>> task = dy.examples.dutch_syllables()
    >>> [round(spurt.time, 1) for spurt in ph.spurts(task, [100, 100, 100, 100, 0])]
    [80.8, 146.9, 303.7]
    """
    least = least if least is None else checks.positive(least, "least")
    run = whole_run(task, start, learner, until)
    curve = arcs_of(run, measure)
    return spurts_along(curve, least or LEAST_RISE[measure])


def whole_run(
    task: Task, start: Start, learner: MaxEnt | None, until: float | None = None
) -> Trajectory:
    """The trajectory until learning is long over, unless `until` is given."""
    model = model_of(task, learner)
    if until is None:
        # The rarest datum must undo the start, and the weakest prior must have its way.
        (extent, steepness), pulls = model.scale, model.flow.stiffness()
        distance = 1 + extent * np.abs(model.start(start)).max()
        rarest = task.training[task.training > 0].min()
        slowest = max(
            1e4 * distance / rarest, 50 * steepness / pulls[pulls > 0].min(initial=np.inf)
        )
        # Much later, the rounding in the gradient would show in the curve.
        until = min(min(slowest, 1e11 + 1e3 * distance) / steepness, checks.MAX_TIME)
    if suits_collocation(model.compact):
        return collocated(model, model.start(start), checks.moments([until])[0])
    return integrate(task, start, times=[0, until], learner=learner)


def turning_points(curve: list[Arc], row: int) -> Floats:
    """Rows of time, value, rate and arc: at each arc's ends, and where `row` of it vanishes."""
    places = (np.concatenate([[0], arc.zeros(row), [1]]) for arc in curve)
    pieces = enumerate(zip(curve, places, strict=True))
    return np.hstack([np.vstack([arc.at(x), np.full(len(x), k)]) for k, (arc, x) in pieces])


def spurts_along(curve: list[Arc], least: float) -> list[Spurt]:
    if not curve:
        return []
    points = times, values, rates, _ = turning_points(curve, 2)  # the rate is monotone in between
    found, claimed = [], np.zeros(len(times), bool)
    for top in np.argsort(-rates, kind="stable"):
        if claimed[top] or rates[top] <= 0:
            continue
        slow = np.flatnonzero(rates < rates[top] / 2)
        before, after = slow[slow < top].max(initial=-1), slow[slow > top].min(initial=len(times))
        is_greatest = not claimed[before + 1 : after].any()
        claimed[before + 1 : after] = True
        if not is_greatest or before < 0 or times[top] == times[-1]:
            continue
        begin, low = _half_way(curve, points[:, before : before + 2], rates[top] / 2)
        end, high = _half_way(curve, points[:, after - 1 : after + 1], rates[top] / 2)
        if high - low >= least:
            found.append(
                Spurt(*map(float, (times[top], rates[top], begin, end, high - low, values[top])))
            )
    return sorted(found, key=lambda spurt: spurt.time)


def _half_way(curve: list[Arc], points: Floats, rate: float) -> tuple[float, float]:
    """The time and the value at which the curve passes `rate` between two turning points."""
    times, values, _, owners = points
    if len(owners) < 2 or owners[0] != owners[1]:  # at the end of the run, or by a jump
        return times[0], values[0]
    arc = curve[int(owners[0])]
    ends = (times - arc.start) / (arc.end - arc.start)
    excess = arc.series[1] - rate * (np.arange(len(arc.series[1])) == 0)
    places = np.clip([*chebyshev.roots(excess), *ends], *ends)
    where = places[np.abs(chebyshev.evaluate(excess, places)).argmin()]
    return tuple(arc.at(np.array([where]))[:2, 0])


def times_across(spurt: Spurt) -> Floats:
    """Enough to draw it."""
    return np.append(np.linspace(spurt.begin, spurt.end, 21), spurt.time)
