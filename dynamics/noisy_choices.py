"""The forced choice for learners that do not follow Luce's rule.

The two items compete alone, under one draw of the evaluation noise, and a tie is a coin toss.
"""

import numpy as np
from scipy import special

from . import checks
from .arrays import Floats, dense
from .choices import pair_up
from .learners import NoisyHG, StochasticOT
from .measures import sorted_sides
from .task import Task

SUREST = 1e-9  # these grammars can be certain, so the log-odds are taken no nearer 0 or 1 than this
_OFFSETS, _SPACING = np.linspace(-5, 7, 25, retstep=True)


def noisy_measures(
    task: Task, learner: NoisyHG | StochasticOT, weights: Floats
) -> tuple[Floats, Floats]:
    """Mean log-odds and proportion correct, for weights on the last axis."""
    if task.hidden:
        raise ValueError(f"with hidden structure, {learner!r} has weights but no exact read-out")
    checks.affordable(task.test.pair_count * len(task.constraints), "this learner's read-out")
    right, wrong, share = pair_up(*sorted_sides(task.geometry)[:2])
    differences = dense(task.geometry.items[:, right] - task.geometry.items[:, wrong]).T
    ranked = isinstance(learner, StochasticOT)
    kinds, kind = np.unique(
        np.sign(differences) if ranked else differences, axis=0, return_inverse=True
    )
    points = weights.reshape(-1, weights.shape[-1])
    log_odds, accuracy = np.zeros((2, len(points)))
    for difference, mass in zip(kinds, np.bincount(kind, share), strict=True):
        p = (_outranks if ranked else _outweighs)(points, difference, max(learner.noise, 1e-9))
        log_odds += mass * special.logit(p.clip(SUREST, 1 - SUREST))
        accuracy += mass * p
    return log_odds.reshape(weights.shape[:-1]), accuracy.reshape(weights.shape[:-1])


def _outweighs(weights: Floats, difference: Floats, noise: float) -> Floats:
    """The difference of two noisy harmonies is Gaussian."""
    return special.ndtr(weights @ difference / (noise * np.linalg.norm(difference) or 1))


def _outranks(values: Floats, preference: Floats, noise: float) -> Floats:
    """The chance that the top constraint, of those that tell the two apart, prefers the right."""
    pro, con = values[:, preference > 0] / noise, values[:, preference < 0] / noise
    if not (pro.size and con.size):
        return np.full(len(values), 0.5 + np.sign(preference.sum()) / 2)
    lead = pro.max(axis=1) - con.max(axis=1)
    p = special.ndtr(lead / np.sqrt(2))
    if pro.shape[1] + con.shape[1] == 2:
        return p
    # The underdog's chance is an integral over the height at which its best constraint lands.
    close = np.flatnonzero(np.abs(lead) < 12)
    for rows in np.array_split(close, 1 + close.size * len(preference) // 100_000):
        heights = (con[rows].max(axis=1) + lead[rows] / 2)[:, None] + _OFFSETS
        z = heights[:, None] - np.hstack([pro[rows], con[rows]])[..., None]
        below = special.ndtr(z).clip(1e-300)
        hazard = np.exp(-z * z / 2) / below
        behind = (lead[rows] < 0)[:, None]
        underdog = np.where(
            behind, hazard[:, : pro.shape[1]].sum(1), hazard[:, pro.shape[1] :].sum(1)
        )
        upset = (below.prod(axis=1) * underdog).sum(axis=1) * _SPACING / np.sqrt(2 * np.pi)
        p[rows] = np.where(behind[:, 0], upset, 1 - upset)
    return p
