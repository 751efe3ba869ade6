"""Driving many lanes to their ends, on NumPy or JAX, in blocks that suit the task."""

from __future__ import annotations

from math import ceil
from typing import NamedTuple

import numpy as np

from ..model import Flow
from ..util import Floats, Ints, jax_is_usable
from .harmony_coordinates import Coordinates
from .taylor_step import Problem, advance_on_numpy, unpacked

BRIEF_RUN = 60  # steps that any lane may take
FIRST_ROUND = 3  # steps between dropping finished lanes on NumPy, at first
LEAST_JOBS = 4  # jobs, at least


class Engine(NamedTuple):
    """How lanes are stepped. It depends on the task and the number of starts, never on workers."""

    coordinates: Coordinates
    compiled: bool
    threaded: bool
    width: int  # lanes in a block, which steps together and should fit the cache
    capacity: int  # lanes in a job
    handover_cost: int  # of finishing one lane by an implicit method, in steps of a block
    fused: bool = False  # whether a block's steps are one kernel

    def jobs(self, count: int, least: int = 1) -> list[slice]:
        """Parts of whole blocks: enough to share among cores, but of no fewer than `least` each."""
        number = min(
            LEAST_JOBS * ceil(count / LEAST_JOBS / self.capacity), count // (least * self.width)
        )
        blocks = ceil(count / max(number, 1) / self.width) or 1
        size = min(blocks, self.capacity // self.width) * self.width
        return [slice(first, first + size) for first in range(0, count, size)]

    def run(self, problem: Problem, rows: Floats, *, briefly: bool = False) -> Floats:
        """Step packed lanes, in place, until they end.

        It gives up once an implicit solver would have been the cheaper way for those that remain,
        or, if it runs `briefly`, after the steps that any lane may take.
        """
        compiled, allowance = (
            self.compiled and jax_is_usable(),
            0 if briefly else self.handover_cost,
        )
        live, done = _live(rows, problem.flow), 0
        while len(live) and (left := BRIEF_RUN + allowance * min(len(live), self.width) - done) > 0:
            count = min(left, max(BRIEF_RUN, done) if compiled else max(FIRST_ROUND, done // 4))
            # Picking out columns is slower than passing over a few finished ones.
            picked = slice(None) if len(live) > 0.9 * rows.shape[1] else live
            rows[:, picked] = self._advance(problem, rows[:, picked], count, compiled)
            live, done = _live(rows, problem.flow), done + count
        return rows

    def _advance(self, problem: Problem, rows: Floats, count: int, compiled: bool) -> Floats:
        if compiled:
            from .jax_loop import advance_on_jax

            return advance_on_jax(problem, rows, count, self.capacity, self.width, self.fused)
        blocks = (rows[:, k : k + self.width].copy() for k in range(0, rows.shape[1], self.width))
        return np.hstack([advance_on_numpy(problem, block, count) for block in blocks])


def _live(rows: Floats, flow: Flow) -> Ints:
    lane = unpacked(rows, flow)
    return np.flatnonzero((lane.live > 0) & np.isfinite(lane.state[0]))


def unfinished(rows: Floats, flow: Flow) -> Ints:
    """Lanes that are still live, or that overflowed."""
    return np.flatnonzero((unpacked(rows, flow).live > 0) | ~np.isfinite(rows.sum(axis=0)))
