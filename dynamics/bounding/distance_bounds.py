"""How far apart two learners can ever be, given how far apart they start."""

from __future__ import annotations

from dataclasses import dataclass, field

import numpy as np

from ..model import LogOdds, MaxEnt, Model, WeightSpace, model_of
from ..tasks import Start, Task
from ..util import Result, checks
from .smoothness import Smoothness, require_certifiable, smoothness


@dataclass(frozen=True, eq=False, repr=False)
class Bounds(Result):
    """Limits that hold at all times. One that does not apply is infinite; `refused` says why."""

    distance: float
    log_odds_gap: float
    accuracy_gap: float
    rate_gap: float
    peak_ratio: float  # of the log-odds' peak rate to its initial rate, for starts around zero
    refused: dict[str, str] = field(default_factory=dict)


def distance(
    task: Task, start: Start, other: Start = None, *, learner: MaxEnt | None = None
) -> float:
    """From `start` to `other` (zero), leaving out the directions that change no probability."""
    model = model_of(task, learner, reduce=False)
    return float(model.distance(model.start(start) - model.start(other)))


def premise(task: Task, start: Start = None, *, learner: MaxEnt | None = None) -> float | None:
    """α, if g(0) = α d with α > 0, and otherwise None.

    That is Proposition 2's premise: where it holds, the log-odds never rise faster than at first.
    """
    model = model_of(task, learner, reduce=False)
    measure = model.measure("log_odds")
    if not isinstance(measure, LogOdds) or measure.gain <= 1e-12 * model.scale.extent:
        return None
    g = WeightSpace(model.flow).rhs(0, model.start(start))
    alpha = g @ measure.d / measure.gain**2
    parallel = np.linalg.norm(g - alpha * measure.d) <= 1e-9 * np.linalg.norm(g)
    return float(alpha) if parallel and alpha * measure.gain > model.scale.rounding() else None


def bounds(task: Task, distance: float, *, learner: MaxEnt | None = None) -> Bounds:
    """What holds for any two learners that start within `distance` of each other."""
    model = model_of(task, learner, reduce=False)
    require_certifiable(model, "bounds from initial distance")
    delta = checks.positive(distance, "distance", or_zero=True)
    d, constants = float(model.measure("log_odds").gain), smoothness(model)
    if model.learner.nonnegative:
        why = "a floor makes the rate jump"
        rate_gap, ratio, refused = np.inf, np.inf, {"rate_gap": why, "peak_ratio": why}
    else:
        rate_gap, (ratio, why) = d * constants.beta * delta, _peak_ratio(model, constants, d, delta)
        refused = {"peak_ratio": why} if why else {}
    accuracy_gap = float(model.measure("accuracy").gain) * delta
    return Bounds(delta, d * delta, accuracy_gap, rate_gap, ratio, refused)


def _peak_ratio(model: Model, constants: Smoothness, d: float, delta: float) -> tuple[float, str]:
    task, (beta, _, R, spread, stiffness) = model.task, constants
    if len(task.input_names) > 1:
        return np.inf, "it is proved for one input only"
    alpha = premise(task, learner=model.learner)
    if alpha is None:
        return np.inf, "Proposition 2's premise fails at zero weights"
    growth = np.expm1(min(R * delta, 600)) / R if R else delta
    change = min(beta * delta, spread / len(task.candidates) * growth + stiffness * delta)
    sine = change / (alpha * d)
    if sine >= 1:
        return np.inf, "at this distance the proof cannot keep the initial rate positive"
    return float(1 / np.sqrt(1 - sine**2)), ""
