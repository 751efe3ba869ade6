"""Proving that balls of starts have no abrupt one, many at once. See docs/bounds.md."""

from __future__ import annotations

import numpy as np

from ..model import Expansion, Flow, Model, extend
from ..solvers import Work
from ..util import Floats, dense, norms, polynomial
from .smoothness import Smoothness

ORDER = 4
MOST_STEPS = 1000
MOST_NUMBERS = 500_000  # in one array of lanes


def proved_safe(
    model: Model,
    constants: Smoothness,
    centres: Floats,
    radii: Floats,
    least_room: float,
    work: Work,
) -> np.ndarray:
    """For each row of `centres`, a state, whether the ball around it is proved safe.

    A ball is given up once it has less than `least_room`, as a share of its radius, to move in.
    """
    parts = min(
        1 + len(radii) * int(np.prod(model.compact.scores.shape)) // MOST_NUMBERS, len(radii)
    )
    pieces = zip(np.array_split(centres, parts), np.array_split(radii, parts), strict=True)
    return np.concatenate(
        [_march(model, constants, z.T, delta, least_room, work) for z, delta in pieces]
    )


def _march(
    model: Model, constants: Smoothness, z: Floats, delta: Floats, least_room: float, work: Work
) -> np.ndarray:
    """Each ball follows its centre, by steps that keep it where every learner is slowing down."""
    flow, measure = model.compact, model.measure("log_odds")
    d = flow.plastic(measure.d[:, None])[:, 0]  # type: ignore[union-attr]
    d = d / (np.linalg.norm(d) or 1)
    least_top = 1e-12 * model.scale.steepness
    safe, lanes, lowest_rate = np.zeros(len(delta), bool), np.arange(len(delta)), None
    for _ in range(MOST_STEPS):
        work.steps, work.evaluations = work.steps + 1, work.evaluations + len(lanes)
        near = Neighbourhood(flow, at := flow.at(z), d, constants)
        if lowest_rate is None:
            lowest_rate = near.rate - near.rate_gap(delta)
        safe[lanes] = capped = near.speed + near.speed_gap(delta) <= lowest_rate
        room = near.slowing_radius(delta) - delta
        going = ~capped & (room > least_room * delta) & (lowest_rate > 0)
        if not going.any():
            break
        # The speed never grows, so the centre stays within `room` of here throughout the step.
        h = going * np.minimum(room / near.speed.clip(1e-100), 0.5 / near.top.clip(least_top))
        terms = [term / (k + 1) for k, term in enumerate(extend(flow, at, ORDER).velocity)]
        z = (z + h * polynomial(terms, h))[:, going]
        delta = (delta + norms(terms[-1]) * h ** (ORDER + 1))[going]  # for the step's own error
        lanes, lowest_rate = lanes[going], lowest_rate[going]
    return safe


class Neighbourhood:
    """How much a learner within δ of each lane can differ from it. Here ‖d‖ = 1."""

    def __init__(self, flow: Flow, at: Expansion, d: Floats, constants: Smoothness) -> None:
        deviations, pull, g = _deviations(flow, at), flow.stiffness()[:, None], at.velocity[0]
        root = np.sqrt(flow.mass * at.choices.p)[:, None] * deviations
        squares = np.einsum("jil,jil->jl", deviations, deviations) * (flow.mass > 0)
        self.reach = np.sqrt(squares.max(axis=0))

        def H(x: Floats) -> Floats:
            return np.einsum("jil,jl->il", root, np.einsum("jil,il->jl", root, x)) + pull * x

        def length(x: Floats, y: Floats) -> Floats:
            return np.sqrt((x * y).sum(axis=0).clip(0))

        Hd = H(d := np.broadcast_to(d[:, None], g.shape))
        HHd, B = H(Hd), np.moveaxis(root, 2, 0).copy()
        self.top = np.linalg.eigvalsh(B.mT @ B if len(g) <= len(root) else B @ B.mT)[:, -1]
        self.top, self.constants = self.top.clip(0) + pull.max(), constants
        self.rate, self.slowing = (d * g).sum(axis=0), (Hd * g).sum(axis=0)
        self.speed, self.Hd, self.HHd = norms(g), norms(Hd), norms(HHd)
        self.Sg, self.Sd, self.S3d = length(g, H(g)), length(d, Hd), length(Hd, HHd)

    def _relative_change(self, delta: Floats) -> tuple[Floats, Floats]:
        """The relative change in H at distance δ, and its mean on the way there."""
        x = np.clip(self.reach * delta, 1e-100, 50)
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

    def slowing_radius(self, guess: Floats) -> Floats:
        """Every learner this near is slowing down.

        The gap per unit of distance grows with distance. So for any guess, the smaller of it and
        the distance that its slope allows will do, and their geometric mean is a better guess.
        """
        best = np.zeros_like(guess)
        for _ in range(5):
            allowed = guess * (self.slowing / self.acceleration_gap(guess).clip(1e-200)).clip(
                0, 1e9
            )
            best, guess = np.maximum(best, np.minimum(guess, allowed)), np.sqrt(guess * allowed)
        return best


def _deviations(flow: Flow, at: Expansion) -> Floats:
    """Each candidate's scores less its input's mean: candidates by dimensions by lanes."""
    scores, p, within = dense(flow.scores).T[..., None], at.choices.p[:, None], flow.inputs
    weighted = p * scores
    means = within.spread(within.sum(weighted.reshape(len(p), -1))).reshape(-1, *weighted.shape[1:])
    return flow.plastic(scores - means)
