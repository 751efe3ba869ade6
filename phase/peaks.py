"""The greatest rate of one learning curve, over all time."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np

from dynamics import chebyshev
from dynamics.arrays import Floats
from dynamics.checks import SolverError
from dynamics.learners import MaxEnt
from dynamics.model import Gauge, model_of
from dynamics.task import Start, Task

from .arcs import Arc, arcs
from .verdicts import Findings, Opening, Summit, horizon, judge, opening, settled

STEP_ERROR = 1e-10  # in the velocity, as a share of the initial speed


@dataclass(frozen=True, repr=False)
class Peak(Findings[float, bool]):
    """The greatest rate of a learning curve, and the verdict on it."""


def find_peak(
    task: Task,
    start: Start = None,
    *,
    measure: str = "log_odds",
    learner: MaxEnt | None = None,
    until: float | None = None,
) -> Peak:
    """The maximum over all t ≥ 0 of the rate of ``"log_odds"`` or ``"accuracy"``.

    The search stops when no later rate can be greater, so it needs no horizon. Hidden structure
    has no such certificate: there it looks as far as `until`, 1000 by default.
    """
    model = model_of(task, learner)
    gauge, state = model.gauge(measure), model.states(model.start(start))
    return Peak(**search_one(gauge, state, horizon(gauge, until)), measure=measure)


def search_one(gauge: Gauge, state: Floats, until: float) -> dict[str, Any]:
    """The fields of a `Peak`."""
    first = Opening(*np.ravel(opening(gauge, state[:, None])))
    findings = judge(gauge, first, summit_from(gauge, state, first, until))
    return {name: np.asarray(value).item() for name, value in findings.items()}


def summit_from(
    gauge: Gauge, state: Floats, first: Opening, until: float, age: float = 0.0
) -> Summit:
    """The search from `state`, reached at time `age`, for a rate that beats that of `first`."""
    concave, best, seen = gauge.flow.concave, max(first.rate, 0), []
    if concave and settled(gauge.measure.gain, first.speed, best, first.margin):
        return Summit(0.0, first.rate, first.value, first.value, False, 0.0, True)
    certified, end = False, min(until, 1e20 / gauge.scale.steepness)
    for arc in arcs(gauge, state, end, STEP_ERROR * first.speed, age):
        seen.append(arc)
        best = max(best, arc.samples[1].max())
        if certified := concave and settled(
            gauge.measure.gain, arc.final_speed, best, first.margin
        ):
            break
    if not certified and until == np.inf:
        raise SolverError(f"the search reached t = {end:g} without a certificate")

    time, rate, value = _highest(seen, best, first.margin)
    abrupt = rate > max(first.rate, 0) + first.margin
    low = _lowest(seen, time if abrupt else np.inf) if abrupt or first.rate < 0 else first.value
    on_jump = any(b.start == time and b.jump_from(a) for a, b in pairwise(seen))
    return Summit(time, rate, value, low, on_jump, seen[-1].end, certified)


def _highest(seen: list[Arc], best: float, margin: float) -> tuple[float, ...]:
    """The earliest of the local peaks that tie for the greatest rate: time, rate and value."""
    points = [(0.0, *seen[0].samples[1::-1, 0])]
    for arc, after in pairwise([*seen, None]):
        assert arc is not None
        rates = arc.samples[1]
        if _reach(rates) >= best - margin:
            where = arc.zeros(2)
            values, tops = chebyshev.evaluate(arc.series[:2], where)
            points += zip(arc.time(where), tops, values, strict=True)
        # A root can fall between two arcs, and the rate can jump there.
        if after is None or after.jump_from(arc) or arc.samples[2, -1] >= 0 >= after.samples[2, 0]:
            top = rates[-1] if after is None else max(rates[-1], after.samples[1, 0])
            points.append((arc.end, top, arc.samples[0, -1]))
    greatest = max(rate for _, rate, _ in points)
    threshold = max(points[0][1], 0) + margin
    # A tie with an earlier point must not undo a verdict of abrupt.
    tie = max(greatest - margin, np.nextafter(threshold, np.inf) * (greatest > threshold))
    return next(point for point in points if point[1] >= min(tie, greatest))


def _lowest(seen: list[Arc], before: float) -> float:
    """The least value of the curve up to a time."""
    low = seen[0].samples[0, 0]
    for arc in seen:
        if arc.start < before and _reach(-arc.samples[1]) > 0:
            last = min(1.0, (before - arc.start) / (arc.end - arc.start))
            where = np.append(np.minimum(arc.zeros(1), last), last)
            low = min(low, chebyshev.evaluate(arc.series[0], where).min())
    return low


def _reach(samples: Floats) -> float:
    """A generous guess at how high a resolved polynomial goes between its nodes."""
    return samples.max() + np.abs(samples[1:] - samples[:-1]).max() / 2


def viewing_time(task: Task, peaks: Iterable[Peak]) -> float:
    """A span that shows these peaks well, or else the first stretch of learning."""
    latest = max((peak.time for peak in peaks if peak.abrupt), default=0.0)
    natural = 20 / task.geometry.steepness if task.geometry.steepness else 1.0
    return float(f"{max(2.5 * latest, min(natural, 20 * latest or natural)):.2g}")
