"""Searching for abrupt starts: explore with sweeps, then refine by differential evolution.

The abrupt region has corners and islands, so an answer is the best found, not a proved optimum.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any, NamedTuple

import numpy as np

from dynamics.model import MaxEnt, model_of
from dynamics.tasks import Seed, Task
from dynamics.util import Floats, Result, checks, dense

from ..peaks import Peak, find_peak
from ..sweeps import Sweep, sweep_part

TYPICAL_SEARCH = 15_000  # starts, over all its sweeps


@dataclass(frozen=True, eq=False, repr=False)
class BestFound(Result):
    """The best start that a search found, checked by `find_peak`. It is not a proved optimum.

    Attributes
    ----------
    start, peak
        The start and its peak, or None if none was found.
    distance
        From zero; infinite if none was found.

    Examples
    --------
    >>> import dynamics as dy, phase as ph
    >>> task = dy.examples.four_candidates()
    >>> round(ph.most_abrupt(task, 3).gain, 3)
    0.068
    """

    start: Floats | None
    distance: float
    peak: Peak | None

    @property
    def gain(self) -> float:
        """The peak rate less the initial rate, or less 0 if the curve falls at first."""
        return self.peak.rate - max(self.peak.initial_rate, 0) if self.peak else 0.0


class _Effort(NamedTuple):
    explorers: int  # directions tried at each radius
    per_dimension: int  # members of the population, up to a third of the explorers
    generations: int
    tolerance: float  # on the population's relative spread


_THOROUGH, _FRUGAL = _Effort(600, 20, 250, 1e-5), _Effort(90, 5, 40, 1e-3)


class _Space:
    """Starts as points in the directions that matter, and what a sweep says about them."""

    def __init__(
        self, task: Task, ratio: float | None, recoveries: bool, seed: Seed, **options: Any
    ):
        self.model, self.options = model_of(task, options["learner"]), options
        self.ratio, self.recoveries, self.rng = ratio, recoveries, np.random.default_rng(seed)
        self.basis = self.model.directions
        self.size = self.basis.shape[1]
        is_cheap = self.model.compact.scores.shape[1] <= 300 and self.model.flow.certifiable
        self.effort = _THOROUGH if is_cheap else _FRUGAL

    def allowed(self, points: Floats, radius: float = np.inf) -> Floats:
        """The nearest points that are above any floor, and within `radius`."""
        points = np.maximum(points, 0) if self.model.learner.nonnegative else points
        return points / np.maximum(np.linalg.norm(points, axis=-1, keepdims=True) / radius, 1)

    def qualifies(self, found: Peak | Sweep) -> Any:
        wanted = found.abrupt & (self.recoveries | np.logical_not(found.recovery))
        return wanted if self.ratio is None else wanted & (found.ratio >= self.ratio)

    def gains(self, points: Floats) -> Floats:
        """Each point's `BestFound.gain`, or 0 if it does not qualify."""
        measure, until = self.options["measure"], self.options["until"]
        [found] = sweep_part(
            self.model, points @ self.basis.T, [measure], until, whole_job=TYPICAL_SEARCH
        )
        return self.qualifies(found) * (found.rate - np.maximum(found.initial_rate, 0))

    def sphere(self, radius: float) -> Floats:
        """Random points on it, and those that favour one candidate: plateaus begin that way."""
        chosen = self.rng.permutation(len(self.model.task.candidates))[: self.effort.explorers // 6]
        scores = dense(self.model.layout.flow.scores[:, chosen]).T
        random = self.rng.normal(size=(self.effort.explorers, len(self.basis)))
        favours = scores - scores.mean(axis=0)
        points = self.allowed(np.vstack([favours, -favours, random]) @ self.basis)
        return radius * points / np.linalg.norm(points, axis=1, keepdims=True).clip(1e-300)

    def evolve(
        self, points: Floats, cost: Callable[[Floats, Any], Floats], radius: float
    ) -> Floats:
        """From the best of `points`, a population of low `cost` within `radius`, best first.

        `cost` is also given what each point must beat, and need not be exact where it cannot.
        """
        from scipy.optimize import differential_evolution

        explorers, per_dimension, generations, tolerance = self.effort
        members = int(np.clip(per_dimension * self.size, 20, explorers // 3))
        to_beat: Any = np.inf

        def remember(intermediate_result: Any) -> None:
            nonlocal to_beat  # a trial competes with the member in its own place
            to_beat = intermediate_result.population_energies.copy()

        found = differential_evolution(
            lambda columns: cost(self.allowed(columns.T, radius), to_beat),
            [(-2 * radius, 2 * radius)] * self.size,
            init=points[np.argsort(cost(points, np.inf), kind="stable")[:members]],
            strategy="randtobest1bin",
            mutation=(0.4, 0.9),
            recombination=0.9,
            maxiter=generations,
            tol=tolerance,
            rng=self.rng,
            callback=remember,
            polish=False,
            vectorized=True,
            updating="deferred",
        )
        return self.allowed(found.population[np.argsort(found.population_energies)[:5]], radius)

    def verified(self, points: Floats, nudges: Sequence[float]) -> BestFound:
        """The first that `find_peak` accepts too. On the boundary it may need a nudge."""
        for point, nudge in product(points, nudges):
            start = self.basis @ (point * (1 + nudge))
            peak = find_peak(self.model.task, start, **self.options)
            if self.qualifies(peak):
                return BestFound(start, float(np.linalg.norm(start / self.model.unit)), peak)
        return BestFound(None, np.inf, None)


def nearest_abrupt(
    task: Task,
    *,
    ratio: float | None = None,
    recoveries: bool = True,
    within: float = 100.0,
    seed: Seed = 0,
    measure: str = "log_odds",
    learner: MaxEnt | None = None,
    until: float | None = None,
) -> BestFound:
    """The abrupt start closest to zero that a search can find.

    Parameters
    ----------
    task
        What is to be learned.
    ratio
        The least acceptable ratio of peak to initial rate.
    recoveries
        Whether curves that fall before they peak count.
    within
        How far from zero to look.
    seed
        Of the random numbers.
    measure
        ``"log_odds"``, ``"accuracy"`` or ``"production"``.
    learner
        Any prior or floor. The default is the poster's learner, which has neither.
    until
        As for `find_peak`.

    Returns
    -------
    BestFound
        With `safe_radius`, it brackets the true distance.

    Examples
    --------
    >>> import dynamics as dy, phase as ph
    >>> task = dy.examples.four_candidates()
    >>> round(ph.nearest_abrupt(task).distance, 3)
    1.616
    """
    if ratio is not None and checks.positive(ratio, "ratio") < 1:
        raise ValueError(f"ratio must be at least 1; found {ratio}")
    within = checks.positive(within, "within")
    space = _Space(task, ratio, recoveries, seed, measure=measure, learner=learner, until=until)
    at_zero = space.verified(np.zeros((1, space.size)), [0])
    if at_zero.peak or not space.size:
        return at_zero
    nearest, shells, hit = min(within, 0.2 / np.sqrt(space.model.scale.steepness)), [], False
    for radius in np.geomspace(nearest, within, 2 + int(np.log(within / nearest) / np.log(1.5))):
        shells.append(space.sphere(radius))
        if hit:  # one shell further, in case the first hit was on a narrow spur
            break
        hit = bool(space.gains(shells[-1]).any())
    if not hit:
        return at_zero

    def cost(points: Floats, to_beat: Any) -> Floats:
        distances = np.linalg.norm(points, axis=1)
        is_abrupt = distances <= to_beat  # the others lose whatever they are
        is_abrupt[is_abrupt] = space.gains(points[is_abrupt]) > 0
        return np.where(is_abrupt, distances, 3 * radius - distances)

    points = space.evolve(np.vstack(shells[-2:]), cost, radius)
    return space.verified(points, [0, 1e-7, 1e-6, 1e-5, 1e-4, -1e-7, 1e-3])


def most_abrupt(
    task: Task,
    radius: float,
    *,
    recoveries: bool = True,
    seed: Seed = 0,
    measure: str = "log_odds",
    learner: MaxEnt | None = None,
    until: float | None = None,
) -> BestFound:
    """The start near zero whose rate gains most, as far as a search can find.

    Parameters
    ----------
    task
        What is to be learned.
    radius
        How far from zero to look.
    recoveries
        Whether curves that fall before they peak count.
    seed
        Of the random numbers.
    measure
        ``"log_odds"``, ``"accuracy"`` or ``"production"``.
    learner
        Any prior or floor. The default is the poster's learner, which has neither.
    until
        As for `find_peak`.

    Returns
    -------
    BestFound
        With the greatest `gain`: the peak rate less the initial rate, or less 0.

    Examples
    --------
    >>> import dynamics as dy, phase as ph
    >>> task = dy.examples.four_candidates()
    >>> round(ph.most_abrupt(task, 3).peak.ratio, 1)
    1.6
    """
    radius = checks.positive(radius, "radius") * (1 - 1e-14)
    space = _Space(task, None, recoveries, seed, measure=measure, learner=learner, until=until)
    if not space.size:
        return BestFound(None, np.inf, None)
    points = np.vstack([space.sphere(radius * share) for share in (1, 1, 0.7, 0.3)])
    if not space.gains(points).any():  # the ball may hold only a sliver of the abrupt region
        near = nearest_abrupt(
            task, recoveries=recoveries, within=4 * radius, seed=seed, **space.options
        )
        if near.start is None or near.distance > radius:
            return BestFound(None, np.inf, None)
        around = (
            near.start
            / space.model.unit**2
            @ space.basis
            * np.linspace(1, radius / near.distance, len(points))[:, None]
        )
        points = space.allowed(around + np.linspace(0, 0.1, len(points))[:, None] * points, radius)
    points = space.evolve(points, lambda points, _: -space.gains(points), radius)
    return space.verified(points, [0, -1e-7, -1e-5])
