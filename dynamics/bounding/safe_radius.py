"""A ball of starts, none of which is abrupt. The proof is in docs/bounds.md."""

from __future__ import annotations

from collections.abc import Callable
from itertools import chain, islice

import numpy as np

from ..model import Flow, MaxEnt, model_of
from ..solvers import DEFAULT_ATOL, DEFAULT_RTOL, Step, Stepper, Work
from ..tasks import Start, Task
from ..util import Floats
from .smoothness import Smoothness, concave_only, smoothness

ALLOWANCE = 0.999  # for checking the conditions at the solver's steps, not at every moment


def safe_radius(task: Task, around: Start = None, *, learner: MaxEnt | None = None) -> float:
    """No start within this distance of `around` (zero) has an abrupt log-odds curve.

    It is 0 where nothing can be proved, as when `around` is itself abrupt.
    """
    model = model_of(task, learner)
    concave_only(model, "a safe radius")
    if model.learner.nonnegative:
        raise ValueError("a safe radius cannot be given: a floor makes the rate jump")
    measure, constants = model.measure("log_odds"), smoothness(model)
    if measure.gain <= 1e-14 * model.scale.extent:
        return np.inf  # the rate is 0 from every start
    d = measure.d / measure.gain  # type: ignore[union-attr]
    state = model.states(model.start(around))
    stepper = Stepper(model.compact, model.scale, None, DEFAULT_RTOL, DEFAULT_ATOL, Work())
    steps = stepper.steps(state, 0.0, 1e8 / model.scale.steepness)
    path = chain([state], (point for step in steps for point in _points(step)))

    best, slowing, opening = 0.0, np.inf, None
    while states := list(islice(path, 32)):
        near = _Near(np.array([_local(model.compact, d, state) for state in states]).T, constants)
        opening = opening or _Near(near.rows[:, :1], constants)
        until_now = np.minimum.accumulate(np.minimum(near.slowing_radius(), slowing))
        best = max(best, np.minimum(until_now, near.capped_radius(opening)).max())
        if (slowing := until_now[-1]) <= best:
            break
    return float(ALLOWANCE * best)


def _points(step: Step) -> Floats:
    count = step.piece.nodes if step.piece.nodes > 8 else 1
    return step(np.linspace(step.start, step.end, count + 1)[1:]).T


def _local(flow: Flow, d: Floats, state: Floats) -> list[float]:
    """What the proof needs at one point of the centre's trajectory. Here ‖d‖ = 1."""
    at = flow.expand(state[:, None])
    root, g = flow.curvature_root(at), at.velocity[0][:, 0]

    def H(x: Floats) -> Floats:
        return root @ x @ root + (0 if flow.stiffness is None else flow.stiffness[:, 0] * x)

    Hd = H(d)
    squares = [g @ g, g @ H(g), d @ Hd, Hd @ Hd, Hd @ H(Hd), H(Hd) @ H(Hd)]
    top = flow.modes(state[:, None]).rates.max()
    return [d @ g, Hd @ g, top, *np.sqrt(np.maximum(squares, 0))]


class _Near:
    """How much a learner within δ of the centre can differ from it, at each of some times."""

    def __init__(self, rows: Floats, constants: Smoothness) -> None:
        self.rows, self.constants = rows, constants
        self.rate, self.slowing, top, self.speed, self.Sg, *powers = rows
        self.top, (self.Sd, self.Hd, self.S3d, self.HHd) = top.clip(0), powers

    def _swell(self, delta: Floats) -> tuple[Floats, Floats]:
        """The relative change in H at distance δ, and its mean on the way there."""
        x = np.clip(self.constants.diameter * delta, 1e-100, 50)
        return np.expm1(x), np.maximum(np.expm1(x) / x - 1, 0)

    def acceleration_gap(self, delta: Floats) -> Floats:
        (far, mean), root = self._swell(delta), np.sqrt(self.top)
        turned = np.minimum(far * self.Sd * self.Sg, self.constants.lipschitz * self.speed * delta)
        local = self.HHd + mean * self.S3d * root + far * (1 + mean) * self.Sd * root**3
        return turned + delta * np.minimum(local, self.constants.beta**2)

    def rate_gap(self, delta: Floats) -> Floats:
        local = self.Hd + self._swell(delta)[1] * self.Sd * np.sqrt(self.top)
        return delta * np.minimum(local, self.constants.beta)

    def speed_gap(self, delta: Floats) -> Floats:
        return delta * np.minimum(self.top * (1 + self._swell(delta)[1]), self.constants.beta)

    def slowing_radius(self) -> Floats:
        """Every learner this near is slowing down."""
        return self._greatest(lambda delta: self.acceleration_gap(delta) <= self.slowing)

    def capped_radius(self, opening: _Near) -> Floats:
        """Every learner this near is by now certified never to beat its initial rate."""
        room = opening.rate - self.speed
        return self._greatest(lambda delta: self.speed_gap(delta) + opening.rate_gap(delta) <= room)

    def _greatest(self, holds: Callable[[Floats], np.ndarray]) -> Floats:
        limit = 50 / max(self.constants.diameter, 1e-12)
        low, high = np.zeros_like(self.rate), np.full_like(self.rate, limit)
        for _ in range(50):
            middle = (low + high) / 2
            fine = holds(middle)
            low, high = np.where(fine, middle, low), np.where(fine, high, middle)
        return low
