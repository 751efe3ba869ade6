"""The parts of a sweep that a worker does: many starts on lanes, or one by itself."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from dynamics.batch import Lanes, Problem, unfinished, unpacked
from dynamics.model import Gauge
from dynamics.util import Floats, Ints

from ..peaks import Opening, RunningPeak, judge, opening, search_from, search_one
from .peak_tracker import LEEWAY, Lookout, Notes


class Job(NamedTuple):
    starts: Floats  # in rows; or just one
    lanes: Floats | None  # packed, if they have been run before


class Plan(NamedTuple):
    """What every job of a sweep shares."""

    gauge: Gauge
    basis: Floats | None  # the model's
    until: float
    engine: Any  # None if there are no lanes

    def on_lanes(self, job: Job) -> tuple[dict[str, Any], Ints, Floats]:
        """Findings for the starts; which of them are unfinished; and the lanes of those.

        New lanes get only a short run, so that the slow ones of all jobs can go on side by side.
        """
        flow, states = self.engine.packing.flow, self._states(job.starts)
        first = self._opening(states)
        # Under a floor, the least error can reorder two jumps in the rate. And NumPy's few lanes
        # take as long as their slowest, which a second try would make slower.
        may_coast = flow.concave and flow.floor is None and self.engine.compiled
        coasting = self._problem(LEEWAY if may_coast else 0.0)
        if job.lanes is None:
            rows = self.engine.run(coasting, self._launched(first, states), briefly=True)
        else:
            rows = self.engine.run(coasting, job.lanes.copy())
            spoilt = np.isinf(Notes.of(unpacked(rows, flow)).error_bound)
            again = self._launched(first, states)[:, spoilt]
            rows[:, spoilt] = self.engine.run(self._problem(0.0), again)
        slow, lanes = unfinished(rows, flow), unpacked(rows, flow)
        peak, certified, _ = Notes.of(lanes)
        return judge(self.gauge, first, peak, lanes.time, certified), slow, rows[:, slow]

    def alone(self, job: Job) -> dict[str, Any]:
        """One search, from where its lane left off if that can be trusted."""
        origin = self._states(job.starts)
        if job.lanes is not None and np.isfinite(job.lanes).all():
            lane = unpacked(job.lanes, self.engine.packing.flow)
            if (findings := self._continued(origin, lane)) is not None:
                return findings
        return search_one(self.gauge, origin, self.until)

    def _continued(self, origin: Floats, lane: Lanes) -> dict[str, Any] | None:
        first = Opening(*(each[0] for each in opening(self.gauge, origin[:, None])))
        peak, _, error = Notes.of(lane)
        state = self.engine.packing.unpack(lane.state, origin)
        # After coasting, the peak stands only if nothing comes within the error bound of it.
        bar = peak._replace(rate=peak.rate - error)
        later, end, certified = search_from(
            self.gauge, state, first.speed, bar, lane.time, self.until
        )
        if error and (later.rate > bar.rate or not certified):
            return None
        return judge(self.gauge, first, peak if error else later, end, certified)

    def _opening(self, states: Floats) -> Opening:
        # As many lanes as fit the cache; but NumPy is quicker with one than with just a few.
        candidates = self.gauge.flow.scores.shape[1]
        size = 60_000 // candidates if candidates < 8000 else 1
        parts = (
            opening(self.gauge, states[:, k : k + size]) for k in range(0, states.shape[1], size)
        )
        return Opening(*map(np.concatenate, zip(*parts, strict=True)))

    def _states(self, starts: Floats) -> Floats:
        return np.ascontiguousarray(starts.T) if self.basis is None else self.basis.T @ starts.T

    def _problem(self, leeway: float) -> Problem:
        packing, scale = self.engine.packing, self.gauge.scale
        flow, measure = packing.flow, packing.measure(self.gauge.measure)
        lookout = Lookout(
            measure, flow.floor, np.bool_(flow.concave), scale.steepness, self.until, leeway
        )
        return Problem(flow, scale, self.until, lookout)

    def _launched(self, first: Opening, states: Floats) -> Floats:
        peak, zeros = RunningPeak.at_start(first), np.zeros(len(first.rate))
        ceiling = self.gauge.measure.gain * first.speed
        certified = peak.certificate_holds(ceiling) & self.gauge.flow.concave
        notes = Notes(peak, certified, error_bound=zeros).flat()
        return Lanes(self.engine.packing.pack(states), zeros, ~certified, notes).packed()
