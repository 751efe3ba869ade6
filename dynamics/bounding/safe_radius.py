"""A ball of starts, none of which is abrupt. The proof is in docs/bounds.md."""

from __future__ import annotations

from collections.abc import Callable
from itertools import chain, islice

import numpy as np

from ..model import Flow, MaxEnt, WeightSpace, curvature_root, model_of
from ..solvers import DEFAULT_ATOL, DEFAULT_RTOL, Step, Stepper, Work
from ..tasks import Start, Task
from ..util import Floats
from .smoothness import Smoothness, require_certifiable, smoothness

ALLOWANCE = 0.999  # for checking the conditions at the solver's steps, not at every moment


def safe_radius(task: Task, around: Start = None, *, learner: MaxEnt | None = None) -> float:
    """The radius of a ball of starts, none of which has abrupt log-odds.

    Parameters
    ----------
    task
        What is to be learned.
    around
        Its centre. The default is zero.
    learner
        Any prior or floor. The default is the poster's learner, which has neither.

    Returns
    -------
    float
        A proved radius. It is 0 where nothing can be proved, as when the centre is abrupt.

    Examples
    --------
    >>> import dynamics as dy
    >>> task = dy.examples.four_candidates()
    >>> round(dy.safe_radius(task), 2)
    0.29
    """
    model = model_of(task, learner)
    require_certifiable(model, "a safe radius")
    if model.learner.nonnegative:
        raise ValueError("a safe radius cannot be given: a floor makes the rate jump")
    measure, constants = model.measure("log_odds"), smoothness(model)
    if measure.gain <= 1e-14 * model.scale.extent:
        return np.inf  # the rate is 0 from every start
    d = measure.d / measure.gain  # type: ignore[union-attr]
    state = model.states(model.start(around))
    stepper = Stepper(
        WeightSpace(model.compact), model.scale, None, DEFAULT_RTOL, DEFAULT_ATOL, Work()
    )
    steps = stepper.steps(state, 0.0, 1e8 / model.scale.steepness)
    path = chain([state], (point for step in steps for point in _points(step)))

    best, slowing, initial = 0.0, np.inf, None
    while states := list(islice(path, 32)):
        near = _Neighbourhood(
            np.array([_local(model.compact, d, state) for state in states]).T, constants
        )
        initial = initial or _Neighbourhood(near.rows[:, :1], constants)
        until_now = np.minimum.accumulate(np.minimum(near.slowing_radius(), slowing))
        best = max(best, np.minimum(until_now, near.capped_radius(initial)).max())
        if (slowing := until_now[-1]) <= best:
            break
    return float(ALLOWANCE * best)


def _points(step: Step) -> Floats:
    count = step.piece.nodes if step.piece.nodes > 8 else 1
    return step(np.linspace(step.start, step.end, count + 1)[1:]).T


def _local(flow: Flow, d: Floats, state: Floats) -> list[float]:
    """What the proof needs at one point of the centre's trajectory. Here ‖d‖ = 1."""
    at = flow.at(state[:, None])
    root, g = curvature_root(flow, at), at.velocity[0][:, 0]

    def H(x: Floats) -> Floats:
        return root @ x @ root + flow.stiffness() * x

    Hd = H(d)
    squares = [g @ g, g @ H(g), d @ Hd, Hd @ Hd, Hd @ H(Hd), H(Hd) @ H(Hd)]
    top = WeightSpace(flow).modes(state[:, None]).rates.max()
    return [d @ g, Hd @ g, top, *np.sqrt(np.maximum(squares, 0))]


class _Neighbourhood:
    """How much a learner within δ of the centre can differ from it, at each of some times."""

    def __init__(self, rows: Floats, constants: Smoothness) -> None:
        self.rows, self.constants = rows, constants
        self.rate, self.slowing, top, self.speed, self.Sg, *powers = rows
        self.top, (self.Sd, self.Hd, self.S3d, self.HHd) = top.clip(0), powers

    def _relative_change(self, delta: Floats) -> tuple[Floats, Floats]:
        """The relative change in H at distance δ, and its mean on the way there."""
        x = np.clip(self.constants.diameter * delta, 1e-100, 50)
        return np.expm1(x), np.maximum(np.expm1(x) / x - 1, 0)

    def acceleration_gap(self, delta: Floats) -> Floats:
        (far, mean), root = self._relative_change(delta), np.sqrt(self.top)
        turned = np.minimum(far * self.Sd * self.Sg, self.constants.lipschitz * self.speed * delta)
        local = self.HHd + mean * self.S3d * root + far * (1 + mean) * self.Sd * root**3
        return turned + delta * np.minimum(local, self.constants.beta**2)

    def rate_gap(self, delta: Floats) -> Floats:
        local = self.Hd + self._relative_change(delta)[1] * self.Sd * np.sqrt(self.top)
        return delta * np.minimum(local, self.constants.beta)

    def speed_gap(self, delta: Floats) -> Floats:
        return delta * np.minimum(
            self.top * (1 + self._relative_change(delta)[1]), self.constants.beta
        )

    def slowing_radius(self) -> Floats:
        """Every learner this near is slowing down."""
        return self._radius(lambda near, delta: near.slowing - near.acceleration_gap(delta))

    def capped_radius(self, initial: _Neighbourhood) -> Floats:
        """Every learner this near is by now certified never to beat its initial rate."""
        return self._radius(
            lambda near, x: initial.rate - near.speed - near.speed_gap(x) - initial.rate_gap(x)
        )

    def _radius(self, room: Callable[[_Neighbourhood, Floats], Floats]) -> Floats:
        """Where the `room` in a condition runs out, at each time."""
        from scipy.optimize.elementwise import find_root

        limit = np.full_like(self.rate, 50 / max(self.constants.diameter, 1e-12))
        found = find_root(
            lambda delta, *rows: room(_Neighbourhood(np.array(rows), self.constants), delta),
            (0.0, limit),
            args=tuple(self.rows),
            tolerances={"xrtol": 1e-9},
        )
        return np.where(found.success, found.x, limit * (room(self, limit) >= 0))
