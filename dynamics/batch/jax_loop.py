"""Lanes on JAX. One block steps together, and a lane that ends makes room for the next."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jax.experimental.xla_metadata import set_xla_metadata
from jax.flatten_util import ravel_pytree

from ..util import Array, Floats
from ..util.jax_settings import own_settings
from .taylor import Taylor
from .taylor_step import Lanes, Problem, step, unpacked

# The tuning below leans on XLA's internals, which abort on what they do not expect. So it is used
# only with the versions that it has been tested on. Later ones give the same results, more slowly.
TUNED = jax.__version_info__ < (0, 13)


def _shift(problem: Problem, lanes: Lanes, steps: int) -> Lanes:
    solver = Taylor(problem.order, problem.stretcher and problem.stretcher.unit)

    def going(loop: tuple[Array, Lanes]) -> Array:
        return (loop[0] < steps) & (loop[1].live.max() > 0)

    def one_step(loop: tuple[Array, Lanes]) -> tuple[Array, Lanes]:
        taken, lanes = loop
        dense = solver.step(None, 0.0, 1.0, lanes.state, problem.flow, None, False)[2]
        return taken + 1, step(problem, lanes, dense["series"])

    return jax.lax.while_loop(going, one_step, (0, lanes))[1]


class _Seats(NamedTuple):
    """Which rows of the pool are in the block."""

    places: Array
    taken: Array  # steps
    waiting: Array  # the next row to come in


def _turn(
    steps: int, problem: Problem, count: Array, pool: Array, seats: _Seats
) -> tuple[Array, _Seats]:
    """The block after some steps, and who sits in it next."""
    lanes = _shift(problem, unpacked(pool.at[seats.places].get(mode="clip").T, problem.flow), steps)
    taken = seats.taken + steps
    ended = (lanes.live == 0) | (taken >= count)
    ranks = jnp.cumsum(ended)
    places = jnp.where(ended, seats.waiting + ranks - 1, seats.places)
    return lanes.packed().T, _Seats(places, jnp.where(ended, 0, taken), seats.waiting + ranks[-1])


def _fused(function: Callable[..., Any], *constants: Any) -> Callable[..., Any]:
    """Like `partial`, but as one kernel, by the mark of XLA's own SmallWhileLoopHoistingPass.

    Otherwise a step launches some eighty, which on a small task costs as much as the arithmetic.
    """
    # Such a kernel must use all its arguments, so the constants travel as one.
    flat, unravel = ravel_pytree(constants)
    kernel = jax.jit(lambda flat, *rest: function(*unravel(flat), *rest))
    marks = {"xla_cpu_small_call": "true", "inlineable": "false"}
    return lambda *rest: set_xla_metadata(kernel(flat, *rest), **marks)


def _drain(
    problem: Problem, pool: Array, size: Array, count: Array, width: int, fused: bool
) -> Array:
    """Steps each of the first `size` rows of `pool`, until it ends or has taken `count` steps."""
    problem = problem._replace(flow=problem.flow._replace(transposed=problem.flow.scores.T))
    # A fused step is so quick that it pays to change lanes only after every other one.
    turn = _fused(partial(_turn, 2), problem, count) if fused else partial(_turn, 1, problem, count)

    def turn_and_store(loop: tuple[Array, _Seats]) -> tuple[Array, _Seats]:
        pool, seats = loop
        block, next_seats = turn(pool, seats)
        return pool.at[seats.places].set(block, mode="drop", unique_indices=True), next_seats

    start = pool, _Seats(np.arange(width), np.zeros(width, int), width)
    return jax.lax.while_loop(lambda loop: loop[1].places.min() < size, turn_and_store, start)[0]


def _compiled(fused: bool) -> Any:
    ynnpack = "" if fused else "LIBRARY_FUSION_TYPE_INDIVIDUAL_DOT"
    options = {
        "xla_backend_optimization_level": 2,  # as quick to run as 3, and quicker to compile
        "xla_cpu_enable_fast_min_max": True,  # a lane with a NaN keeps it in its state anyway
        # The other cores have jobs of their own.
        "xla_disable_hlo_passes": "cpu-parallel-task-assigner",
        "xla_cpu_multi_thread_eigen": False,
        # YNNPACK wins only at products, and a fused kernel cannot call it.
        "xla_cpu_experimental_ynn_fusion_type": ynnpack,
    }
    drain = partial(_drain, fused=fused)
    return jax.jit(drain, static_argnums=4, compiler_options=options if TUNED else None)


_DRAINS = {fused: _compiled(fused) for fused in (False, True)}


def advance(
    problem: Problem, rows: Floats, count: int, capacity: int, width: int, fused: bool
) -> Floats:
    """About `count` steps of packed lanes. The compiled shape is fixed, whatever their number."""
    size = rows.shape[1]
    pool = np.zeros((capacity, len(rows)))
    pool[:size] = rows.T
    with own_settings():
        return np.asarray(_DRAINS[fused and TUNED](problem, pool, size, count, width))[:size].T


def on_gpu() -> bool:
    return jax.default_backend() != "cpu"
