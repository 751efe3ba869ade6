"""The choice of engine: one start at a time, NumPy or JAX, and in blocks of what size.

Every such choice is made here, from the task and the size of the job, and never from the workers.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from ..model import Accuracy, Flow, FormLogOdds, Model, Ragged
from ..solvers import suits_collocation
from ..util import is_sparse, jax_is_installed, jax_is_usable
from .harmony_coordinates import lane_coordinates
from .scheduler import Engine

MOST_SINGLY = 8  # starts: a step of lanes has the overhead of that many steps of LSODA
MAX_HEIGHT = 200_000  # candidates or test pairs: beyond it, a block takes too much memory
# Loading JAX and compiling take about three seconds. In Python that is paid once for many calls,
# so it is done early. A caller who knows the whole job pays only if NumPy would take longer.
MOST_ON_NUMPY = 256  # starts
COMPILING_COST = 250_000  # starts × height, at about 10 µs each on NumPy
COMPILING_COST_IN_TOKENS = 500_000  # for a discrete learner, whose loop compiles sooner


def choose_engine(
    model: Model,
    count: int,
    compiled: bool | None,
    *,
    measures: Sequence[Any] = (),
    whole_job: int | None = None,
) -> Engine | None:
    """The engine for `count` starts, or None if they are better solved one at a time.

    A sweep gives its `measures`. `whole_job` is the number of starts over all the caller's calls,
    if it knows that.
    """
    items = [x.items.scores for x in measures if isinstance(x, Accuracy | FormLogOdds)]
    height = _height(model.compact, measures)
    if any(map(is_sparse, [model.compact.scores, *items])) or height > MAX_HEIGHT:
        return None
    if compiled is None and whole_job is not None:
        steps = 1 if model.flow.certifiable else 5  # with no certificate, lanes run to the horizon
        compiled = (
            None
            if whole_job <= MOST_SINGLY
            else whole_job * steps * max(height, 8) >= COMPILING_COST
        )
    if compiled is None:
        if count <= MOST_SINGLY:
            return None
        compiled = count > MOST_ON_NUMPY or count * height > COMPILING_COST

    coordinates = lane_coordinates(model)
    height = _height(coordinates.flow, measures)
    # Collocation finishes a small task's lane quickly; LSODA takes longer over any other.
    handover = 40 if suits_collocation(model.compact) else 300
    if not (compiled and jax_is_installed()):
        width = int(np.clip(16_000 // height, 4, 2000))
        threaded = height > 4000  # on small arrays, threads would only fight over Python's lock
        return Engine(coordinates, False, threaded, width, 16 * width, handover // 10)
    width, capacity, fused = _compiled_block(coordinates.flow, height, measures)
    return Engine(
        coordinates,
        True,
        True,
        width,
        capacity,
        handover * (3 if fused and handover < 300 else 1),
        fused,
    )


def _compiled_block(flow: Flow, height: int, measures: Sequence[Any]) -> tuple[int, int, bool]:
    """Lanes in a block, lanes in a job, and whether a step is one kernel."""
    capacity = int(np.clip(200_000 // height, 128, 8192))
    if jax_is_usable():
        from . import xla_options

        if xla_options.on_gpu():  # wide enough to fill the device
            width = int(np.clip(2**22 // height, 32, 2**16))
            return width, 4 * width, False
        # A fused kernel cannot scatter, and multiplies well only up to these sizes.
        sets = [x.items.parses for x in measures if isinstance(x, Accuracy | FormLogOdds)]
        scatters = any(isinstance(x, Ragged) for x in (flow.inputs, flow.forms, *sets))
        if (
            max(flow.scores.shape) <= 128
            and height <= 512
            and not scatters
            and xla_options.can_fuse()
        ):
            return (
                (64 if height <= 4 else 32 if height <= 8 else 24 if height <= 128 else 16),
                capacity,
                True,
            )
    # A wider block of a sweep would outgrow the cache, with too few scores to gain by sharing them.
    if measures and height > 2500 and flow.scores.shape[0] <= 24:
        return 4, capacity, False
    # An odd multiple of 8, since rows a power of two apart compete for the same cache lines.
    return 8 * (int(np.clip(400 // height, 1, 33)) | 1), capacity, False


def _height(flow: Flow, measures: Sequence[Any]) -> int:
    """The rows in a lane's largest array."""
    # A convolution gives too few terms for a Taylor step.
    pairs = (
        MAX_HEIGHT + 1 if x.convolved else len(x.weight)
        for x in measures
        if isinstance(x, Accuracy)
    )
    return max(*flow.scores.shape, *pairs)


def compiles_updates(flow: Flow, tokens_each: int, runs: int, compiled: bool | None) -> bool:
    """Whether a discrete learner's loop runs on JAX. A few runs cost NumPy as much as ten."""
    if is_sparse(flow.scores) or not jax_is_installed():
        return False
    return tokens_each * max(runs, 10) >= COMPILING_COST_IN_TOKENS if compiled is None else compiled
