"""A user's diffrax solver as a source of steps for one trajectory."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from typing import Any

import diffrax
import equinox
import jax
import numpy as np

from ..util import Array, Floats, SolverError, is_sparse
from ..util.jax_settings import own_settings
from .steps import Leg, Piece, Work

BATCH = 256  # steps per call; diffrax needs a fixed bound, so a long run takes several calls
POINTS = 16  # times per call of the interpolant, fixed so that it compiles once


def _rhs(t: Array, y: Array, system: Any) -> Array:
    return system.rhs(t, y)


@equinox.filter_jit
def _solve(system: Any, solver: Any, y: Array, span: Array, dt: Array, tolerance: Array) -> Any:
    return diffrax.diffeqsolve(
        diffrax.ODETerm(_rhs),
        solver,
        t0=span[0],
        t1=span[1],
        dt0=dt,
        y0=y,
        args=system,
        saveat=diffrax.SaveAt(steps=True, dense=True),
        stepsize_controller=diffrax.PIDController(rtol=tolerance[0], atol=tolerance[1]),
        max_steps=BATCH,
        throw=False,
    )


@equinox.filter_jit
def _evaluate(interpolation: Any, times: Array) -> Array:
    return jax.vmap(interpolation.evaluate)(times)


def _interpolate(interpolation: Any, span: tuple[float, float], times: Floats) -> Floats:
    rows = np.resize(np.clip(times, *span), (-(-len(times) // POINTS), POINTS))
    with own_settings():
        return np.vstack([_evaluate(interpolation, row) for row in rows])[: len(times)].T


def diffrax_steps(leg: Leg, solver: Any, work: Work) -> Iterator[Piece]:
    system, state, length, rtol, atol, _ = leg
    if not isinstance(solver, diffrax.AbstractAdaptiveSolver):
        raise ValueError(
            "method must be a SciPy name or an adaptive diffrax solver, such as "
            f"diffrax.Tsit5(); found {solver!r}"
        )
    if any(is_sparse(leaf) for leaf in jax.tree.leaves(system)):
        raise ValueError("large sparse tasks run on SciPy's solvers only; use method='LSODA'")
    t, dt, tolerance = 0.0, min(length, 1e-3), np.array([rtol, atol])
    while t < length:
        with own_settings():
            found = _solve(system, solver, state, np.array([t, length]), np.array(dt), tolerance)
            paused = found.result == diffrax.RESULTS.max_steps_reached
            sound = bool(paused | (found.result == diffrax.RESULTS.successful))
        count = int(found.stats["num_accepted_steps"])
        times, states = np.asarray(found.ts)[:count], np.asarray(found.ys)[:count]
        if not (sound and count and np.isfinite(states).all()):
            raise SolverError(f"{type(solver).__name__} failed after t = {t:g}; try method='LSODA'")
        # diffrax does not count evaluations, so this is one for each stage of each step tried.
        stages = getattr(getattr(solver, "tableau", None), "num_stages", 1)
        work.evaluations += stages * int(found.stats["num_steps"])
        interpolant = partial(_interpolate, found.interpolation, (t, times[-1]))
        yield from (Piece(float(time), interpolant) for time in times)
        t, dt, state = float(times[-1]), np.diff(times, prepend=t)[-1], states[-1]
