"""Tables of abruptness against the sources of transfer."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from dynamics.model import MaxEnt
from dynamics.tasks import Start, Task
from dynamics.transfer import noisy_starts, transferred_start
from dynamics.util import Columns, Floats, Tabular, checks

from ..peaks import Peak, find_peak
from ..sweeps import FIELDS, sweep


@dataclass(frozen=True, eq=False, repr=False)
class NoiseCurve(Tabular):
    """Shares of the starts at each `sd`. The intervals are Wilson's, at 95%: low and high."""

    sd: Floats
    abrupt: Floats
    abrupt_interval: Floats
    without_fall: Floats
    without_fall_interval: Floats
    measure: str

    def columns(self) -> Columns:
        table = {"sd": self.sd}
        for kind in "abrupt", "without_fall":
            low, high = getattr(self, f"{kind}_interval").T
            table |= {kind: getattr(self, kind), f"{kind}_low": low, f"{kind}_high": high}
        return table


def abruptness_by_noise(
    task: Task,
    sds: ArrayLike,
    *,
    count: int = 2000,
    around: Start = None,
    seed: Any = 0,
    measure: str = "log_odds",
    learner: MaxEnt | None = None,
    **options: Any,
) -> NoiseCurve:
    """The probability of an abrupt curve against the size of the noise in the start.

    The other options are `sweep`'s.
    """
    levels, rng = checks.numbers(sds, "sds").ravel(), np.random.default_rng(seed)
    floor, shares = bool(learner and learner.nonnegative), []
    for sd in levels:
        starts = noisy_starts(task, sd, count, around=around, seed=rng, nonnegative=floor)
        found = sweep(task, starts, measure=measure, learner=learner, **options)
        shares.append(
            [(s.value, *s.interval) for s in map(found.share, ("abrupt", "without_fall"))]
        )
    abrupt, pure = np.reshape(shares, (-1, 2, 3)).swapaxes(0, 1)
    return NoiseCurve(levels, abrupt[:, 0], abrupt[:, 1:], pure[:, 0], pure[:, 1:], measure)


@dataclass(frozen=True, eq=False, repr=False)
class TransferTable(Tabular):
    """``table[first, second]`` is the `Peak` on the second task, after learning the first."""

    peaks: dict[tuple[Any, Any], Peak]

    def __getitem__(self, pair: tuple[Any, Any]) -> Peak:
        return self.peaks[pair]

    def columns(self) -> Columns:
        first, second = zip(*self.peaks, strict=True)
        found = {name: np.array([getattr(p, name) for p in self.peaks.values()]) for name in FIELDS}
        return {"first": list(first), "second": list(second), **found}

    def __repr__(self) -> str:
        abrupt = sum(peak.abrupt for peak in self.peaks.values())
        return f"TransferTable({abrupt} of {len(self.peaks)} ordered pairs abrupt)"


def transfer_table(
    tasks: Mapping[Any, Task],
    *,
    duration: float = 20.0,
    measure: str = "log_odds",
    learner: MaxEnt | None = None,
) -> TransferTable:
    """Which task, learned from zero for `duration`, makes which other abrupt."""
    peaks = {}
    for first, earlier in tasks.items():
        for second, task in tasks.items():
            start = transferred_start(task, earlier, until=duration, learner=learner)
            peaks[first, second] = find_peak(task, start, measure=measure, learner=learner)
    return TransferTable(peaks)
