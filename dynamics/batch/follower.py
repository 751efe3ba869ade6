"""The jobs of an ensemble: blocks of lanes, and an implicit solver for any that are too stiff."""

from __future__ import annotations

from functools import partial
from typing import NamedTuple

import numpy as np

from ..model import Flow, Scale, WeightSpace
from ..solvers import DEFAULT_ATOL, DEFAULT_RTOL, Stepper, Work, sample
from ..util import Floats, Workers, checks, jax_is_usable, padded, run_jobs
from .dense_output import Schedule, follow_on_numpy
from .harmony_coordinates import Coordinates
from .scheduler import BRIEF_RUN, Engine
from .taylor_step import TOLERANCE, Problem

OUTPUTS_IN_A_JOB = 60_000  # numbers, which should fit the cache
COMPILED_TOLERANCE, NUMPY_TOLERANCE = 1e-7, 2e-9  # a small job can afford more digits


class Follower(NamedTuple):
    flow: Flow
    scale: Scale
    engine: Engine | None
    times: Floats

    @property
    def coordinates(self) -> Coordinates:
        return self.engine.coordinates if self.engine else Coordinates(self.flow)

    def follow(self, states: Floats, readout: Floats | None, executor: Workers) -> Floats:
        """By start, time and lane coordinate; or, in place of those, by row of `readout`."""
        engine, rows = (
            self.engine,
            self.coordinates.flow.scores.shape[0] if readout is None else len(readout),
        )
        checks.affordable(len(states) * len(self.times) * rows, "this ensemble")
        width, size = 1, 1
        if engine is not None:
            width = engine.width if engine.compiled else min(engine.width, len(states) or 1)
            size = int(
                np.clip(OUTPUTS_IN_A_JOB // (rows * len(self.times)), width, engine.capacity)
            )
            size -= size % width
        jobs = [slice(first, first + size) for first in range(0, len(states), size)]
        work = partial(self._job, readout, width, size // width)
        threads = engine is not None and engine.threaded and len(jobs) > 1
        paths = np.empty((len(states), len(self.times), rows))
        for job, found in zip(
            jobs, run_jobs(work, (states[j] for j in jobs), executor, threads=threads), strict=True
        ):
            paths[job] = found
        return paths

    def _job(self, readout: Floats | None, width: int, capacity: int, states: Floats) -> Floats:
        if self.engine is None:
            return np.array([self._alone(state) for state in states])
        origins = self.coordinates.from_states(states.T)
        origins = (
            np.pad(origins, ((0, 0), (0, -len(states) % width)), "edge")
            if len(states) % width
            else origins
        )
        blocks = origins.reshape(len(origins), -1, width).transpose(1, 0, 2)
        found = self._on_lanes(self.engine, readout, blocks, capacity)
        stiff = np.flatnonzero(~np.isfinite(found[:, -1].sum(axis=1)).ravel()[: len(states)])
        paths = found.transpose(0, 3, 1, 2).reshape(-1, *found.shape[1:3])[: len(states)]
        paths = paths.copy() if stiff.size else paths
        for lane in stiff:
            path = self._alone(states[lane])
            paths[lane] = path if readout is None else path @ readout.T
        return paths

    def _on_lanes(
        self, engine: Engine, readout: Floats | None, blocks: Floats, capacity: int
    ) -> Floats:
        coordinates = engine.coordinates
        metric = np.float64(coordinates.least_gain)  # errors need only a rough length
        problem = Problem(coordinates.flow, self.scale, float(self.times[-1]), metric)
        steps = BRIEF_RUN + 2 * len(self.times) + engine.handover_cost * blocks.shape[2]
        tolerance = COMPILED_TOLERANCE if engine.compiled else NUMPY_TOLERANCE
        tolerance = tolerance if self.flow.floor is None else TOLERANCE
        schedule = Schedule(self.times, len(self.times), steps, tolerance, readout)
        if not (engine.compiled and jax_is_usable()):
            return follow_on_numpy(problem, schedule, np.ascontiguousarray(blocks))
        from .jax_loop import follow_on_jax

        schedule, mixed = schedule._replace(times=padded(self.times)), coordinates.condition < 30
        return follow_on_jax(problem, schedule, mixed, blocks, capacity, engine.fused)

    def _alone(self, state: Floats) -> Floats:
        later, states = self.times > 0, np.tile(state[:, None], len(self.times))
        if later.any():
            stepper = Stepper(
                WeightSpace(self.flow), self.scale, None, DEFAULT_RTOL, DEFAULT_ATOL, Work()
            )
            states[:, later] = sample([*stepper.steps(state, 0, self.times[-1])], self.times[later])
        return self.coordinates.from_states(states).T
