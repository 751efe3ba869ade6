"""Taking a block of runs through their updates, with random numbers of their own."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from ..util import Floats, Ints, jax_is_usable
from . import update_rules
from .update_rules import Dice, Rule

DICE_AT_ONCE = 500_000


class Plan(NamedTuple):
    rule: Rule
    rate: float
    saved: Ints
    batch: int
    noise: float
    cumulative: Floats  # of the training distribution
    entropy: Any
    width: int
    compiled: bool


def run_block(plan: Plan, origin: Floats, runs: range) -> Floats:
    """The weights of these runs at each saved update."""
    rule, repeat, resident = plan.rule, _repeat, lambda arrays: arrays
    width = len(runs)
    if plan.compiled and jax_is_usable():
        from .jax_loop import repeat, resident

        rule, width = resident(rule), plan.width  # a fixed shape compiles once
    seeds = (np.random.SeedSequence(plan.entropy, spawn_key=(run,)).spawn(2) for run in runs)
    generators = [[np.random.default_rng(seed) for seed in pair] for pair in seeds]
    length = int(
        np.clip(DICE_AT_ONCE // (plan.width * max(plan.batch, 1) * (len(origin) + 3)), 1, 2000)
    )

    weights, done = np.tile(origin, (width, 1)), 0
    kept = np.empty((len(runs), len(plan.saved), len(origin)))
    for k, goal in enumerate(plan.saved.tolist()):
        while done < goal:
            first = done % length
            if not first:
                needed = min(length, plan.saved[-1] - done)
                dice = resident(
                    _throw(plan, generators, needed, (length, width, plan.batch), len(origin))
                )
            last = min(length, first + goal - done)
            weights, done = repeat(rule, plan.rate, weights, dice, first, last), done + last - first
        kept[:, k] = weights[: len(runs)]
    return kept


def _throw(plan: Plan, generators: list[Any], needed: int, shape: tuple[int, ...], m: int) -> Dice:
    uniform, noise = np.zeros((*shape, 3)), np.zeros((*shape, m if plan.noise else 1))
    for run, (flat, normal) in enumerate(generators):
        uniform[:needed, run] = flat.random((needed, plan.batch, 3))
        if plan.noise:
            noise[:needed, run] = normal.normal(0, plan.noise, (needed, plan.batch, m))
    tokens = np.searchsorted(plan.cumulative, uniform[..., 2] * plan.cumulative[-1], side="right")
    return Dice(tokens, uniform[..., :2], noise)


def _repeat(rule: Rule, rate: float, weights: Floats, dice: Dice, first: int, last: int) -> Floats:
    with np.errstate(all="ignore"):  # overflow is reported once, at the end
        for k in range(first, last):
            weights = update_rules.update(rule, rate, weights, dice, k)
    return weights
