"""The measures, for learners that do not follow Luce's rule.

The two items compete alone, under one draw of the evaluation noise, and a tie is a coin toss.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import TypeAlias

import numpy as np
import scipy  # which loads `special` only when it is used

from ..model import NoisyHG, StochasticOT, layout_of, right_candidates, sorted_sides
from ..tasks import Task, pair_up
from ..util import Floats, checks, dense
from .update_rules import BestHarmony, BestRanked, rivals

SUREST = 1e-9  # these grammars can be certain, so the log-odds are taken no nearer 0 or 1 than this
DRAWS = 32
_OFFSETS, _SPACING = np.linspace(-5, 7, 25, retstep=True)

# For each pair: its weight, the chance of the right answer, and how near 0 or 1 that can be known.
Outcomes: TypeAlias = Iterator[tuple[float, Floats, float]]


def noisy_measures(
    task: Task, learner: NoisyHG | StochasticOT, weights: Floats
) -> tuple[Floats, Floats]:
    """Mean log-odds and proportion correct, for weights on the last axis."""
    checks.affordable(task.test.pair_count * len(task.constraints), "this learner's read-out")
    points, noise = weights.reshape(-1, weights.shape[-1]), max(learner.noise, 1e-9)
    outcomes = _played if task.hidden else _computed
    log_odds, accuracy = np.zeros((2, len(points)))
    for share, p, edge in outcomes(task, isinstance(learner, StochasticOT), points, noise):
        log_odds += share * scipy.special.logit(p.clip(edge, 1 - edge))
        accuracy += share * p
    return log_odds.reshape(weights.shape[:-1]), accuracy.reshape(weights.shape[:-1])


def noisy_production(task: Task, learner: NoisyHG | StochasticOT, weights: Floats) -> Floats:
    """The share of right outputs in draws of an input and of the noise, by run and time.

    A run keeps its draws at all times, so that its curve is smooth. Runs draw independently.
    """
    layout, rng = layout_of(task), np.random.default_rng(0)
    (is_right, shares), inputs = right_candidates(layout), layout.flow.inputs
    table, among = dense(layout.flow.scores).T, rivals(inputs)
    count = int(np.clip(5e7 // (weights.size * len(among.places)), DRAWS, 4000))
    checks.affordable(3 * count * weights[0].size * len(among.places), "this learner's read-out")
    choice = BestRanked() if isinstance(learner, StochasticOT) else BestHarmony()
    found = np.empty(weights.shape[:2])
    for run, points in enumerate(weights):
        evenly = (np.arange(count) + rng.random()) / count * shares.sum()
        tokens = inputs.firsts[np.searchsorted(np.cumsum(shares)[:-1], evenly, side="right")]
        scores, real = among.scores(table, tokens)
        values = points[:, None] + rng.normal(0, max(learner.noise, 1e-9), (count, table.shape[1]))
        offered = np.broadcast_to(scores, (len(points), *scores.shape))
        winner = choice.output(offered, real, values, rng.random(count))
        alike = (winner[..., None, :] == scores).all(axis=-1) & real
        right = alike & among.scores(is_right, tokens)[0]
        found[run] = (right.sum(axis=-1) / alike.sum(axis=-1)).mean(axis=-1)
    return found


def _computed(task: Task, ranked: bool, points: Floats, noise: float) -> Outcomes:
    right, wrong, share = pair_up(*sorted_sides(layout_of(task))[:2])
    differences = dense(layout_of(task).items[:, right] - layout_of(task).items[:, wrong]).T
    kinds, kind = np.unique(
        np.sign(differences) if ranked else differences, axis=0, return_inverse=True
    )
    for difference, mass in zip(kinds, np.bincount(kind, share), strict=True):
        yield mass, (_outranks if ranked else _outweighs)(points, difference, noise), SUREST


def _played(task: Task, ranked: bool, points: Floats, noise: float) -> Outcomes:
    """Between overt forms there is no formula, so all their parses compete, `DRAWS` times."""
    rights, wrongs, parses = sorted_sides(layout_of(task))
    columns = np.split(dense(layout_of(task).items).T, parses.firsts[1:])
    checks.affordable(points.size * DRAWS * 2 * max(map(len, columns)), "this learner's read-out")
    rng = np.random.default_rng(0)
    values = points + rng.normal(0, noise, (DRAWS, *points.shape))
    choice = BestRanked() if ranked else BestHarmony()
    for right, wrong, share in zip(*pair_up(rights, wrongs), strict=True):
        rivals = np.vstack([columns[right], columns[wrong]])
        offered = np.broadcast_to(rivals, (*values.shape[:2], *rivals.shape))
        winner = choice.output(offered, True, values, rng.random(values.shape[:2]))
        wins, losses = (
            (winner[..., None, :] == columns[k]).all(-1).sum(-1) for k in (right, wrong)
        )
        yield share, (wins / (wins + losses)).mean(axis=0), 0.5 / DRAWS


def _outweighs(weights: Floats, difference: Floats, noise: float) -> Floats:
    """The difference of two noisy harmonies is Gaussian."""
    return scipy.special.ndtr(weights @ difference / (noise * np.linalg.norm(difference) or 1))


def _outranks(values: Floats, preference: Floats, noise: float) -> Floats:
    """The chance that the top constraint, of those that tell the two apart, prefers the right."""
    pro, con = values[:, preference > 0] / noise, values[:, preference < 0] / noise
    if not (pro.size and con.size):
        return np.full(len(values), 0.5 + np.sign(preference.sum()) / 2)
    lead = pro.max(axis=1) - con.max(axis=1)
    p = scipy.special.ndtr(lead / np.sqrt(2))
    if pro.shape[1] + con.shape[1] == 2:
        return p
    # The underdog's chance is an integral over the height at which its best constraint lands.
    close = np.flatnonzero(np.abs(lead) < 12)
    for rows in np.array_split(close, 1 + close.size * len(preference) // 100_000):
        heights = (con[rows].max(axis=1) + lead[rows] / 2)[:, None] + _OFFSETS
        z = heights[:, None] - np.hstack([pro[rows], con[rows]])[..., None]
        below = scipy.special.ndtr(z).clip(1e-300)
        hazard = np.exp(-z * z / 2) / below
        behind = (lead[rows] < 0)[:, None]
        underdog = np.where(
            behind, hazard[:, : pro.shape[1]].sum(1), hazard[:, pro.shape[1] :].sum(1)
        )
        upset = (below.prod(axis=1) * underdog).sum(axis=1) * _SPACING / np.sqrt(2 * np.pi)
        p[rows] = np.where(behind[:, 0], upset, 1 - upset)
    return p
