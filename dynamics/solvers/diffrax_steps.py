"""diffrax: as a source of steps for one trajectory, and as a differentiable solve."""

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
def _solve(system: Any, solver: Any, y: Array, span: Array, dt: Array, controller: Any) -> Any:
    return diffrax.diffeqsolve(
        diffrax.ODETerm(_rhs),
        solver,
        t0=span[0],
        t1=span[1],
        dt0=dt,
        y0=y,
        args=system,
        saveat=diffrax.SaveAt(steps=True, dense=True),
        stepsize_controller=controller,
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


def diffrax_steps(leg: Leg, solver: Any, step: float | None, work: Work) -> Iterator[Piece]:
    system, state, length, rtol, atol, _ = leg
    if not isinstance(solver, diffrax.AbstractSolver):
        raise ValueError(
            "method must be a SciPy name or class, or a diffrax solver such as "
            f"diffrax.Tsit5(); found {solver!r}"
        )
    if step is None and not isinstance(solver, diffrax.AbstractAdaptiveSolver):
        raise ValueError(f"{type(solver).__name__} is not adaptive, so it needs step=")
    if any(is_sparse(leaf) for leaf in jax.tree.leaves(system)):
        raise ValueError("large sparse tasks run on SciPy's solvers only; use method='LSODA'")
    t, dt = 0.0, min(length, step or 1e-3)
    controller: Any = diffrax.PIDController(np.array(rtol), np.array(atol))
    if step is not None:
        controller = diffrax.ConstantStepSize()
    while t < length:
        with own_settings():
            end = length if step is None else min(length, t + (BATCH - 1) * step)
            found = _solve(system, solver, state, np.array([t, end]), np.array(dt), controller)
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
        t, dt, state = float(times[-1]), step or np.diff(times, prepend=t)[-1], states[-1]


def weights_at(
    system: Any,
    start: Array,
    times: Array,
    solver: Any,
    adjoint: Any,
    tolerances: tuple[float, float],
    max_steps: int,
) -> Array:
    """Rows of weights, with derivatives. A failure raises."""
    # Steps end on the output times, since an implicit solver's interpolant is of low order. The
    # run goes a little past the last, so that it has a length even if that is 0.
    stops = jax.lax.stop_gradient(times)
    controller = diffrax.ClipStepSizeController(diffrax.PIDController(*tolerances), step_ts=stops)
    return diffrax.diffeqsolve(
        diffrax.ODETerm(_rhs),
        solver or diffrax.Kvaerno5(),
        t0=0 * stops[0],
        t1=1.001 * stops[-1] + 1e-3,
        dt0=None,
        y0=start,
        args=system,
        saveat=diffrax.SaveAt(ts=times),
        stepsize_controller=controller,
        adjoint=adjoint or diffrax.RecursiveCheckpointAdjoint(),
        max_steps=max_steps,
    ).ys
