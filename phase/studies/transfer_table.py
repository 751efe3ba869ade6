"""Which task, learned first, makes which other abrupt."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from dynamics.model import MaxEnt
from dynamics.tasks import Task
from dynamics.transfer import transferred_start
from dynamics.util import Columns, Tabular

from ..peaks import Peak, find_peak
from ..sweeps import FIELDS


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
