"""Lanes on JAX. A block of them steps together, and each that ends is replaced from a queue."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache, partial
from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np

from ..model import expand
from ..util import Array, Floats
from ..util.jax_settings import own_settings
from .dense_output import Backend, Schedule, follow_block
from .harmony_coordinates import HarmonyScores
from .mixed_precision import narrow
from .taylor_step import ORDER, Lanes, Problem, taylor_step, unpacked
from .xla_options import Pretransposed, as_one_kernel, compiler_options


class _Block(NamedTuple):
    """Which rows of the queue are being stepped."""

    rows: Array
    steps_taken: Array  # by each of them
    next_row: Array  # the first that has not begun


def _steps(problem: Problem, lanes: Lanes, count: int) -> Lanes:
    def unfinished(loop: tuple[Array, Lanes]) -> Array:
        return (loop[0] < count) & (loop[1].live.max() > 0)

    def one_step(loop: tuple[Array, Lanes]) -> tuple[Array, Lanes]:
        taken, lanes = loop
        return taken + 1, taylor_step(problem, lanes, expand(problem.flow, lanes.state, ORDER))

    return jax.lax.while_loop(unfinished, one_step, (0, lanes))[1]


def _step_and_refill(
    count: int, problem: Problem, most_steps: Array, queue: Array, block: _Block
) -> tuple[Array, _Block]:
    """The block's rows after `count` steps, and the block with its finished rows replaced."""
    lanes = unpacked(queue.at[block.rows].get(mode="clip").T, problem.flow)
    lanes, taken = _steps(problem, lanes, count), block.steps_taken + count
    ended = (lanes.live == 0) | (taken >= most_steps)
    ranks = jnp.cumsum(ended)
    rows = jnp.where(ended, block.next_row + ranks - 1, block.rows)
    return lanes.packed().T, _Block(rows, jnp.where(ended, 0, taken), block.next_row + ranks[-1])


def _pretransposed(problem: Problem) -> Problem:
    if isinstance(scores := problem.flow.scores, HarmonyScores):
        return problem
    return problem._replace(flow=problem.flow._replace(scores=Pretransposed(scores, scores.T)))


def _run_queue(
    problem: Problem, queue: Array, size: Array, most_steps: Array, width: int, fused: bool
) -> Array:
    """Steps each of the first `size` rows of `queue`, until it ends or has taken `most_steps`."""
    problem = _pretransposed(problem)
    if fused:  # such a step is so quick that it pays to refill only after every other one
        advance = as_one_kernel(partial(_step_and_refill, 2), problem, most_steps)
    else:
        advance = partial(_step_and_refill, 1, problem, most_steps)

    def advance_and_store(loop: tuple[Array, _Block]) -> tuple[Array, _Block]:
        queue, block = loop
        stepped, refilled = advance(queue, block)
        return queue.at[block.rows].set(stepped, mode="drop", unique_indices=True), refilled

    first = queue, _Block(np.arange(width), np.zeros(width, int), width)
    return jax.lax.while_loop(lambda loop: loop[1].rows.min() < size, advance_and_store, first)[0]


def _store(array: Array, k: Array, entry: Array) -> Array:
    return array.at[k].set(entry)


def _follow_blocks(
    problem: Problem, schedule: Schedule, blocks: Array, size: Array, mixed: bool, fused: bool
) -> Array:
    backend = Backend(jax.lax.while_loop, _store, narrow if mixed else None)

    def one_block(problem: Problem, schedule: Schedule, states: Array) -> Array:
        return follow_block(problem, schedule, backend, states)

    follow = (as_one_kernel if fused else partial)(one_block, _pretransposed(problem), schedule)
    found = jnp.empty((len(blocks), *jax.eval_shape(follow, blocks[0]).shape))
    return jax.lax.fori_loop(0, size, lambda k, found: found.at[k].set(follow(blocks[k])), found)


@cache
def _compiled(function: Callable[..., Array], fused: bool, *static: int) -> Callable[..., Array]:
    options = compiler_options(fused)
    return jax.jit(partial(function, fused=fused), static_argnums=static, compiler_options=options)


def follow_on_jax(
    problem: Problem,
    schedule: Schedule,
    mixed: bool,
    blocks: Floats,
    capacity: int,
    fused: bool,
) -> Floats:
    """`follow_block` on each. If `mixed`, the later terms are in single precision."""
    padded = np.empty((capacity, *blocks.shape[1:]))
    padded[: len(blocks)] = blocks
    with own_settings():
        found = _compiled(_follow_blocks, fused, 4)(problem, schedule, padded, len(blocks), mixed)
        return np.asarray(found)[: len(blocks), : schedule.count]


def advance_on_jax(
    problem: Problem, rows: Floats, count: int, capacity: int, width: int, fused: bool
) -> Floats:
    """About `count` steps of packed lanes. The compiled shape is fixed, whatever their number."""
    size = rows.shape[1]
    queue = np.zeros((capacity, len(rows)))
    queue[:size] = rows.T
    with own_settings():
        return np.asarray(_compiled(_run_queue, fused, 4)(problem, queue, size, count, width))[
            :size
        ].T
