"""One trajectory, a step at a time, from a SciPy or a diffrax solver."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from . import chebyshev, checks
from .arrays import Floats
from .checks import SolverError
from .fields import Replicator
from .flow import Flow
from .model import Scale

SCIPY_METHODS = ("LSODA", "DOP853", "RK45", "RK23", "Radau", "BDF")
MAX_STEPS = 200_000
UNAWARE = 600  # steps
FIRST_LEG, LEG_GROWTH = 1e5, 1e3


@dataclass
class Work:
    """The solver's running totals."""

    steps: int = 0
    evaluations: int = 0
    jacobians: int = 0


class Step(NamedTuple):
    start: float
    end: float
    interpolant: Callable[[Floats], Floats]  # of the time since `origin`
    origin: float
    atol: float
    flow: Any  # the system, smooth throughout the step

    def __call__(self, times: Floats) -> Floats:
        states = self.interpolant(times - self.origin)
        if isinstance(self.flow, Flow) and self.flow.free is not None:
            return states * self.flow.free
        return states


def sample(steps: Sequence[Step], times: Floats) -> Floats:
    """The states at increasing `times`, as columns."""
    if len(steps) == 1:
        return steps[0](times)
    owner = np.searchsorted([step.end for step in steps[:-1]], times)
    owners, firsts = np.unique(owner, return_index=True)
    parts = zip(owners, np.split(times, firsts[1:]), strict=True)
    return np.hstack([steps[k](part) for k, part in parts])


@dataclass
class Stepper:
    """Drives a solver, and restarts it at each kink and whenever the tolerance must widen."""

    system: Flow | Replicator
    scale: Scale
    method: Any
    rtol: float
    atol: float
    work: Work

    def steps(self, state: Floats, t: float, until: float) -> Iterator[Step]:
        while t < until:
            leg_end = min(until, max(FIRST_LEG / self.scale.steepness, t * LEG_GROWTH))
            # Steps grow with t, and a step cannot be truer than its length times the rounding.
            atol = max(self.atol, self.scale.rounding() * leg_end / 400)
            smooth = self._smooth(state)
            for step in self._leg(smooth, state, t, leg_end, atol):
                self.work.steps += 1
                if self.work.steps > MAX_STEPS:
                    raise SolverError(
                        f"the solver took {MAX_STEPS:,} steps to reach t = {step.end:.6g}; the "
                        "flow is stiff there, so use method='LSODA' in weight space"
                    )
                kink = None if smooth is self.system else self._first_kink(step)
                step = step if kink is None else step._replace(end=kink)
                yield step
                if kink is not None:
                    break
            t, state = step.end, step(np.array([step.end]))[:, 0]
            if smooth is not self.system:
                state = np.maximum(state, 0)

    def _smooth(self, state: Floats) -> Flow | Replicator:
        """The system with its present set of held weights fixed, so that it has no kink."""
        if isinstance(self.system, Replicator) or self.system.floor is None:
            return self.system
        return self.system._replace(free=self.system.expand(state[:, None]).free)

    def _first_kink(self, step: Step) -> float | None:
        """When a free weight first dips under 0, or a held one's gradient turns positive."""
        grid, flow, length = chebyshev.grid(8), step.flow, step.end - step.start
        states = step(step.start + length * grid.nodes)
        # The slack carries the restart just past the kink, so that noise cannot undo it.
        margins = states + step.atol
        if not flow.free.all():
            slack = self.scale.steepness * step.atol + self.scale.least_speed(states[:, 0])
            margins = np.where(flow.free, margins, slack - flow.expand(states).gradient[0])
        series = margins @ grid.to_series
        doubtful = series[2 * series[:, 0] <= np.abs(series).sum(axis=1)]
        first = min((root for row in doubtful for root in chebyshev.roots(row)), default=None)
        if first is None:
            return step.end if (margins[:, -1] < 0).any() else None
        return min(step.end, max(step.start + length * first, np.nextafter(step.start, np.inf)))

    def _leg(self, system: Any, state: Floats, t: float, end: float, atol: float) -> Iterator[Step]:
        # Each leg counts time from 0: its first steps may be smaller than the rounding in t.
        if isinstance(self.method, str):
            pieces = self._scipy(system, state, end - t, atol)
        else:
            from .diffrax_steps import diffrax_steps

            pieces = diffrax_steps(system, state, end - t, self.method, self.rtol, atol, self.work)
        reached = t
        for elapsed, interpolant in pieces:
            now = end if elapsed >= end - t else t + elapsed
            yield Step(reached, now, interpolant, t, atol, system)
            reached = now

    def _scipy(
        self, system: Any, state: Floats, length: float, atol: float
    ) -> Iterator[tuple[float, Any]]:
        from scipy import integrate

        work = self.work

        def rhs(t: float, y: Floats) -> Floats:
            work.evaluations += 1
            return system.rhs(t, y)

        def jacobian(t: float, y: Floats) -> Floats:
            work.jacobians += 1
            return system.jacobian(t, y)

        def begin(name: str, t: float, y: Floats) -> Any:
            options: dict[str, Any] = {"rtol": self.rtol, "atol": atol}
            options["first_step"] = min(length - t, 1e-4 / self.scale.steepness)
            if name in ("LSODA", "Radau", "BDF"):
                options["jac"] = jacobian
            return getattr(integrate, name)(rhs, t, y, length, **options)

        name = checks.one_of(self.method, SCIPY_METHODS, "method")
        solver, taken = begin(name, 0.0, state), 0
        while solver.status == "running":
            message = solver.step()
            if solver.status == "failed" or not np.isfinite(solver.y).all():
                raise SolverError(
                    f"{name} failed ({message or 'its state is not finite'}); "
                    "try a wider tolerance or method='Radau'"
                )
            yield solver.t, solver.dense_output()
            # Started near rest, LSODA may never notice the stiffness, and creep on explicitly.
            taken += 1
            unaware = name == "LSODA" and taken > UNAWARE and not solver.njev
            if unaware and length - solver.t > 10 * UNAWARE * solver.step_size:
                name, solver = "BDF", begin("BDF", solver.t, solver.y)
