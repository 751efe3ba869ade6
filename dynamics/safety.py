"""A ball of starts, none of which is abrupt. The proof is in docs/bounds.md."""

from collections.abc import Callable

import numpy as np

from .arrays import Floats
from .flow import Flow
from .learners import MaxEnt
from .model import model_of
from .smoothness import Smoothness, concave_only, smoothness
from .task import Start, Task
from .trajectory import integrate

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
    run = integrate(task, around, times=[1e8 / model.scale.steepness], learner=learner)
    times = run.path.fine_times(1)

    best, slowing, opening = 0.0, np.inf, None
    for part in np.array_split(times, 1 + len(times) // 32):
        states = model.states(run.path(part))
        near = _Near(np.array([_local(model.compact, d, state) for state in states]).T, constants)
        opening = opening or _Near(near.rows[:, :1], constants)
        until_now = np.minimum.accumulate(np.minimum(near.slowing_radius(), slowing))
        best = max(best, np.minimum(until_now, near.capped_radius(opening)).max())
        if (slowing := until_now[-1]) <= best:
            break
    return float(ALLOWANCE * best)


def _local(flow: Flow, d: Floats, state: Floats) -> list[float]:
    """What the proof needs at one point of the centre's trajectory. Here ‖d‖ = 1."""
    at = flow.expand(state[:, None])
    H, g = flow.curvature(at), at.velocity[0][:, 0]
    Hd = H @ d
    squares = [g @ g, g @ H @ g, d @ Hd, Hd @ Hd, Hd @ H @ Hd, (H @ Hd) @ (H @ Hd)]
    return [d @ g, Hd @ g, np.linalg.eigvalsh(H)[-1], *np.sqrt(np.maximum(squares, 0))]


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

    def capped_radius(self, opening: "_Near") -> Floats:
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
