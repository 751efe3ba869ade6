"""The parts of a sweep that a worker does: many starts on lanes, or one by itself."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from dynamics.batch import Lanes, Problem, unfinished, unpacked
from dynamics.model import MeasuredFlow
from dynamics.util import Floats, Ints

from ..peaks import InitialPoint, RunningPeak, initial_point, judge, search_from, search_one
from .peak_tracker import RELAXATION, PeakTracker, Tracked


class Job(NamedTuple):
    starts: Floats  # in rows; or just one
    lanes: Floats | None  # packed, if they have been run before


class SweepWorker(NamedTuple):
    """What every job of a sweep shares."""

    measured: MeasuredFlow
    measure: Any  # as lanes read it
    basis: Floats | None  # the model's
    stretch: Floats | None  # likewise
    until: float
    engine: Any  # an Engine, or None if there are no lanes

    def on_lanes(self, job: Job) -> tuple[dict[str, Any], Ints, Floats]:
        """Findings for the starts; which of them are unfinished; and the lanes of those.

        New lanes get only a short run, so that the slow ones of all jobs can go on side by side.
        """
        flow, states = self.engine.coordinates.flow, self._states(job.starts)
        first = self._initial_points(states)
        # Under a floor, the least error can reorder two jumps in the rate. And NumPy's few lanes
        # take as long as their slowest, which a second try would make slower.
        may_relax = flow.certifiable and flow.floor is None and self.engine.compiled
        relaxed = self._problem(RELAXATION if may_relax else 0.0)
        if job.lanes is None:
            rows = self.engine.run(relaxed, self._launched(first, states), briefly=True)
        else:
            rows = self.engine.run(relaxed, job.lanes.copy())
            in_doubt = np.isinf(Tracked.of(unpacked(rows, flow)).error_bound)
            again = self._launched(first, states)[:, in_doubt]
            rows[:, in_doubt] = self.engine.run(self._problem(0.0), again)
        slow, lanes = unfinished(rows, flow), unpacked(rows, flow)
        peak, certified, _ = Tracked.of(lanes)
        return judge(self.measured, first, peak, lanes.time, certified), slow, rows[:, slow]

    def alone(self, job: Job) -> dict[str, Any]:
        """One search, from where its lane left off if that can be trusted."""
        origin = self._states(job.starts)
        if job.lanes is not None and np.isfinite(job.lanes).all():
            lane = unpacked(job.lanes, self.engine.coordinates.flow)
            if (findings := self._continued(origin, lane)) is not None:
                return findings
        return search_one(self.measured, origin, self.until)

    def _continued(self, origin: Floats, lane: Lanes) -> dict[str, Any] | None:
        first = InitialPoint(*(each[0] for each in initial_point(self.measured, origin[:, None])))
        peak, _, error = Tracked.of(lane)
        state = self.engine.coordinates.to_states(lane.state, origin)
        # After relaxed steps, the peak stands only if nothing comes within the error bound of it.
        bar = peak._replace(rate=peak.rate - error)
        later, end, certified = search_from(
            self.measured, state, first.speed, bar, lane.time, self.until
        )
        if error and (later.rate > bar.rate or not certified):
            return None
        return judge(self.measured, first, peak if error else later, end, certified)

    def _initial_points(self, states: Floats) -> InitialPoint:
        # As many lanes as fit the cache; but NumPy is quicker with one than with just a few.
        candidates = self.measured.flow.scores.shape[1]
        size = 60_000 // candidates if candidates < 8000 else 1
        parts = (
            initial_point(self.measured, states[:, k : k + size])
            for k in range(0, states.shape[1], size)
        )
        return InitialPoint(*map(np.concatenate, zip(*parts, strict=True)))

    def _states(self, starts: Floats) -> Floats:
        starts = starts if self.stretch is None else starts / self.stretch
        return np.ascontiguousarray(starts.T) if self.basis is None else self.basis.T @ starts.T

    def _problem(self, relaxation: float) -> Problem:
        coordinates, scale = self.engine.coordinates, self.measured.scale
        flow, measure = coordinates.flow, self.measure
        tracker = PeakTracker(
            measure,
            self.measured.ceiling,
            flow.floor,
            np.bool_(flow.certifiable),
            scale.steepness,
            self.until,
            relaxation,
        )
        metric = np.float64(1) if coordinates.back is None else coordinates.back
        return Problem(flow, scale, self.until, metric, tracker)

    def _launched(self, first: InitialPoint, states: Floats) -> Floats:
        peak, zeros = RunningPeak.at_start(first), np.zeros(len(first.rate))
        ceiling = self.measured.ceiling(first.speed)
        certified = peak.certificate_holds(ceiling) & self.measured.flow.certifiable
        tracked = Tracked(peak, certified, error_bound=zeros).flat()
        return Lanes(
            self.engine.coordinates.from_states(states), zeros, ~certified, tracked
        ).packed()
