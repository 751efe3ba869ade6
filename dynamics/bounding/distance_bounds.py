"""How far apart two learners can ever be, given how far apart they start."""

from __future__ import annotations

from dataclasses import dataclass, field

import numpy as np

from ..model import LogOdds, MaxEnt, Model, WeightSpace, mean_distance, model_of
from ..tasks import Start, Task
from ..util import Result, checks
from .smoothness import Smoothness, require_certifiable, smoothness


@dataclass(frozen=True, eq=False, repr=False)
class Bounds(Result):
    """Limits that hold at all times, for any two learners that start near each other.

    Attributes
    ----------
    distance
        δ, between their starts.
    log_odds_gap, accuracy_gap, rate_gap
        The most that these read-outs can differ.
    peak_ratio
        The most that the peak rate can be of the initial rate, for a start within δ of zero.
    refused
        Why a bound does not apply, by its name. Such a bound is infinite.

    Examples
    --------
    >>> import dynamics as dy
    >>> task = dy.examples.four_candidates()
    >>> dy.bounds(task, 0.1, learner=dy.MaxEnt(nonnegative=True)).refused["rate_gap"]
    'a floor makes the rate jump'
    """

    distance: float
    log_odds_gap: float
    accuracy_gap: float
    rate_gap: float
    peak_ratio: float
    refused: dict[str, str] = field(default_factory=dict)


def distance(
    task: Task, start: Start, other: Start = None, *, learner: MaxEnt | None = None
) -> float:
    """How far apart two starts are, leaving out the directions that change no probability.

    Parameters
    ----------
    task
        What is to be learned.
    start
        The weights at t = 0: an array, or a mapping from constraint names with the rest 0.
    other
        Another start. The default is zero.
    learner
        Any prior or floor. The default is the poster's learner, which has neither.

    Returns
    -------
    float
        The distance that the bounds use. Under a prior or a floor, every direction counts.

    Examples
    --------
    >>> import dynamics as dy
    >>> task = dy.examples.four_candidates()
    >>> round(dy.distance(task, [5, 5, 5, 5]), 9)
    0.0
    """
    model = model_of(task, learner, reduce=False)
    return float(model.distance(model.start(start) - model.start(other)))


def premise(task: Task, start: Start = None, *, learner: MaxEnt | None = None) -> float | None:
    """Whether Proposition 2 applies, so that the log-odds never rise faster than at first.

    Parameters
    ----------
    task
        What is to be learned.
    start
        The weights at t = 0: an array, or a mapping from constraint names with the rest 0.
    learner
        Any prior or floor. The default is the poster's learner, which has neither.

    Returns
    -------
    float or None
        α, if the initial velocity is α d with α > 0.

    Examples
    --------
    >>> import dynamics as dy
    >>> task = dy.examples.four_candidates()
    >>> round(dy.premise(task), 9), dy.premise(task, [1, 0, 0, 0])
    (0.5, None)
    """
    model = model_of(task, learner, reduce=False).euclidean
    measure = model.measure("log_odds")
    if not isinstance(measure, LogOdds) or measure.gain <= 1e-12 * model.scale.extent:
        return None
    g = WeightSpace(model.flow).rhs(0, model.states(model.start(start)))
    d = model.flow.plastic(measure.d[:, None])[:, 0]
    alpha = g @ d / (d @ d or 1)
    parallel = np.linalg.norm(g - alpha * d) <= 1e-9 * np.linalg.norm(g)
    return float(alpha) if parallel and alpha * measure.gain > model.scale.rounding() else None


def bounds(task: Task, distance: float, *, learner: MaxEnt | None = None) -> Bounds:
    """How much the start can matter, with no integration.

    Parameters
    ----------
    task
        What is to be learned.
    distance
        δ, between two starts, as `distance` measures it.
    learner
        Any prior or floor. The default is the poster's learner, which has neither.

    Returns
    -------
    Bounds
        ‖d‖ δ for the log-odds, D δ / 4 for proportion correct, and ‖d‖ β δ for the rate.

    Notes
    -----
    Two learners never drift apart, since the objective is concave. docs/bounds.md has the proofs.

    Examples
    --------
    >>> import dynamics as dy
    >>> task = dy.examples.four_candidates()
    >>> round(dy.bounds(task, 0.5).log_odds_gap, 3)
    0.5
    """
    model = model_of(task, learner, reduce=False).euclidean
    require_certifiable(model, "bounds from initial distance")
    delta = checks.positive(distance, "distance", or_zero=True)
    d, constants = float(model.measure("log_odds").gain), smoothness(model)
    if model.learner.nonnegative:
        why = "a floor makes the rate jump"
        rate_gap, ratio, refused = np.inf, np.inf, {"rate_gap": why, "peak_ratio": why}
    else:
        rate_gap, (ratio, why) = d * constants.beta * delta, _peak_ratio(model, constants, d, delta)
        refused = {"peak_ratio": why} if why else {}
    accuracy_gap = mean_distance(model.layout, model.reduced(model.layout.items)) / 4 * delta
    return Bounds(delta, d * delta, accuracy_gap, rate_gap, ratio, refused)


def _peak_ratio(model: Model, constants: Smoothness, d: float, delta: float) -> tuple[float, str]:
    task, (beta, _, R, spread, stiffness) = model.task, constants
    if len(task.input_names) > 1:
        return np.inf, "it is proved for one input only"
    if not model.moves.all():
        return np.inf, "it is not proved for weights with no plasticity"
    alpha = premise(task, learner=model.learner)
    if alpha is None:
        return np.inf, "Proposition 2's premise fails at zero weights"
    growth = np.expm1(min(R * delta, 600)) / R if R else delta
    change = min(beta * delta, spread / len(task.candidates) * growth + stiffness * delta)
    sine = change / (alpha * d)
    if sine >= 1:
        return np.inf, "at this distance the proof cannot keep the initial rate positive"
    return float(1 / np.sqrt(1 - sine**2)), ""
