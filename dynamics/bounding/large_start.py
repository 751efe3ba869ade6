"""The large-start limit: from strong weights, learning follows a polyline. See docs/stages.md."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ..model import Groups, LogOdds, MaxEnt, model_of, runs_of
from ..tasks import Start, Task
from ..util import EPS, Columns, Floats, SolverError, Tabular, checks, dense, named_columns, norms
from .smoothness import require_certifiable
from .subgradient import shortest_velocity

TIE = 1e-10  # of harmonies, as a share of their size
MOST_CHORD_ENDS = 300


@dataclass(frozen=True, eq=False, repr=False)
class LargeStartLimit(Tabular):
    """The polyline that learning follows from a strong start, with a row for each corner.

    Scaling the start scales its times and weights. `at(t)` gives its weights, and `error_bound(t)`
    how far the true ones can be from them.

    Attributes
    ----------
    times, weights, log_odds
        At the corners. It stands still from the last one.
    velocities, rates
        Of the weights and of the log-odds, on the leg that begins there.
    initial_rate
        The true curve's at t = 0, in the limit. It is the first leg's unless winners tie at the
        start.
    abrupt
        Whether some leg's rate exceeds that, and 0. If so, every large enough multiple of the start
        has abrupt log-odds. The converse is no theorem, since a peak can hide in a corner.
    proved_from
        That multiple, or infinity.
    error_constant
        K, the mean over training of the log of an input's number of candidates.

    Examples
    --------
    >>> import dynamics as dy
    >>> task = dy.examples.four_candidates()
    >>> limit = dy.large_start_limit(task, [40, -40, 10, 10])
    >>> limit.times.round(6), limit.rates.round(3), limit.abrupt
    (array([ 0., 60., 90.]), array([0.   , 0.333, 0.   ]), True)
    """

    times: Floats
    weights: Floats
    velocities: Floats
    rates: Floats
    log_odds: Floats
    initial_rate: float
    abrupt: bool
    proved_from: float
    error_constant: float
    task: Task = field(repr=False)

    def at(self, t: ArrayLike) -> Floats:
        """The weights on the polyline at some times."""
        times = checks.numbers(t, "t")
        leg = np.maximum(np.searchsorted(self.times, times, side="right") - 1, 0)
        return self.weights[leg] + (times - self.times[leg])[..., None] * self.velocities[leg]

    def error_bound(self, t: ArrayLike) -> Floats:
        """√(2Kt): the true weights are at most this far from the polyline's at time `t`."""
        return np.sqrt(2 * self.error_constant * checks.numbers(t, "t"))

    def columns(self) -> Columns:
        table = {"time": self.times, "log_odds": self.log_odds, "rate": self.rates}
        table |= named_columns("weight", self.task.constraints, self.weights)
        return table | dict(named_columns("velocity", self.task.constraints, self.velocities))


class _Trained(NamedTuple):
    """The candidates of the inputs that train."""

    scores: Floats
    mass: Floats
    inputs: Groups
    observed: Floats  # C p⁺
    floor: bool
    moves: np.ndarray  # which weights have any plasticity

    def behind(self, values: Floats) -> Floats:
        """How far each candidate is below the best of its input."""
        return np.maximum.reduceat(values, self.inputs.firsts)[self.inputs.member_of] - values


def large_start_limit(
    task: Task, start: Start = None, *, learner: MaxEnt | None = None
) -> LargeStartLimit:
    """The stages of learning from a strong start, with no integration.

    Parameters
    ----------
    task
        What is to be learned.
    start
        The weights at t = 0: an array, or a mapping from constraint names with the rest 0.
    learner
        It may have a floor. A prior is refused, and so is hidden structure.

    Returns
    -------
    LargeStartLimit
        The corners, and the verdict on large multiples of the start.

    Notes
    -----
    Replace each input's softmax by its best candidates. The velocity is then constant until another
    candidate draws level. The true weights stay within √(2Kt) of that path, while its size grows
    like the start's.

    Examples
    --------
    >>> import dynamics as dy
    >>> task = dy.examples.dutch_syllables()
    >>> dy.large_start_limit(task, [100, 100, 100, 100, 0]).times.round(1)
    array([  0. ,  80.8, 148.8, 308.6, 321.8])
    """
    model = model_of(task, learner, reduce=False).euclidean
    require_certifiable(model, "a large-start limit")
    if model.learner.prior is not None:
        raise ValueError("a large-start limit cannot be given: a prior's pull grows with the start")
    flow, origin, measure = model.flow, model.states(model.start(start)), model.measure("log_odds")
    assert isinstance(measure, LogOdds)
    kept = np.flatnonzero(flow.mass[:, 0])
    checks.affordable(2 * len(kept) * len(origin), "a large-start limit")
    scores, inputs = dense(flow.scores[:, kept]), runs_of(flow.inputs.member_of[kept])
    observed = scores @ flow.training[kept, 0]
    trained = _Trained(
        scores, flow.mass[kept, 0], inputs, observed, flow.floor is not None, model.moves
    )

    corners = zip(*_corners(trained, origin, 100 * model.scale.rounding()), strict=True)
    times, weights, velocities = map(np.array, corners)
    rates, log_odds = velocities @ measure.d, weights @ measure.d
    constant = float(trained.mass[inputs.firsts] @ np.log(np.bincount(inputs.member_of)))
    initial, departure = _initial_velocity(trained, origin)
    initial_rate = float(measure.d @ initial)
    bar = max(initial_rate, 0) + 2e-8 * measure.gain * np.linalg.norm(initial)
    abrupt, scale = bool(rates.max() > bar), np.inf
    if abrupt:
        scale = _proving_scale(times, (log_odds - bar * times) / measure.gain, constant, departure)
    weights, velocities = model.moved(weights), model.moved(velocities)
    return LargeStartLimit(
        times, weights, velocities, rates, log_odds, initial_rate, abrupt, scale, constant, task
    )


def _corners(
    trained: _Trained, weights: Floats, noise: float
) -> Iterator[tuple[float, Floats, Floats]]:
    """The time and the weights at each corner, and the velocity from there on."""
    scores, mass, inputs, observed, floor, moves = trained
    lengths = np.maximum.reduceat(norms(scores), inputs.firsts)[inputs.member_of]
    size, t, before = np.linalg.norm(weights), 0.0, None
    for _ in range(1000 + 20 * sum(scores.shape)):
        gaps = trained.behind(weights @ scores)
        tops = np.flatnonzero(gaps <= TIE * size * lengths)
        shared = np.bincount(inputs.member_of[tops])[inputs.member_of[tops]] > 1
        tied, alone = tops[shared], tops[~shared]
        base = observed - scores @ np.bincount(alone, mass[alone], len(mass))
        held = np.flatnonzero(floor & (weights <= TIE * size))
        ties = scores[:, tied] * mass[tied] * moves[:, None], runs_of(inputs.member_of[tied])
        velocity = shortest_velocity(base * moves, *ties, held, noise)
        velocity = np.where(np.abs(velocity) > 10 * noise, velocity, 0)
        if before is None or np.abs(velocity - before).max() > 100 * noise or not velocity.any():
            yield t, weights, velocity
        fitness = velocity @ scores
        pace = np.full(len(inputs.firsts), -np.inf)
        np.maximum.at(pace, inputs.member_of[tops], fitness[tops])
        gaining, falling = fitness - pace[inputs.member_of], floor & (velocity < 0)
        falling[held] = False
        rivals = np.flatnonzero(gaining > noise * lengths)
        waits = gaps[rivals] / gaining[rivals], weights[falling] / -velocity[falling]
        if not velocity.any():
            return
        if (wait := np.concatenate(waits).min(initial=np.inf)) == np.inf:
            yield t, weights, 0 * velocity  # what is left of it is rounding
            return
        t, weights, before = t + wait, weights + wait * velocity, velocity
        weights = np.where(weights > TIE * size, weights, 0) if floor else weights
    raise SolverError("the polyline has too many corners; its ties are lost in rounding")


def _initial_velocity(trained: _Trained, start: Floats) -> tuple[Floats, Callable[[float], float]]:
    """g(0) from ever larger multiples of `start`, and a bound on how far a multiple's is from it.

    Tied winners share the probability evenly at first, though the polyline may not.
    """
    scores, mass, inputs, observed, floor, moves = trained
    gaps = trained.behind(start @ scores)
    top = gaps <= 4 * EPS * (np.abs(start) @ np.abs(scores)).max()
    p = top / np.bincount(inputs.member_of, top)[inputs.member_of]
    g = moves * (observed - scores @ (mass * p))
    means = np.add.reduceat(scores * p, inputs.firsts, axis=1)[:, inputs.member_of]
    costs = mass * norms(scores - means) * ~top
    return np.where(floor & (start == 0) & (g < 0), 0, g), lambda s: costs @ np.exp(-s * gaps)


def _proving_scale(
    times: Floats, excess: Floats, constant: float, departure: Callable[[float], float]
) -> float:
    """The least multiple of the start at which some chord of the true curve must beat v(0).

    `excess` is the polyline's log-odds less the initial rate's line, over ‖d‖.
    """
    from scipy.optimize import brentq

    steepest = np.argmax(np.diff(excess) / np.diff(times).clip(1e-300))
    evenly = np.linspace(0, len(times) - 1, MOST_CHORD_ENDS).astype(int)
    ends = np.union1d(evenly, [steepest, steepest + 1])
    a, b = (ends[x] for x in np.nonzero(times[ends][:, None] < times[ends]))
    lead = (excess[b] - excess[a]) / (times[b] - times[a])
    error = (np.sqrt(2 * constant * times[a]) + np.sqrt(2 * constant * times[b])) / (
        times[b] - times[a]
    )

    def room(log_s: float) -> float:
        return (lead - error * np.exp(-log_s / 2)).max() - departure(np.exp(log_s))

    return float(np.exp(brentq(room, -60, 120) + 1e-9)) if room(120) > 0 else np.inf
