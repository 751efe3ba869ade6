"""Integrating one learner."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import asdict, dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from ..model import (
    COORDINATES,
    MEASURE_NAMES,
    RTOL,
    MaxEnt,
    Model,
    WeightRecovery,
    WeightSpace,
    model_of,
    replicator_of,
)
from ..tasks import Start, Task
from ..util import Floats, checks
from .collocation import NODES, opening_length
from .curves import Curves
from .driver import Stepper
from .steps import Piece, Step, System, Work, sample

if TYPE_CHECKING:
    import diffrax

DEFAULT_UNTIL = 100.0
DEFAULT_RTOL, DEFAULT_ATOL = 1e-11, 1e-12


class Stats(dict[str, int]):
    """`steps`, `evaluations` and `jacobians`, as keys or as attributes."""

    def __getattr__(self, name: str) -> int:
        if name not in self:
            raise AttributeError(name)
        return self[name]


@dataclass(frozen=True)
class Path:
    """The weights as a function of time."""

    model: Model
    start: Floats
    steps: list[Step]
    to_states: Callable[[Floats], Floats] | None = None

    def __call__(self, times: Floats) -> Floats:
        moments, place = np.unique(times, return_inverse=True)
        weights = np.tile(self.start, (len(moments), 1))
        later = moments > 0
        if later.any():
            states = sample(self.steps, moments[later])
            states = states if self.to_states is None else self.to_states(states)
            weights[later] = self.model.weights(states.T, self.start)
        return (np.maximum(weights, 0) if self.model.learner.nonnegative else weights)[place]

    def steps_in_weights(self) -> list[Step]:
        """The steps, as if they had been taken in weight space."""
        if (to_states := self.to_states) is None:
            return self.steps
        system = WeightSpace(self.model.compact)

        def converted(piece: Piece) -> Piece:
            return piece._replace(interpolant=lambda times: to_states(piece.interpolant(times)))

        return [step._replace(piece=converted(step.piece), system=system) for step in self.steps]

    def fine_times(self, per_step: int) -> Floats:
        """Times that follow the solver's steps, and so are dense where much happens."""
        # One of collocation's steps does the work of about ten of the others'.
        counts = [per_step * (10 if step.piece.nodes == NODES else 1) for step in self.steps]
        ends = [0.0, *(step.end for step in self.steps)]
        return np.unique(np.interp(np.arange(sum(counts) + 1), np.cumsum([0, *counts]), ends))


@dataclass(frozen=True, eq=False, repr=False)
class Trajectory(Curves):
    """One learner's `Curves`, which can also be evaluated at any time from 0 to the last.

    Attributes
    ----------
    stats
        The solver's `steps`, `evaluations` and `jacobians`.

    Examples
    --------
    >>> import dynamics as dy
    >>> task = dy.examples.four_candidates()
    >>> dy.integrate(task, times=[0, 10]).log_odds.round(3)
    array([0.   , 2.177])
    """

    stats: Stats
    path: Path = field(repr=False)

    def at(self, t: ArrayLike) -> Curves:
        """The read-outs between the reported times.

        Parameters
        ----------
        t
            One time, or an array of times.

        Returns
        -------
        Curves
            With the shape of `t`.

        Examples
        --------
        >>> import dynamics as dy
        >>> task = dy.examples.four_candidates()
        >>> print(dy.integrate(task).at(10).accuracy.round(3))
        0.898
        """
        times = checks.numbers(t, "t")
        if ((times < 0) | (times > self.times[-1])).any():
            raise ValueError(
                f"t must be in this run's span, 0 to {self.times[-1]:g}; found {times}"
            )
        return Curves(times[()], self.path(times), self.model)

    def time_to(self, **target: float) -> float:
        """When a read-out first reaches a value.

        Parameters
        ----------
        **target
            One of ``accuracy=``, ``production=``, ``log_odds=`` and ``log_likelihood=``.

        Returns
        -------
        float
            0 if it starts there or above, and infinity if this run ends first.

        Examples
        --------
        >>> import dynamics as dy
        >>> task = dy.examples.four_candidates()
        >>> round(dy.integrate(task).time_to(accuracy=0.9), 2)
        10.2
        """
        if len(target) != 1:
            raise ValueError(f"give one target, such as accuracy=0.9; found {target}")
        [(name, value)] = target.items()
        checks.one_of(name, (*MEASURE_NAMES, "log_likelihood"), "read-out")
        level = float(checks.numbers(value, name))
        times = self.path.fine_times(4)
        reached = np.flatnonzero(getattr(self.at(times), name) >= level)
        if not reached.size or not reached[0]:
            return 0.0 if reached.size else np.inf
        bracket = times[reached[0] - 1 : reached[0] + 1]
        return crossing(lambda t: getattr(self.at(t), name) - level, *bracket)


def crossing(gap: Callable[[float], Any], before: float, after: float) -> float:
    """Where `gap` changes sign. Rounding may have moved the change onto an end."""
    from scipy.optimize import brentq

    first, last = gap(before), gap(after)
    if first * last >= 0:
        return float(before if abs(first) < abs(last) else after)
    return float(brentq(gap, before, after, xtol=1e-13))


def output_times(times: ArrayLike | None, until: float | None) -> Floats:
    if times is not None and until is not None:
        raise ValueError("give times= or until=, not both")
    if times is not None:
        return checks.moments(times)
    end = DEFAULT_UNTIL if until is None else until
    return np.unique(np.linspace(0, checks.positive(end, "until", or_zero=True), 201))


def integrate(
    task: Task,
    start: Start = None,
    *,
    times: ArrayLike | None = None,
    until: float | None = None,
    coordinates: str = "weights",
    learner: MaxEnt | None = None,
    method: str | type | diffrax.AbstractSolver | None = None,
    step: float | None = None,
    rtol: float = DEFAULT_RTOL,
    atol: float = DEFAULT_ATOL,
) -> Trajectory:
    """Follow one learner through time.

    Parameters
    ----------
    task
        What is to be learned.
    start
        The weights at t = 0: an array, or a mapping from constraint names with the rest 0.
    times, until
        The times to report, or the last of them (100 by default). With `until`, the solver's own
        steps are added to a regular grid, so that the curves are smooth at any scale.
    coordinates
        ``"weights"`` integrates ẇ = C (p⁺ − p); ``"replicator"`` integrates log p.
    learner
        Any prior or floor. The default is the poster's learner, which has neither.
    method
        A SciPy solver's name or class, or a diffrax solver. The default copes with stiffness.
    step
        A fixed step for a diffrax solver, whose error is then not controlled.
    rtol, atol
        The solver's tolerances.

    Returns
    -------
    Trajectory
        The weights and the learning curves.

    Examples
    --------
    >>> import dynamics as dy
    >>> task = dy.examples.four_candidates()
    >>> dy.integrate(task, [6, -6, 0, 0], times=[0, 10, 100]).accuracy.round(3)
    array([0.5  , 0.609, 0.989])
    """
    model = model_of(task, learner)
    weights, reported = model.start(start), checks.moments(output_times(times, until))
    system: System = WeightSpace(model.compact)
    state, to_states = model.states(weights), None
    if checks.one_of(coordinates, COORDINATES, "coordinates") == "replicator":
        system = replicator_of(model)
        state, to_states = system.state(state), WeightRecovery(model.flow, state)
    rtol, atol = max(checks.positive(rtol, "rtol"), RTOL), checks.positive(atol, "atol")
    if step is not None and (
        checks.positive(step, "step") and isinstance(method, str | type | None)
    ):
        raise ValueError("step= needs a diffrax solver, such as method=diffrax.Euler()")
    stepper = Stepper(system, model.scale, method, rtol, atol, Work(), step)
    path = Path(model, weights, list(stepper.steps(state, 0.0, reported[-1])), to_states)
    if times is None:
        reported = np.union1d(reported, path.fine_times(1))
    return Trajectory(reported, path(reported), model, Stats(asdict(stepper.work)), path)


def collocated(model: Model, start: Floats, until: float) -> Trajectory:
    """As `integrate`, for a small task. It is about as quick, and spares importing SciPy."""
    system, times = WeightSpace(model.compact), np.array([0, until])
    stepper = Stepper(system, model.scale, None, DEFAULT_RTOL, DEFAULT_ATOL, Work(), budget=10_000)
    steps = stepper.steps(model.states(start), 0.0, until, opening_length(model.scale))
    path = Path(model, start, [*steps])
    return Trajectory(times, path(times), model, Stats(asdict(stepper.work)), path)
