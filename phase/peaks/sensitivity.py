"""How a peak moves with the start. The method is in docs/scripting.md."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import numpy as np

from dynamics.model import MaxEnt, expand
from dynamics.solvers import Step, Trajectory, integrate
from dynamics.tasks import Start, Task
from dynamics.util import Columns, Floats, SolverError, Tabular

from .find_peak import Peak, find_peak
from .inflections import inflections_of

TIE = 1e-7  # of two peaks' rates, as a share
IMAGINARY = 1e-30  # a complex step subtracts nothing, so it can be far below rounding


@dataclass(frozen=True, eq=False, repr=False)
class Sensitivity(Tabular):
    """The gradients of a peak with respect to the start, with a row for each constraint.

    Attributes
    ----------
    constraints
        Their names.
    time, rate
        How much later the peak comes, and how much higher it is, per unit of initial weight.
    peak
        The peak itself.

    Examples
    --------
    >>> import dynamics as dy, phase as ph
    >>> slope = ph.sensitivity(dy.examples.four_candidates(), [6, -6, 0, 0])
    >>> slope.constraints[slope.time.argmax()]
    'C0'
    """

    constraints: tuple[str, ...]
    time: Floats
    rate: Floats
    peak: Peak = field(repr=False)

    def columns(self) -> Columns:
        return {"constraint": [*self.constraints], "time": self.time, "rate": self.rate}


def sensitivity(
    task: Task,
    start: Start = None,
    *,
    measure: str = "log_odds",
    learner: MaxEnt | None = None,
    until: float | None = None,
) -> Sensitivity:
    """Which initial weights hold the plateau: the gradients of the peak's time and rate.

    They do not exist at a tie, at a jump, or for a curve that never rises, and these are refused.
    For a weight on the floor, they are the derivatives upwards.

    Parameters
    ----------
    task
        What is to be learned.
    start
        The weights at t = 0: an array, or a mapping from constraint names with the rest 0.
    measure
        ``"log_odds"``, ``"accuracy"`` or ``"production"``.
    learner
        Any prior or floor. The default is the poster's learner, which has neither.
    until
        As for `find_peak`.

    Returns
    -------
    Sensitivity
        If the rate is greatest at first, the time's gradient is 0.

    Examples
    --------
    >>> import dynamics as dy, phase as ph
    >>> ph.sensitivity(dy.examples.four_candidates(), [6, -6, 0, 0]).time.round(3)
    array([ 1.167, -0.846, -0.161, -0.161])
    """
    peak = find_peak(task, start, measure=measure, learner=learner, until=until)
    if np.isinf(peak.time):
        raise ValueError("the peak has no gradient: the curve never rises")
    run = integrate(task, start, times=[max(peak.time, peak.until, 1e-9)], learner=learner)
    _require_smooth(peak, run)
    model, read_out = run.model, run.model.measure(measure)
    if getattr(read_out, "convolved", ()):
        raise ValueError("this test has too many pairs for the gradients of proportion correct")
    steps = [step for step in run.path.steps if step.start < peak.time] or run.path.steps[:1]
    flow, state = steps[-1].system.flow, steps[-1](np.array([peak.time]))

    def series(states: Floats) -> Floats:
        return np.array(read_out.read(expand(flow, states, 2)).rate)

    (_, acceleration, half_jerk), slopes = series(state)[:, 0], _gradients(series, state)[:, :2]
    if not (half_jerk if peak.time else acceleration) < 0:
        raise ValueError("the peak has no gradient: the rate is flat there")
    if peak.time:
        slopes = _carried_back(slopes, steps, peak.time)
    elif flow.floor is not None and not np.all(flow.at(state).free):
        raise ValueError("the peak has no gradient: the initial rate jumps as a weight leaves 0")
    rate, turn = model.slopes(slopes.T)
    time = turn / (-2 * half_jerk) if peak.time else np.zeros_like(turn)
    return Sensitivity(tuple(task.constraints), time, rate, peak)


def _require_smooth(peak: Peak, run: Trajectory) -> None:
    if peak.on_jump:
        raise ValueError("the peak has no gradient: it is a jump, as a weight reaches 0")
    if not peak.certified and peak.time >= peak.until:
        raise ValueError("the peak has no gradient: the rate is still rising where the search ends")
    tops = [(x.time, x.rate) for x in inflections_of(run, peak.measure) if x.kind == "fastest"]
    for time, rate in (0.0, peak.initial_rate), *tops:
        if rate > peak.rate * (1 - TIE) and abs(time - peak.time) > 1e-3 * peak.time:
            raise ValueError(f"the peak has no gradient: it ties with the rate at t = {time:.5g}")


def _gradients(function: Callable[[Floats], Floats], state: Floats) -> Floats:
    """Of each row of `function`, in columns, by complex steps on a few lanes at a time."""
    size = len(state)
    parts = np.array_split(np.arange(size), 1 + size // 64)
    nudged = (state + 1j * IMAGINARY * (np.arange(size)[:, None] == part) for part in parts)
    return np.hstack([function(states).imag for states in nudged]).T / IMAGINARY


def _carried_back(slopes: Floats, steps: Sequence[Step], end: float) -> Floats:
    """Sᵀ `slopes`, by the adjoint equation λ̇ = Hλ.

    It restarts at each of the trajectory's steps, or it could leap from one plateau to the next.
    """
    from scipy.integrate import solve_ivp

    def rhs(t: float, y: Floats, step: Step) -> Floats:
        flow = step.system.flow  # with plasticities P, the adjoint equation is λ̇ = H P λ
        nudged = step(np.array([t])) + 1j * IMAGINARY * flow.plastic(y.reshape(-1, 2))
        return flow._replace(plasticity=None).at(nudged).velocity[0].imag.ravel() / -IMAGINARY

    sizes = np.abs(slopes).max(axis=0).clip(1e-300)
    slopes = slopes / sizes
    for step in reversed(steps):
        if (floor := step.system.flow.floor) is not None:
            slopes = slopes * floor.free  # a held weight forgets where it began
        span = min(step.end, end), step.start
        found = solve_ivp(rhs, span, slopes.ravel(), "LSODA", args=(step,), rtol=1e-9, atol=1e-12)
        if not found.success:
            raise SolverError(f"the adjoint equation failed: {found.message}")
        slopes = found.y[:, -1].reshape(-1, 2)
    return slopes * sizes
