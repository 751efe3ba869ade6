"""Driving a solver along one trajectory, through kinks, stalls and the growth of rounding."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..model import Floor, Scale, WeightSpace
from ..util import EPS, Floats, SolverError, chebyshev, norms
from .collocation import BUDGET, collocation_steps, opening_length
from .scipy_steps import scipy_steps
from .steps import Leg, Piece, Step, System, Work

MAX_STEPS = 200_000
MAX_LSODA = 2000  # dimensions; it forms a square matrix of the state's size
STALL_WINDOW = 300  # steps, over which LSODA's progress is judged
FIRST_LEG, LEG_GROWTH = 1e5, 1e3


@dataclass
class Stepper:
    """Restarts the solver at each kink, and whenever the tolerance must widen.

    With no `method` it uses LSODA, and collocation where that is in trouble or cannot run.
    """

    system: System
    scale: Scale
    method: Any
    rtol: float
    atol: float
    work: Work
    step: float | None = None  # a fixed one, for a diffrax solver
    budget: int = BUDGET  # of collocation's iterations, before LSODA takes over

    def steps(self, state: Floats, t: float, until: float, lead: float = 0.0) -> Iterator[Step]:
        """A `lead` makes collocation go first, with a step of that length."""
        stalled = False
        while t < until:
            leg, end = self._leg(state, t, until, lead)
            step, kink = None, None
            for piece in self._pieces(leg, collocate=lead > 0):
                now = end if piece.end >= leg.length else t + piece.end
                step = Step(
                    t if step is None else step.end, now, piece, t, leg.rtol, leg.atol, leg.system
                )
                kink = self._first_kink(step)
                yield (step := step if kink is None else step._replace(end=kink))
                self.work.steps += 1
                if self.work.steps > MAX_STEPS:
                    raise SolverError(
                        f"the solver took {MAX_STEPS:,} steps to reach t = {step.end:.6g}; the "
                        "flow is stiff there, so leave out method=, or widen the tolerance"
                    )
                if kink is not None:
                    break
            if step is not None:
                t, state = step.end, step.final_state
                state = state if leg.system is self.system else np.maximum(state, 0)
            elif stalled:
                raise SolverError(f"no solver could go on from t = {t:.6g}; widen the tolerance")
            stalled = not lead and kink is None and t < end
            lead = opening_length(self.scale) if stalled else 0.0

    def _leg(self, state: Floats, t: float, until: float, lead: float) -> tuple[Leg, float]:
        """The next leg, and when it ends. It counts time from 0, as its first steps may be smaller
        than the rounding in t."""
        end, atol = until, self.atol
        if not lead:  # collocation allows for rounding step by step
            end = min(until, max(FIRST_LEG / self.scale.steepness, t * LEG_GROWTH))
            # A step cannot be truer than its length times the rounding in the gradient, and steps
            # grow with t. The rounding of the largest weight reaches the others too.
            atol = max(atol, self.scale.rounding() * end / 400, 8 * EPS * np.abs(state).max())
        first_step = lead or 1e-4 / self.scale.steepness
        return Leg(self._smooth(state), state, end - t, self.rtol, atol, first_step), end

    def _pieces(self, leg: Leg, collocate: bool) -> Iterator[Piece]:
        if collocate:
            return collocation_steps(leg, self.scale, self.work, self.budget)
        if self.method is None and len(leg.state) > MAX_LSODA:
            leg = leg._replace(first_step=opening_length(self.scale))
            return collocation_steps(leg, self.scale, self.work)
        if self.method in (None, "LSODA"):
            return _until_stalled(scipy_steps(leg, "LSODA", self.work), leg.length)
        if isinstance(self.method, str | type):
            return scipy_steps(leg, self.method, self.work)
        if "diffrax" not in sys.modules:
            raise ValueError(
                f"method must be a SciPy name or class, or a diffrax solver; found {self.method!r}"
            )
        from .diffrax_steps import diffrax_steps

        return diffrax_steps(leg, self.method, self.step, self.work)

    def _smooth(self, state: Floats) -> System:
        """The system with its present set of held weights fixed, so that it has no kink."""
        if (flow := self.system.flow).floor is None:
            return self.system
        return WeightSpace(flow._replace(floor=Floor(flow.at(state[:, None]).free)))

    def _first_kink(self, step: Step) -> float | None:
        """When a free weight first dips under 0, or a held one's gradient turns positive."""
        flow = step.system.flow
        if flow.floor is None or (free := flow.floor.free) is None:
            return None
        grid, length = chebyshev.grid(step.piece.nodes), step.end - step.start
        states = step(step.start + length * grid.nodes)
        # The slack carries the restart just past the kink, so that noise cannot undo it.
        margins = states + step.atol
        if not free.all():
            slack = self.scale.steepness * step.atol + self.scale.least_speed(norms(states[:, 0]))
            margins = np.where(free, margins, slack - flow.at(states).gradient[0])
        series = margins @ grid.to_series
        doubtful = series[2 * series[:, 0] <= np.abs(series).sum(axis=1)]
        first = min((root for row in doubtful for root in chebyshev.roots(row)), default=None)
        if first is None:
            return step.end if (margins[:, -1] < 0).any() else None
        return min(step.end, max(step.start + length * first, np.nextafter(step.start, np.inf)))


def _until_stalled(pieces: Iterator[Piece], length: float) -> Iterator[Piece]:
    """LSODA's steps, until it gives up or they stop growing with very many still to go.

    Near rest, or on a straight stretch, it can miss the stiffness or keep a stale Jacobian. SciPy's
    BDF and Radau are no help there, as they take the rounding in a Newton step for divergence.
    """
    times = []
    with suppress(SolverError):
        for piece in pieces:
            yield piece
            times.append(piece.end)
            if len(times) > 2 * STALL_WINDOW:
                earlier = times[-1 - STALL_WINDOW] - times[-1 - 2 * STALL_WINDOW]
                later = piece.end - times[-1 - STALL_WINDOW]
                if later < 1.5 * earlier and length - piece.end > 20 * later:
                    return
