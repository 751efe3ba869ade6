"""The greatest rate of one learning curve, over all time."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from dynamics.model import MaxEnt, MeasuredFlow, layout_of, model_of
from dynamics.tasks import Start, Task
from dynamics.util import Floats, SolverError

from .piecewise_curve import Arc, arcs
from .verdict import Findings, InitialPoint, RunningPeak, horizon, initial_point, judge

STEP_ERROR = 1e-10  # in the velocity, as a share of the initial speed


@dataclass(frozen=True, repr=False)
class Peak(Findings[float, bool]):
    """The greatest rate of a learning curve, and the verdict on it.

    Attributes
    ----------
    time, rate
        Of the peak. The time is infinite if the curve only falls.
    initial_rate, ratio
        The rate at t = 0, and `rate` over that: NaN unless that is positive and above rounding.
    abrupt
        Whether the rate ever exceeds both its initial value and 0.
    certified, until
        Whether no later rate can be greater, and how far the search went.
    initial_value, value
        Of the curve, at t = 0 and at the peak.
    fall, recovery
        How far below its start the curve goes before the peak (or `until`), and whether it is
        abrupt only after such a fall.
    on_jump
        Whether the peak is where a weight reaches 0.
    measure
        The curve that was judged.

    Examples
    --------
    >>> import dynamics as dy, phase as ph
    >>> task = dy.examples.four_candidates()
    >>> peak = ph.find_peak(task, [6, -6, 0, 0])
    >>> peak.abrupt, round(peak.ratio, 1), peak.recovery
    (True, 41.4, False)
    """


def find_peak(
    task: Task,
    start: Start = None,
    *,
    measure: str = "log_odds",
    learner: MaxEnt | None = None,
    until: float | None = None,
) -> Peak:
    """The greatest rate of a learning curve over all t ≥ 0, and whether that makes it abrupt.

    Parameters
    ----------
    task
        What is to be learned.
    start
        The weights at t = 0: an array, or a mapping from constraint names with the rest 0.
    measure
        ``"log_odds"``, ``"accuracy"`` or ``"production"``.
    learner
        Any prior or floor. The default is the poster's learner, which has neither.
    until
        Where to give up. It is needed only with hidden structure, where the default is 1000.

    Returns
    -------
    Peak
        The time and rate, with the verdict.

    Notes
    -----
    The speed ‖g‖ never grows (Proposition 1), so from any time T on, the rate of the log-odds is at
    most ‖d‖ ‖g(T)‖. The search stops when that ceiling falls to the best rate so far. This is the
    certificate; hidden structure has none.

    Examples
    --------
    >>> import dynamics as dy, phase as ph
    >>> task = dy.examples.four_candidates()
    >>> peak = ph.find_peak(task, [6, -6, 0, 0])
    >>> round(peak.time, 3), round(peak.rate, 4), peak.certified
    (11.557, 0.2044, True)
    """
    model = model_of(task, learner)
    measured, state = model.measured(measure), model.states(model.start(start))
    return Peak(**search_one(measured, state, horizon(measured, until)), measure=measure)


def search_one(measured: MeasuredFlow, state: Floats, until: float) -> dict[str, Any]:
    """The fields of a `Peak`."""
    first = InitialPoint(*np.ravel(initial_point(measured, state[:, None])))
    peak = RunningPeak.at_start(first)
    if measured.flow.certifiable and peak.certificate_holds(measured.ceiling(first.speed)):
        found = peak, 0.0, True
    else:
        found = search_from(measured, state, first.speed, peak, 0.0, until)
    return {
        name: np.asarray(value).item() for name, value in judge(measured, first, *found).items()
    }


def search_from(
    measured: MeasuredFlow,
    state: Floats,
    speed: float,
    peak: RunningPeak,
    begin: float,
    until: float,
) -> tuple[RunningPeak, float, bool]:
    """Carries `peak` on from `state` at time `begin`. Also: where it ended, and if certified."""
    length, before = min(until - begin, 1e20 / measured.scale.steepness), None
    for arc in arcs(measured, state, length, STEP_ERROR * speed, begin):
        since = begin + arc.start
        for time, value, rate in _turning_points(arc, peak):
            peak = peak.with_value(value)
            if peak.is_beaten_by(rate, since):
                peak = peak.with_peak(True, begin + time, rate, value)
            since = begin + time
        if measured.flow.floor is not None:
            jumped = before is not None and arc.jump_from(before) != 0
            peak, before = peak.with_jump(jumped, begin + arc.start), arc
        if measured.flow.certifiable and peak.certificate_holds(measured.ceiling(arc.final_speed)):
            return peak, begin + arc.end, True
    if until == np.inf:
        raise SolverError(f"the search reached t = {length:g} without a certificate")
    return peak, until, False


def _turning_points(arc: Arc, peak: RunningPeak) -> list[tuple[float, float, float]]:
    """Time, value and rate: at the ends, and wherever there may be a new peak or a new low."""
    (values, rates, _), inside = arc.samples, []
    if _reach(rates) > peak.rate:
        inside += [*arc.zeros(2)]
    if _reach(-rates) > 0 and _reach(-values) > -peak.lowest:
        inside += [*arc.zeros(1)]
    points = [(arc.start, values[0], rates[0]), (arc.end, values[-1], rates[-1])]
    if inside:
        points[1:1] = map(tuple, arc.at(np.sort(inside)).T)
    return points


def _reach(samples: Floats) -> float:
    """A generous guess at how high a resolved polynomial goes between its nodes."""
    return samples.max() + np.abs(samples[1:] - samples[:-1]).max() / 2


def viewing_time(task: Task, peaks: Iterable[Peak]) -> float:
    """A span that shows these peaks well, or else the first stretch of learning."""
    latest = max((peak.time for peak in peaks if peak.abrupt), default=0.0)
    natural = 20 / layout_of(task).steepness if layout_of(task).steepness else 1.0
    return float(f"{max(2.5 * latest, min(natural, 20 * latest or natural)):.2g}")
