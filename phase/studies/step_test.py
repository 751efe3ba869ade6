"""Is one person's curve abrupt beyond chance? docs/people.md has the method and its error rates.

The statistic is a Bayes factor between two fixed families, of delayed rises and of concave ones.
Their weights were chosen to come near the most powerful test of a step from chance. They bear on
the power, and a bootstrap sets the rate of false alarms.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import cache
from itertools import product
from math import ceil
from typing import NamedTuple

import numpy as np

from dynamics.responses import criterion_reached
from dynamics.util import Floats, Ints

from .concave_curve import concave_curve

BINS = 96
EDGES = np.linspace(0, 1, BINS + 1) ** 1.6  # as shares of the phase: finer early on
CHANGE_POINT_LOSS = 3.0  # of log-likelihood, for 95% (Siegmund, 1988); a parameter's is 1.92
ENOUGH = 10  # simulated curves that beat the real one, or should have, for a bootstrap to end early


class Curve(NamedTuple):
    times: Floats  # the updates before each response
    correct: Floats
    planned: Floats  # the times, and those that would have followed but for stopping
    stop_after: int | None
    chance: float  # of a right guess


class _Family(NamedTuple):
    logs: np.ndarray  # of the chance of a right answer in each bin, then of a wrong one; by curve
    log_prior: np.ndarray

    def log_joint(self, counts: np.ndarray) -> np.ndarray:
        """For rows with each bin's right answers, and then each bin's wrong ones."""
        return counts @ self.logs + self.log_prior

    def log_evidence(self, counts: np.ndarray) -> np.ndarray:
        heights = self.log_joint(counts)
        top = heights.max(axis=1)
        heights -= top[:, None]
        return top + np.log(np.exp(np.maximum(heights, -30, out=heights), out=heights).sum(axis=1))


@cache
def _families(chance: float) -> tuple[_Family, _Family]:
    """The delayed rises, and the concave curves. Levels are given for a chance of one half."""
    x = (EDGES[1:] + EDGES[:-1])[:, None] / 2

    def family(
        shapes: list[tuple[Floats, float]], firsts: dict[float, float], lasts: dict[float, float]
    ) -> _Family:
        curves, weights = [], []
        for (rise, weight), first, last in product(shapes, firsts, lasts):
            if last > first + 0.1:
                low, high = np.interp([first, last], [0, 0.5, 1], [0, chance, 1])
                curves.append(low + (high - low) * rise)
                weights += [weight * firsts[first] * lasts[last]] * rise.shape[1]
        p, prior = np.hstack(curves), np.array(weights) / sum(weights)
        return _Family(
            *(np.log(each).astype(np.float32) for each in (np.vstack([p, 1 - p]), prior))
        )

    knees, delays = np.geomspace(0.015, 1.5, 22), EDGES[12:-1]
    steps, sigmoids = x > delays, 1 / (1 + np.exp(-8 * (x / delays[::6] - 1)))
    ramps, exponentials = np.minimum(x / knees, 1), 1 - np.exp(-2.5 * x / knees[::2])
    return family(
        [(steps, 1), (sigmoids, 0.25)],
        {0.2: 0.015, 0.35: 0.02, 0.5: 1, 0.65: 0.02},
        {0.72: 0.015, 0.84: 0.04, 0.92: 0.12, 0.97: 1, 0.995: 0.2},
    ), family(
        [(ramps, 1), (exponentials, 4), (0 * x, 20)],
        {0.1: 0.3, 0.28: 0.8, 0.38: 0.9, 0.5: 1, 0.65: 0.5},
        {0.55: 0.15, 0.7: 0.15, 0.82: 0.2, 0.91: 0.3, 0.97: 1, 0.995: 0.4},
    )


def p_value(curve: Curve, alpha: float, rng: np.random.Generator) -> float:
    """The larger from two bootstraps. Each is cut short once the verdict is clear."""
    times, correct, planned, stop_after, chance = curve
    if len(np.unique(times)) < 3:
        return 1.0
    delayed, concave = _families(chance)
    shares = (planned - planned[0] + 0.5) / (planned[-1] - planned[0] + 1)
    bins, firsts, place = np.unique(np.searchsorted(EDGES, shares) - 1, True, True)

    def binned(answers: np.ndarray, lengths: Ints) -> np.ndarray:
        given = np.arange(len(planned)) < lengths[:, None]
        counts = np.zeros((len(answers), 2, BINS), np.float32)
        for side, chosen in enumerate([answers & given, ~answers & given]):
            counts[:, side, bins] = np.add.reduceat(chosen, firsts, axis=1, dtype=np.int32)
        return counts.reshape(len(answers), -1)

    def statistic(counts: np.ndarray) -> np.ndarray:
        return delayed.log_evidence(counts) - concave.log_evidence(counts)

    seen = binned(np.pad(correct > 0, (0, len(planned) - len(times)))[None], np.array([len(times)]))
    observed, most = statistic(seen)[0], max(1999, ceil(20 / alpha))

    def bootstrap(nulls: Callable[[int], np.ndarray]) -> float:
        drawn, beaten = 0, 0
        while drawn < most and not _is_clear(drawn, beaten, alpha):
            count = min(max(32, drawn), most - drawn, 1 + 10**6 // len(planned), 256)
            answers = rng.random((count, len(planned)), np.float32) < nulls(count)
            found = statistic(binned(answers, criterion_reached(answers, stop_after)))
            drawn, beaten = drawn + count, beaten + int((found >= observed - 1e-3).sum())
        return (beaten + 1) / (drawn + 1)

    # The likeliest concave curve rounds a corner off, which alone gives up to 10% of false alarms.
    # The family's posterior does not, but it is too coarse for a long curve.
    posterior = np.exp(concave.log_joint(seen)[0] - concave.log_evidence(seen), dtype=float)
    posterior /= posterior.sum()

    def from_posterior(count: int) -> np.ndarray:
        return np.exp(concave.logs.T[rng.choice(len(posterior), count, p=posterior)])[
            :, bins[place]
        ]

    if (p := bootstrap(from_posterior)) > 3 * alpha:
        return p
    likeliest = np.interp(planned, *concave_curve(times, correct))
    return max(p, bootstrap(lambda _: likeliest))


def _is_clear(drawn: int, beaten: int, alpha: float) -> bool:
    """Whether more simulations would leave the p-value on the same side of `alpha`."""
    expected = alpha * drawn
    return abs(beaten - expected) > 3.5 * np.sqrt(expected) and max(beaten, expected) >= ENOUGH


def best_step(times: Floats, correct: Ints) -> tuple[Ints, Floats]:
    """The likeliest rise from one level to another.

    It gives the first response after the rise, with the earliest and the latest that fit nearly as
    well; and the two levels.
    """
    from scipy.special import xlogy

    cuts = 1 + np.flatnonzero(np.diff(times))
    early = np.cumsum(correct)[cuts - 1]
    counts, right = np.array([cuts, len(times) - cuts]), np.array([early, correct.sum() - early])
    levels = right / counts
    heights = (xlogy(right, levels) + xlogy(counts - right, 1 - levels)).sum(axis=0)
    heights[levels[1] <= levels[0]] -= 1e9
    best, near = np.argmax(heights), cuts[heights >= heights.max() - CHANGE_POINT_LOSS]
    return np.array([cuts[best], near[0], near[-1]]), levels[:, best]
