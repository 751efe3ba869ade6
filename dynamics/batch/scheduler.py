"""Driving many lanes to their ends, on NumPy or JAX, in blocks that suit the task."""

from __future__ import annotations

from math import ceil
from typing import NamedTuple

import numpy as np

from ..model import Accuracy, Flow, Measure, Model, Ragged
from ..solvers import suits_collocation
from ..util import Floats, Ints, is_sparse, jax_is_installed, jax_is_usable
from . import taylor_step
from .harmony_coordinates import Packing, packing
from .taylor_step import Problem

HANDFUL = 8  # up to this many starts, one at a time is quickest
FEW = 256  # up to this many, JAX takes longer to compile than it saves
MAX_ROWS = 200_000  # candidates or test pairs; beyond it, a block of lanes takes too much memory
LEAST = 60  # steps that any lane may take
ROUND = 3  # steps between dropping finished lanes on NumPy, at first
SHARES = 4  # jobs, at least


class Engine(NamedTuple):
    """How lanes are stepped. It depends on the task and the number of starts, never on workers."""

    packing: Packing
    compiled: bool
    width: int  # lanes in a block, which steps together and should fit the cache
    capacity: int  # lanes in a job
    fused: bool = False  # whether a block's steps are one kernel

    @property
    def patience(self) -> int:
        """Steps of a block that cost about as much as finishing one lane by an implicit method."""
        steps = (120 if self.fused else 40) if suits_collocation(self.packing.flow) else 300
        return steps if self.compiled else steps // 10

    @property
    def threaded(self) -> bool:
        """Whether threads help. On small arrays, NumPy's would only fight over Python's lock."""
        return self.compiled or self.packing.flow.scores.shape[1] > 4000

    def jobs(self, count: int, least: int = 1) -> list[slice]:
        """Parts of whole blocks: enough to share among cores, but of no fewer than `least` each."""
        number = min(SHARES * ceil(count / SHARES / self.capacity), count // (least * self.width))
        blocks = ceil(count / max(number, 1) / self.width) or 1
        size = min(blocks, self.capacity // self.width) * self.width
        return [slice(first, first + size) for first in range(0, count, size)]

    def run(self, problem: Problem, rows: Floats, *, briefly: bool = False) -> Floats:
        """Step packed lanes, in place, until they end.

        It gives up once an implicit solver would have been the cheaper way for those that remain,
        or, if it runs `briefly`, after the steps that any lane may take.
        """
        compiled, patience = self.compiled and jax_is_usable(), 0 if briefly else self.patience
        live, done = _live(rows, problem.flow), 0
        while len(live) and (left := LEAST + patience * min(len(live), self.width) - done) > 0:
            count = min(left, max(LEAST, done) if compiled else max(ROUND, done // 4))
            # Picking out columns is slower than passing over a few finished ones.
            picked = slice(None) if len(live) > 0.9 * rows.shape[1] else live
            rows[:, picked] = self._advance(problem, rows[:, picked], count, compiled)
            live, done = _live(rows, problem.flow), done + count
        return rows

    def _advance(self, problem: Problem, rows: Floats, count: int, compiled: bool) -> Floats:
        if compiled:
            from . import jax_loop

            return jax_loop.advance(problem, rows, count, self.capacity, self.width, self.fused)
        blocks = (rows[:, k : k + self.width].copy() for k in range(0, rows.shape[1], self.width))
        return np.hstack([taylor_step.advance(problem, block, count) for block in blocks])


def _live(rows: Floats, flow: Flow) -> Ints:
    lane = taylor_step.unpacked(rows, flow)
    return np.flatnonzero((lane.live > 0) & np.isfinite(lane.state[0]))


def unfinished(rows: Floats, flow: Flow) -> Ints:
    """Lanes that are still live, or that overflowed."""
    return np.flatnonzero(
        (taylor_step.unpacked(rows, flow).live > 0) | ~np.isfinite(rows.sum(axis=0))
    )


def _height(flow: Flow, measure: Measure | None) -> int:
    """The rows in a lane's largest array."""
    pairs = 0
    if isinstance(measure, Accuracy):  # a crowd's series stops at the acceleration
        pairs = MAX_ROWS + 1 if measure.crowds else len(measure.weight)
    return max(*flow.scores.shape, pairs)


def cost_of_start(model: Model, measure: str) -> int:
    """Roughly what one peak costs on NumPy, in tens of microseconds.

    For callers that know their whole job, and so whether compiling would pay.
    """
    steps = 1 if model.flow.concave else 5  # with no certificate, a lane runs to the horizon
    return steps * max(_height(model.compact, model.measure(measure)), 8)


def choose_engine(
    model: Model, count: int, compiled: bool | None, measure: Measure | None = None
) -> Engine | None:
    """The engine for `count` starts, or None if they are better solved one at a time."""
    unwieldy = is_sparse(model.flow.scores) or _height(model.flow, measure) > MAX_ROWS
    if unwieldy or (compiled is None and count <= HANDFUL):
        return None
    packed = packing(model.compact, bool(model.task.test.held_out))
    height = _height(packed.flow, measure)
    if compiled is None:
        compiled = count > FEW or count * height > 300_000
    if not (compiled and jax_is_installed()):
        width = int(np.clip(16_000 // height, 4, 2000))
        return Engine(packed, False, width, 16 * width)
    capacity = int(np.clip(50_000 // height, 128, 8192))
    if jax_is_usable():
        from . import jax_loop

        if jax_loop.on_gpu():
            width = int(np.clip(2**22 // height, 32, 2**16))
            return Engine(packed, True, width, 4 * width)
        # A fused kernel cannot scatter, and multiplies well only up to these sizes.
        scatters = isinstance(packed.flow.inputs, Ragged) or packed.flow.forms is not None
        if jax_loop.TUNED and height <= 128 and not scatters:
            return Engine(packed, True, 40 if height <= 32 else 24, capacity, fused=True)
    # A wider block of a sweep would outgrow the cache, with too few scores to gain by sharing them.
    if measure is not None and height > 2500 and len(packed.flow.scores) <= 24:
        return Engine(packed, True, 4, capacity)
    # An odd multiple of 8, since rows a power of two apart compete for the same cache lines.
    return Engine(packed, True, 8 * (int(np.clip(400 // height, 1, 33)) | 1), capacity)
