"""Taking a block of runs through their updates, with random numbers of their own."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from ..util import Floats, Ints, jax_is_usable
from . import update_rules
from .update_rules import Draws, Rule

DRAWS_AT_ONCE = 500_000


class RunSettings(NamedTuple):
    rule: Rule
    rate: float
    saved: Ints
    batch: int
    noise: float
    cumulative: Floats  # of the training distribution
    entropy: Any
    width: int
    compiled: bool


def run_block(settings: RunSettings, origin: Floats, runs: range) -> Floats:
    """The weights of these runs at each saved update."""
    rule, repeat, resident = settings.rule, _repeat, lambda arrays: arrays
    width = len(runs)
    if settings.compiled and jax_is_usable():
        from .jax_loop import repeat, resident

        rule, width = resident(rule), settings.width  # a fixed shape compiles once
    seeds = (np.random.SeedSequence(settings.entropy, spawn_key=(run,)).spawn(2) for run in runs)
    generators = [[np.random.default_rng(seed) for seed in pair] for pair in seeds]
    length = int(
        np.clip(
            DRAWS_AT_ONCE // (settings.width * max(settings.batch, 1) * (len(origin) + 3)), 1, 2000
        )
    )

    weights, done = np.tile(origin, (width, 1)), 0
    kept = np.empty((len(runs), len(settings.saved), len(origin)))
    for k, goal in enumerate(settings.saved.tolist()):
        while done < goal:
            first = done % length
            if not first:
                needed = min(length, settings.saved[-1] - done)
                draws = resident(
                    _draw_for(
                        settings, generators, needed, (length, width, settings.batch), len(origin)
                    )
                )
            last = min(length, first + goal - done)
            weights, done = (
                repeat(rule, settings.rate, weights, draws, first, last),
                done + last - first,
            )
        kept[:, k] = weights[: len(runs)]
    return kept


def _draw_for(
    settings: RunSettings, generators: list[Any], needed: int, shape: tuple[int, ...], m: int
) -> Draws:
    uniform, noise = np.zeros((*shape, 3)), np.zeros((*shape, m if settings.noise else 1))
    for run, (flat, normal) in enumerate(generators):
        uniform[:needed, run] = flat.random((needed, settings.batch, 3))
        if settings.noise:
            noise[:needed, run] = normal.normal(0, settings.noise, (needed, settings.batch, m))
    tokens = np.searchsorted(
        settings.cumulative, uniform[..., 2] * settings.cumulative[-1], side="right"
    )
    return Draws(tokens, uniform[..., :2], noise)


def _repeat(
    rule: Rule, rate: float, weights: Floats, draws: Draws, first: int, last: int
) -> Floats:
    with np.errstate(all="ignore"):  # overflow is reported once, at the end
        for k in range(first, last):
            weights = update_rules.update(rule, rate, weights, draws, k)
    return weights
