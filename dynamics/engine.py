"""Driving many lanes to their ends: in blocks, dropping the finished ones every few steps."""

from typing import NamedTuple

import numpy as np

from . import lanes
from .arrays import Floats, Ints, is_sparse
from .collocation import suits_collocation
from .flow import Flow
from .lanes import Problem
from .measures import Accuracy, Measure
from .model import Model
from .packing import Packing, packing
from .parallel import jax_is_usable

HANDFUL = 8  # up to this many starts, one at a time is quickest
MAX_ROWS = 200_000  # candidates or test pairs; beyond it, a block of lanes takes too much memory
LEAST = 60  # steps that any lane may take
ROUND = 3  # steps between compactions, at first


class Engine(NamedTuple):
    """How lanes are stepped. It depends on the task and the number of starts, never on workers."""

    packing: Packing
    compiled: bool
    width: int  # lanes in a block, which steps together and should fit the cache
    blocks: int  # in one call

    @property
    def patience(self) -> int:
        """Steps of a block that cost about as much as finishing one lane by an implicit method."""
        steps = 40 if suits_collocation(self.packing.flow) else 300
        return steps if self.compiled else steps // 10

    def jobs(self, count: int, shares: int = 4) -> list[slice]:
        """Parts small enough to share among cores, and large enough to keep their blocks full."""
        blocks = min(-(-max(count, 1) // (shares * self.width)), 4 * self.blocks)
        size = blocks * self.width
        return [slice(first, first + size) for first in range(0, count, size)]

    def advance(self, problem: Problem, rows: Floats, count: int) -> Floats:
        if self.compiled and jax_is_usable():
            from . import taylor

            size = self.width * self.blocks
            parts = [
                taylor.advance(problem, rows[:, k : k + size], count, self.blocks, self.width)
                for k in range(0, rows.shape[1], size)
            ]
        else:
            firsts = range(0, rows.shape[1], self.width)
            parts = [lanes.advance(problem, rows[:, k : k + self.width], count) for k in firsts]
        return parts[0] if len(parts) == 1 else np.hstack(parts)

    def run(self, problem: Problem, rows: Floats, *, spare: int = 0, steps: int = ROUND) -> Floats:
        """Step packed lanes, in place, until at most `spare` are live.

        It gives up once an implicit solver would have been the cheaper way for those that remain.
        """
        flag, done = problem.flow.scores.shape[0] + 1, 0
        live = np.flatnonzero(rows[flag])
        active = rows.take(live, axis=1)
        while len(live) > spare and done < LEAST + self.patience * min(len(live), self.width):
            count = max(steps, done // 4)
            active = self.advance(problem, active, count)
            done += count
            going = (active[flag] > 0) & np.isfinite(active[0])
            ended, kept = np.flatnonzero(~going), np.flatnonzero(going)
            rows[:, live[ended]] = active.take(ended, axis=1)
            live, active = live[kept], active.take(kept, axis=1)
        rows[:, live] = active
        return rows


def unfinished(rows: Floats, flow: Flow) -> Ints:
    """Lanes that are still live, or that overflowed."""
    return np.flatnonzero((lanes.unpacked(rows, flow).live > 0) | ~np.isfinite(rows.sum(axis=0)))


def choose_engine(
    model: Model, count: int, compiled: bool | None, measure: Measure | None = None
) -> Engine | None:
    """The engine for `count` starts, or None if they are better solved one at a time."""
    flow = model.flow
    pairs = 0
    if isinstance(measure, Accuracy):  # a crowd's series stops at the acceleration
        pairs = MAX_ROWS + 1 if measure.crowds else len(measure.weight)
    height = max(*flow.scores.shape, pairs)
    if is_sparse(flow.scores) or height > MAX_ROWS or (compiled is None and count <= HANDFUL):
        return None
    packed = packing(model)
    height = max(*packed.flow.scores.shape, pairs)
    if compiled is None:
        compiled = count > 256 or count * height > 300_000
    if not compiled:
        return Engine(packed, False, int(np.clip(16_000 // height, 4, 2000)), 4)
    if jax_is_usable():
        from . import taylor

        if taylor.on_gpu():
            return Engine(packed, True, int(np.clip(2**22 // height, 32, 2**16)), 1)
    # An odd multiple of 8, since rows a power of two apart compete for the same cache lines.
    width = 8 * (int(np.clip(400 // height, 1, 33)) | 1)
    return Engine(packed, True, width, int(np.clip(100_000 // (width * height), 1, 12)))
