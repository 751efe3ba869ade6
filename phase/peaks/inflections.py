"""Inflections of a learning curve: where its rate stops rising or stops falling."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from dynamics.model import MaxEnt, Measure, expand, model_of
from dynamics.solvers import DEFAULT_UNTIL, NODES, Trajectory, crossing
from dynamics.tasks import Start, Task
from dynamics.util import Floats, Result, chebyshev, checks

from .piecewise_curve import Arc, arcs, arcs_of
from .verdict import initial_point

STEP_ERROR = 1e-12  # tighter than a peak needs, since a close pair is a small thing
TRUST = 10  # how many times its noise the acceleration must be, for its sign to count


@dataclass(frozen=True, repr=False)
class Inflection(Result):
    """A moment at which a curve's rate stops rising, or stops falling.

    Attributes
    ----------
    time, rate, value
        Of the curve, there.
    kind
        ``"fastest"`` or ``"slowest"``.
    on_jump
        Whether the rate turns by a jump, as a weight reaches 0.

    Examples
    --------
    >>> import dynamics as dy, phase as ph
    >>> task = dy.examples.four_candidates()
    >>> ph.inflections(task, [6, -6, 0, 0])[0].kind
    'fastest'
    """

    time: float
    rate: float
    value: float
    kind: str
    on_jump: bool = False


class _Sign(NamedTuple):
    """A moment at which the rate is clearly rising, or clearly falling."""

    time: float
    rising: bool
    arc: int
    is_jump: bool = False


def inflections(
    task: Task,
    start: Start = None,
    *,
    until: float = DEFAULT_UNTIL,
    measure: str = "log_odds",
    learner: MaxEnt | None = None,
) -> list[Inflection]:
    """Every inflection of a learning curve, however close together.

    Parameters
    ----------
    task
        What is to be learned.
    start
        The weights at t = 0: an array, or a mapping from constraint names with the rest 0.
    until
        How far to look.
    measure
        ``"log_odds"``, ``"accuracy"`` or ``"production"``.
    learner
        Any prior or floor. The default is the poster's learner, which has neither.

    Returns
    -------
    list of Inflection
        In time order.

    Examples
    --------
    >>> import dynamics as dy, phase as ph
    >>> task = dy.examples.four_candidates()
    >>> [round(turn.time, 2) for turn in ph.inflections(task, [6, -6, 0, 0])]
    [11.56]
    """
    model = model_of(task, learner)
    measured, state = model.measured(measure), model.states(model.start(start))
    until = checks.positive(until, "until", or_zero=True, limit=checks.MAX_TIME)
    speed = initial_point(measured, state[:, None]).speed[0]
    return _turns(list(arcs(measured, state, until, STEP_ERROR * speed)), measured.measure)


def inflections_of(run: Trajectory, measure: str) -> list[Inflection]:
    """Those within the span of a finished run."""
    return _turns(arcs_of(run, measure), run.model.measure(measure))


def _turns(curve: list[Arc], measure: Measure) -> list[Inflection]:
    turns = (pair for pair in pairwise(_clear_signs(curve)) if pair[0].rising != pair[1].rising)
    return [_locate(curve, measure, before, after) for before, after in turns]


def _clear_signs(curve: list[Arc]) -> Iterator[_Sign]:
    nodes = chebyshev.grid(NODES).nodes
    for k, arc in enumerate(curve):
        if k and (jump := arc.jump_from(curve[k - 1])):
            yield _Sign(arc.start, jump > 0, k, is_jump=True)
        if np.abs(arc.series[2]).sum() <= TRUST * arc.noise[2]:
            continue
        # A close pair of roots may lie between two nodes, so look between the roots as well.
        zeros = arc.zeros(2)
        where = np.sort(np.concatenate([nodes, (zeros[1:] + zeros[:-1]) / 2]))
        acceleration = chebyshev.evaluate(arc.series[2], where)
        clear = np.abs(acceleration) > TRUST * arc.noise[2]
        for time, rising in zip(arc.time(where[clear]), acceleration[clear] > 0, strict=True):
            yield _Sign(time, rising, k)


def _locate(curve: list[Arc], measure: Measure, before: _Sign, after: _Sign) -> Inflection:
    def read(time: float, k: int) -> Floats:
        arc = curve[k]
        if arc.stiff:
            return chebyshev.evaluate(arc.series, (time - arc.start) / (arc.end - arc.start))
        step = next((step for step in arc.steps if step.end >= time), arc.steps[-1])
        reading = measure.read(expand(step.system.flow, step(np.array([time])), 1))
        return np.ravel([reading.value, *reading.rate])

    last = after.arc - after.is_jump

    def read_between(time: float) -> Floats:
        return read(time, next((k for k in range(before.arc, last) if curve[k].end >= time), last))

    if before.is_jump:
        time, (value, rate, _) = before.time, read(before.time, before.arc)
    else:
        time = after.time
        if not after.is_jump:
            time = crossing(lambda t: read_between(t)[2], before.time, after.time)
        value, rate, _ = read_between(time)
    kind = "fastest" if before.rising else "slowest"
    return Inflection(float(time), float(rate), float(value), kind, before.is_jump or after.is_jump)
