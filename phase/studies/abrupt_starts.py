"""Searching for abrupt starts: explore with sweeps, then refine the best few.

The abrupt region has corners and islands, so an answer is the best found, not a proved optimum.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from dynamics.model import MaxEnt, layout_of, model_of
from dynamics.tasks import Task
from dynamics.util import Floats, Result, checks, dense

from ..peaks import Peak, find_peak
from ..sweeps import sweep_part

ROUNDS = 80
TYPICAL_SEARCH = 7500  # starts, over all its sweeps
_LEANS = np.array(
    [0, 0.01, 0.04, 0.15, 0.5, 1.5]
)  # how far a direction is turned towards the gradient


@dataclass(frozen=True, eq=False, repr=False)
class BestFound(Result):
    """A start checked by `find_peak`. If none was found, it is None and the distance infinite."""

    start: Floats | None
    distance: float
    peak: Peak | None

    @property
    def gain(self) -> float:
        """The peak rate less the initial rate, or less 0 if the curve falls at first."""
        return self.peak.rate - max(self.peak.initial_rate, 0) if self.peak else 0.0


class _Effort(NamedTuple):
    explorers: int  # directions tried at each radius
    leaders: int  # points refined
    jitters: int  # random turns of each, in each round
    rungs: int  # radii along each direction
    precision: float  # a smaller relative gain is a stall
    stalls: int


_THOROUGH, _FRUGAL = _Effort(600, 4, 12, 10, 1e-5, 5), _Effort(60, 1, 4, 5, 1e-3, 3)


class _Space:
    """Starts as points in the directions that matter, and what a sweep says about them."""

    def __init__(
        self, task: Task, ratio: float | None, recoveries: bool, seed: Any, **options: Any
    ):
        self.model = model_of(task, options["learner"])
        self.basis, self.options = self.model.directions, options
        self.ratio, self.recoveries, self.rng = ratio, recoveries, np.random.default_rng(seed)
        self.size = self.basis.shape[1]
        small = self.model.compact.scores.shape[1] <= 300
        self.effort = _THOROUGH if small and not task.hidden else _FRUGAL

    def allowed(self, points: Floats) -> Floats:
        return np.maximum(points, 0) if self.model.learner.nonnegative else points

    def unit(self, points: Floats) -> Floats:
        points = self.allowed(points)
        return points / np.linalg.norm(points, axis=-1, keepdims=True).clip(1e-300)

    def qualifies(self, found: Any) -> Any:
        wanted = found.abrupt & (self.recoveries | np.logical_not(found.recovery))
        return wanted if self.ratio is None else wanted & (found.ratio >= self.ratio)

    def judge(self, points: Floats) -> tuple[np.ndarray, Floats]:
        """Which points qualify, and a smooth score that grows away from those that do not."""
        starts = points.reshape(-1, self.size) @ self.basis.T
        measure, until = self.options["measure"], self.options["until"]
        found = sweep_part(self.model, starts, measure, until, whole_job=TYPICAL_SEARCH)
        score = found.rate - (self.ratio or 1) * np.maximum(found.initial_rate, 0)
        return self.qualifies(found).reshape(points.shape[:-1]), score.reshape(points.shape[:-1])

    def directions(self) -> Floats:
        """Random ones, and those that favour one candidate: plateaus begin that way."""
        task = self.model.task
        chosen = self.rng.permutation(len(task.candidates))[: self.effort.explorers // 6]
        scores = dense(layout_of(task).flow.scores[:, chosen]).T
        favours = (scores - scores.mean(axis=0)) @ self.basis
        random = self.rng.normal(size=(self.effort.explorers, self.size))
        return self.unit(np.vstack([favours, -favours, random]))

    def trials(self, points: Floats, reach: Floats, outward: Floats) -> Floats:
        """Directions near each point: along the score's gradient, and at random."""
        lengths = np.linalg.norm(points, axis=1)
        steps = (outward.clip(1e-4) * lengths / 10)[:, None, None]
        probed = min(self.size, 100)
        axes = np.eye(self.size)[self.rng.permutation(self.size)[:probed]]
        probes = (points * (1 + outward[:, None]))[:, None] + steps * np.pad(axes, ((1, 0), (0, 0)))
        scores = self.judge(probes)[1]
        slope = (scores[:, 1:] - scores[:, :1]) @ axes
        slope /= np.linalg.norm(slope, axis=1, keepdims=True).clip(1e-300)
        noise = self.rng.normal(size=(len(points), self.effort.jitters, self.size)) / np.sqrt(
            self.size
        )
        noise *= reach[:, None, None] * np.geomspace(0.2, 3, self.effort.jitters)[:, None]
        turns = np.concatenate([_LEANS[:, None] * slope[:, None], noise], axis=1)
        return self.unit((points / lengths[:, None])[:, None] + turns)

    def refine(
        self,
        points: Floats,
        merits: Floats,
        place: Callable[[Floats, Floats], Floats],
        merit: Callable[[Floats, Floats], Floats],
        inset: float,
    ) -> Floats:
        """Improve the best `points` until they stall. They come back best first."""
        order = np.argsort(-merits)[: self.effort.leaders]
        points, merits = points[order], merits[order]
        reach, progress = np.full(len(order), 0.3), np.full(len(order), 0.05)
        stalls = np.zeros(len(order))
        for _ in range(ROUNDS):
            if not (going := np.flatnonzero(stalls < self.effort.stalls)).size:
                break
            directions = self.trials(points[going], reach[going], inset * progress[going])
            trials = place(directions, np.linalg.norm(points[going], axis=1))
            trials = trials.reshape(len(going), -1, self.size)
            good, scores = self.judge(trials)
            found = np.where(good, merit(trials, scores), -np.inf)
            for k, options, values in zip(going, trials, found, strict=True):
                gain = (values.max() - merits[k]) / abs(merits[k])
                if gain > 0:
                    points[k], merits[k] = options[values.argmax()], values.max()
                stalls[k] = 0 if gain > self.effort.precision else stalls[k] + 1
                reach[k] = np.clip(np.sqrt(max(gain, 0)) * 3, reach[k] / 2, 0.5)
                progress[k] = np.clip(gain, 2e-3, 0.05)
        return points[np.argsort(-merits)]

    def verified(self, points: Floats, nudges: Floats) -> BestFound:
        """The first that `find_peak` accepts too. On the boundary it may need a nudge."""
        for point in points:
            for nudge in nudges:
                start = self.basis @ (point * (1 + nudge))
                peak = find_peak(self.model.task, start, **self.options)
                if self.qualifies(peak):
                    return BestFound(start, float(np.linalg.norm(start)), peak)
        return BestFound(None, np.inf, None)


def nearest_abrupt(
    task: Task,
    *,
    ratio: float | None = None,
    recoveries: bool = True,
    within: float = 100.0,
    seed: Any = 0,
    measure: str = "log_odds",
    learner: MaxEnt | None = None,
    until: float | None = None,
) -> BestFound:
    """The abrupt start closest to zero that a search can find, no farther than `within`.

    `ratio` is the least acceptable ratio of peak to initial rate. With ``recoveries=False``,
    curves that fall before they peak do not count.
    """
    if ratio is not None and checks.positive(ratio, "ratio") < 1:
        raise ValueError(f"ratio must be at least 1; found {ratio}")
    within = checks.positive(within, "within")
    space = _Space(task, ratio, recoveries, seed, measure=measure, learner=learner, until=until)
    at_zero = space.verified(np.zeros((1, space.size)), np.zeros(1))
    if at_zero.peak or not space.size:
        return at_zero
    points, nearest = (
        np.empty((0, space.size)),
        min(within, 0.2 / np.sqrt(space.model.scale.steepness)),
    )
    for radius in np.geomspace(nearest, within, 2 + int(np.log(within / nearest) / np.log(1.5))):
        trials, seen_before = radius * space.directions(), len(points)
        points = np.vstack([points, trials[space.judge(trials)[0]]])
        if seen_before:  # one shell further, in case the first hit was on a narrow spur
            break
    if not len(points):
        return at_zero

    ladder = 1 - np.geomspace(0.3, space.effort.precision / 5, space.effort.rungs)

    def pulled_in(directions: Floats, lengths: Floats) -> Floats:
        return directions[:, :, None] * (lengths[:, None] * ladder)[:, None, :, None]

    def closeness(trials: Floats, scores: Floats) -> Floats:
        return -np.linalg.norm(trials, axis=-1)

    # Half of the leaders come from the first hits, and half from the deepest in the region.
    deepest = np.argsort(-space.judge(points)[1])[: space.effort.leaders // 2]
    others = np.setdiff1d(np.arange(len(points)), deepest)[: space.effort.leaders - len(deepest)]
    points = points[np.concatenate([deepest, others])]
    points = space.refine(points, closeness(points, points), pulled_in, closeness, inset=1)
    return space.verified(points, np.array([0, 1e-7, 1e-6, 1e-5, 1e-4, -1e-7, 1e-3]))


def most_abrupt(
    task: Task,
    radius: float,
    *,
    recoveries: bool = True,
    seed: Any = 0,
    measure: str = "log_odds",
    learner: MaxEnt | None = None,
    until: float | None = None,
) -> BestFound:
    """The start within `radius` of zero with the greatest `gain` that a search can find."""
    radius = checks.positive(radius, "radius") * (1 - 1e-14)
    space = _Space(task, None, recoveries, seed, measure=measure, learner=learner, until=until)
    if not space.size:
        return BestFound(None, np.inf, None)
    points = np.vstack([radius * share * space.directions() for share in (1, 1, 0.7, 0.3)])
    good, scores = space.judge(points)
    if not good.any():  # the ball may hold only a sliver of the abrupt region
        near = nearest_abrupt(
            task, recoveries=recoveries, within=4 * radius, seed=seed, **space.options
        )
        if near.start is None or near.distance > radius:
            return BestFound(None, np.inf, None)
        points = (near.start @ space.basis + 1e-300)[None]
        good, scores = np.array([True]), space.judge(points)[1].clip(1e-300)

    def in_ball(directions: Floats, lengths: Floats) -> Floats:
        radii = np.minimum(lengths[:, None] * [0.9, 0.99, 1, 1.01, 1.1], radius)
        return directions[:, :, None] * radii[:, None, :, None]

    points = space.refine(points[good], scores[good], in_ball, lambda _, score: score, inset=0)
    return space.verified(points, np.array([0, -1e-7, -1e-5]))
