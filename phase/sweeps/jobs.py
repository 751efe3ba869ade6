"""The parts of a sweep that a worker does: many starts on lanes, or one by itself."""

from __future__ import annotations

from functools import partial
from typing import Any, NamedTuple

import numpy as np

from dynamics.batch import Lanes, Problem, unfinished, unpacked
from dynamics.model import MeasuredFlow
from dynamics.util import Floats, Ints

from ..peaks import (
    InitialPoint,
    RunningPeak,
    initial_point,
    initial_point_at,
    judge,
    search_from,
    search_one,
)
from .joint_tracker import JointTracker
from .peak_tracker import RELAXATION, PeakTracker, Tracked


class Job(NamedTuple):
    starts: Floats  # in rows; or just one
    lanes: Floats | None  # packed, if they have been run before


class SweepWorker(NamedTuple):
    """What every job of a sweep shares."""

    measured: list[MeasuredFlow]  # on one flow
    lane_measures: list[Any]  # the same, as lanes read them
    basis: Floats | None  # the model's
    stretch: Floats | None  # likewise
    until: float
    engine: Any  # an Engine, or None if there are no lanes

    def on_lanes(self, job: Job) -> tuple[list[dict[str, Any]], Ints, Floats]:
        """Each measure's findings; which starts are unfinished; and the lanes of those.

        New lanes get only a short run, so that the slow ones of all jobs can go on side by side.
        """
        flow, states = self.engine.coordinates.flow, self._states(job.starts)
        firsts = self._initial_points(states)
        # Under a floor, the least error can reorder two jumps in the rate. And NumPy's few lanes
        # take as long as their slowest, which a second try would make slower.
        may_relax = flow.certifiable and flow.floor is None and self.engine.compiled
        relaxed = self._problem(RELAXATION if may_relax else 0.0)
        tracker = relaxed.observer
        if job.lanes is None:
            rows = self.engine.run(relaxed, self._launched(tracker, firsts, states), briefly=True)
        else:
            rows = self.engine.run(relaxed, job.lanes.copy())
            in_doubt = np.isinf(rows).any(axis=0)
            again = self._launched(tracker, firsts, states)[:, in_doubt]
            rows[:, in_doubt] = self.engine.run(self._problem(0.0), again)
        slow, views = unfinished(rows, flow), tracker.views(unpacked(rows, flow))
        return [*map(_judged, self.measured, firsts, views)], slow, rows[:, slow]

    def alone(self, job: Job) -> list[dict[str, Any]]:
        """A search for each measure, from where the lane left off if that can be trusted."""
        origin, found = self._states(job.starts), [None] * len(self.measured)
        if job.lanes is not None and np.isfinite(job.lanes).all():
            views = self._problem(0.0).observer.views(
                unpacked(job.lanes, self.engine.coordinates.flow)
            )
            found = [*map(partial(self._continued, origin), self.measured, views)]
        return [
            x or search_one(m, origin, self.until)
            for m, x in zip(self.measured, found, strict=True)
        ]

    def _continued(self, origin: Floats, measured: MeasuredFlow, lane: Lanes) -> Any:
        first = InitialPoint(*(each[0] for each in initial_point(measured, origin[:, None])))
        if not lane.live:
            return _judged(measured, first, lane)
        peak, _, error = Tracked.of(lane)
        state = self.engine.coordinates.to_states(lane.state, origin)
        # After relaxed steps, the peak stands only if nothing comes within the error bound of it.
        bar = peak._replace(rate=peak.rate - error)
        later, end, certified = search_from(
            measured, state, first.speed, bar, lane.time, self.until
        )
        if error and (later.rate > bar.rate or not certified):
            return None
        return judge(measured, first, peak if error else later, end, certified)

    def _initial_points(self, states: Floats) -> list[InitialPoint]:
        # As many lanes as fit the cache; but NumPy is quicker with one than with just a few.
        flow = self.measured[0].flow
        size = 60_000 // flow.scores.shape[1] if flow.scores.shape[1] < 8000 else 1
        points = (flow.at(states[:, k : k + size]) for k in range(0, states.shape[1], size))
        parts = [[initial_point_at(measured, at) for measured in self.measured] for at in points]
        return [
            InitialPoint(*map(np.concatenate, zip(*own, strict=True)))
            for own in zip(*parts, strict=True)
        ]

    def _states(self, starts: Floats) -> Floats:
        starts = starts if self.stretch is None else starts / self.stretch
        return np.ascontiguousarray(starts.T) if self.basis is None else self.basis.T @ starts.T

    def _problem(self, relaxation: float) -> Problem:
        coordinates, scale = self.engine.coordinates, self.measured[0].scale
        flow = coordinates.flow
        shared = flow.floor, np.bool_(flow.certifiable), scale.steepness, self.until, relaxation
        pairs = zip(self.lane_measures, self.measured, strict=True)
        first, *others = (PeakTracker(measure, each.ceiling, *shared) for measure, each in pairs)
        metric = np.float64(1) if coordinates.back is None else coordinates.back
        return Problem(
            flow, scale, self.until, metric, JointTracker((first, *others)) if others else first
        )

    def _launched(self, tracker: Any, firsts: list[InitialPoint], states: Floats) -> Floats:
        tracked = []
        for measured, first in zip(self.measured, firsts, strict=True):
            peak = RunningPeak.at_start(first)
            certified = (
                peak.certificate_holds(measured.ceiling(first.speed)) & measured.flow.certifiable
            )
            tracked.append(Tracked(peak, certified, error_bound=np.zeros(len(certified))))
        return tracker.launched(self.engine.coordinates.from_states(states), tracked).packed()


def _judged(measured: MeasuredFlow, first: InitialPoint, lanes: Lanes) -> dict[str, Any]:
    peak, certified, _ = Tracked.of(lanes)
    return judge(measured, first, peak, lanes.time, certified)
