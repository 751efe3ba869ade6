"""The shape of a whole learning curve, and the span of time that shows it."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field
from weakref import WeakKeyDictionary

import numpy as np

from dynamics.solvers import NODES, Trajectory
from dynamics.tasks import Task
from dynamics.util import Floats, Result, chebyshev

from .find_peak import viewing_time
from .piecewise_curve import arcs_of
from .spurts import LEAST_RISE, Spurt, spurts_along

NEARLY_ALL = 0.97  # of a curve's change


@dataclass(frozen=True, repr=False)
class Fall(Result):
    """A curve's deepest drop from an earlier height."""

    begin: float
    end: float  # when nearly all of it is over
    top: float
    bottom: float


@dataclass(frozen=True, eq=False, repr=False)
class Shape(Result):
    """What a reader would say of one curve."""

    measure: str
    initial_value: float
    final_value: float  # infinite if it visibly goes on like log t
    spurts: list[Spurt]
    fall: Fall | None  # if one is deep enough to see
    half_time: float  # when it first has made half of its change; 0 if there is none to see
    end_time: float  # when nearly all of that is over
    times: Floats = field(repr=False)  # enough to draw it smoothly


_SHAPES: WeakKeyDictionary[Trajectory, dict[str, Shape]] = WeakKeyDictionary()


def shape_of(run: Trajectory, measure: str) -> Shape:
    """Within the span of `run`. For the shape as a whole, give it a `whole_run`."""
    known = _SHAPES.setdefault(run, {})  # a table and a figure of one run both need it
    if measure not in known:
        known[measure] = _traced(run, measure)
    return known[measure]


def _traced(run: Trajectory, measure: str) -> Shape:
    curve, visible = arcs_of(run, measure), LEAST_RISE[measure] / 5
    if not curve:
        value = float(run.curve(measure)[0][0])
        return Shape(measure, value, value, [], None, 0.0, 0.0, run.times)
    nodes = chebyshev.grid(NODES).nodes
    times = np.concatenate([arc.time(nodes) for arc in curve])
    values = np.concatenate([arc.samples[0] for arc in curve])
    found, final = spurts_along(curve, LEAST_RISE[measure]), float(values[-1])
    last_decade = final - np.interp(times[-1] / 10, times, values)

    drawdown = np.maximum.accumulate(values) - values
    bottom, fall = int(np.argmax(drawdown)), None
    if drawdown[bottom] >= visible:
        begin = np.flatnonzero(drawdown[:bottom] <= 1e-6 * drawdown[bottom])[-1]
        end = begin + np.argmax(drawdown[begin:] >= NEARLY_ALL * drawdown[bottom])
        fall = Fall(*map(float, (times[begin], times[end], values[begin], values[bottom])))

    half_time = end_time = 0.0
    if measure == "log_odds" and abs(last_decade) > visible:
        final = np.copysign(np.inf, last_decade)
    elif (change := np.ptp(values)) >= visible / 10:
        half_time = times[np.argmax(np.abs(values - values[0]) >= change / 2)]
        end_time = times[np.flatnonzero(np.abs(values - final) > (1 - NEARLY_ALL) * change)[-1] + 1]
    return Shape(measure, float(values[0]), final, found, fall, half_time, end_time, times)


def span_of(task: Task, shapes: Iterable[Shape]) -> float:
    """A round time that is past every spurt, and nearly all of every curve's change."""
    ends = [0.0]
    for shape in shapes:
        ends += [1.05 * shape.end_time, *(1.3 * spurt.end for spurt in shape.spurts)]
    return float(f"{max(ends):.2g}") or viewing_time(task, [])


def linear_until(shapes: Iterable[Shape], span: float) -> float | None:
    """Where a time axis should turn logarithmic, if these curves' time scales differ widely."""
    events = [span]
    for shape in shapes:
        events += [spurt.time for spurt in shape.spurts]
        events += [shape.half_time or span, span if shape.fall is None else shape.fall.end]
    earliest = max(min(events), 1e-7 * span)
    return 10 ** np.floor(np.log10(earliest)) if earliest < span / 20 else None
