"""Following a block of lanes to many output times, on NumPy or JAX.

A Taylor step is a polynomial, so no step stops at an output. Each lane has its own step size, but
waits at the next output for the others. Then an output is one operation on the whole block.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from ..model import expand
from ..util import Array, Floats, antiderivative, namespace, polynomial
from .euler_transform import HORIZON, euler_series, euler_step
from .taylor_step import ORDER, Problem, error_allowed, longest_step, trusted_step

FIRST_STEP, LEAST_STEP = 4.0, 0.3  # as guessed, times the steepness


class Schedule(NamedTuple):
    times: Array
    count: Array  # of those that are not padding
    most_steps: Array
    tolerance: Array  # on the velocity's last term; the weights come out some ten times truer
    readout: Array | None = None  # rows by which to multiply the states, if those are not wanted


class Piece(NamedTuple):
    """Each lane's latest step."""

    start: Array
    length: Array
    rho: Array | None  # of Euler's transformation; None for a plain series, as under a floor
    state: Array
    terms: list[Array]  # of the change since the start, from the first power of t or u

    def at(self, time: Array) -> Array:
        x = time - self.start
        if self.rho is None:
            return namespace(x).maximum(self.state + x * polynomial(self.terms, x), 0)
        return self.state + x / self.rho * polynomial(self.terms, x / (self.rho + x))

    def seen_by(self, readout: Array) -> Piece:
        state, *terms = (readout.astype(x.dtype) @ x for x in (self.state, *self.terms))
        return self._replace(state=state, terms=terms)


class Backend(NamedTuple):
    while_loop: Callable[..., Any]
    store: Callable[[Array, Array, Array], Array]  # an array with one entry replaced
    narrow: Callable[..., Any] | None = None


def _piece(
    problem: Problem, tolerance: Array, backend: Backend, time: Array, state: Array, guess: Array
) -> Piece:
    """A step from `state`, whose length should be near to `guess`."""
    xp, flow = namespace(state), problem.flow
    series = expand(flow, state, 1 if flow.floor is None else ORDER)
    allowed, longest = (
        error_allowed(problem, series, tolerance),
        longest_step(problem, series, time),
    )
    if flow.floor is not None:  # kinks would cut long steps short
        length = trusted_step(problem, series, longest, allowed)
        return Piece(time, length, None, state, antiderivative(0, series.velocity)[1:])
    rho = (
        HORIZON * xp.minimum(xp.maximum(guess, LEAST_STEP / problem.scale.steepness), longest)
        + 1e-30
    )
    terms = euler_series(flow, state, rho, backend.narrow)
    return Piece(
        time, xp.minimum(euler_step(problem.speed, terms, rho, allowed), longest), rho, state, terms
    )


def follow_block(problem: Problem, schedule: Schedule, backend: Backend, states: Array) -> Array:
    """States by time, dimension and lane. They are NaN from where the steps ran out."""
    xp, (times, count, most_steps, tolerance, readout) = namespace(states), schedule

    def step(loop: tuple[Array, ...]) -> tuple[Array, ...]:
        taken, k, found, time, state, guess = loop
        piece = _piece(problem, tolerance, backend, time, state, guess)
        # A lane that has overflowed holds no other up.
        ends = xp.where(piece.length < problem.until - time, time + piece.length, problem.until)
        reached, shown = ends.min(), piece if readout is None else piece.seen_by(readout)
        k, found = backend.while_loop(
            lambda x: (x[0] < count) & (times[xp.minimum(x[0], count - 1)] <= reached),
            lambda x: (x[0] + 1, backend.store(x[1], x[0], shown.at(times[x[0]]))),
            (k, found),
        )
        time = xp.minimum(ends, times[xp.minimum(k, count - 1)])
        return taken + 1, k, found, time, piece.at(time), piece.length

    zeros, rows = xp.zeros(states.shape[1]), len(states if readout is None else readout)
    found = xp.full((len(times), rows, len(zeros)), xp.nan)
    first = 0, 0, found, zeros, states, zeros + FIRST_STEP / problem.scale.steepness
    return backend.while_loop(lambda x: (x[0] < most_steps) & (x[1] < count), step, first)[2]


def _while_loop(condition: Callable[..., Any], body: Callable[..., Any], loop: Any) -> Any:
    while condition(loop):
        loop = body(loop)
    return loop


def _store(array: Floats, k: int, entry: Floats) -> Floats:
    array[k] = entry
    return array


def follow_on_numpy(problem: Problem, schedule: Schedule, blocks: Floats) -> Floats:
    with np.errstate(all="ignore"):  # a lane that overflows is found, and solved another way
        backend = Backend(_while_loop, _store)
        return np.array([follow_block(problem, schedule, backend, block) for block in blocks])
