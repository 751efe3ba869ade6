"""Sweeping more noisy starts than memory holds, a part at a time."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import numpy as np

from dynamics.model import Model
from dynamics.transfer import noisy_starts
from dynamics.util import Columns, Floats

from .proportions import Share
from .sweep import FIELDS, Sweep, sweep_part

WEIGHTS_AT_ONCE = 2_000_000
KINDS = ("abrupt", "without_fall", "clear", "slight", "recovery", "certified")


class Tally:
    """One measure's results so far."""

    def __init__(self) -> None:
        self.shares = dict.fromkeys(KINDS, Share(0, 0))
        self.medians: dict[str, float] = {}
        self.until = 0.0

    def add(self, found: Sweep) -> None:
        for kind in self.shares:
            self.shares[kind] += found.share(kind)
        self.until = max(self.until, float(found.until.max()))
        if not self.medians and found.abrupt.any():  # the first part is a large random sample
            names = ("initial_rate", "rate", "time")
            self.medians = {n: float(np.median(getattr(found, n)[found.abrupt])) for n in names}


def noisy_parts(model: Model, around: Floats, sd: float, total: int, seed: int) -> Iterator[Floats]:
    """The same starts as one call of `noisy_starts` would give."""
    rng, size = np.random.default_rng(seed), WEIGHTS_AT_ONCE // max(len(around), 4)
    options: dict[str, Any] = {"around": around, "nonnegative": model.learner.nonnegative}
    for first in range(0, total, size):
        yield noisy_starts(model.task, sd, min(size, total - first), seed=rng, **options)


def stream_sweep(
    model: Model, parts: Iterable[Floats], tallies: Mapping[str, Tally], **options: Any
) -> Iterator[Columns]:
    """Rows of one table for all the measures in `tallies`, which are kept up to date.

    The options are `sweep_part`'s.
    """
    for starts in parts:
        table: dict[str, Any] = {}
        for found in sweep_part(model, starts, [*tallies], **options):
            tallies[measure := found.measure].add(found)
            table |= (
                {f"{measure}:{n}": getattr(found, n) for n in FIELDS} if table else found.columns()
            )
        yield table
