"""Which task, learned first, makes which other abrupt."""

from __future__ import annotations

from collections.abc import Hashable, Mapping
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
    """Peaks after transfer. ``table[first, second]`` is on the second task, after the first.

    Attributes
    ----------
    peaks
        A `Peak` for each ordered pair.

    Examples
    --------
    >>> import dynamics as dy, phase as ph
    >>> ph.transfer_table({kind: dy.examples.shj(kind) for kind in (1, 5)})
    TransferTable(1 of 4 ordered pairs abrupt)
    """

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
    tasks: Mapping[Hashable, Task],
    *,
    duration: float = 20.0,
    measure: str = "log_odds",
    learner: MaxEnt | None = None,
) -> TransferTable:
    """Which task, learned first, makes which other abrupt.

    Parameters
    ----------
    tasks
        By name.
    duration
        How long the first is learned for, from zero.
    measure
        ``"log_odds"``, ``"accuracy"`` or ``"production"``.
    learner
        Any prior or floor. The default is the poster's learner, which has neither.

    Returns
    -------
    TransferTable
        With every ordered pair.

    Examples
    --------
    >>> import dynamics as dy, phase as ph
    >>> ph.transfer_table({kind: dy.examples.shj(kind) for kind in (1, 5)})[1, 5].recovery
    True
    """
    peaks = {}
    for first, earlier in tasks.items():
        for second, task in tasks.items():
            start = transferred_start(task, earlier, until=duration, learner=learner)
            peaks[first, second] = find_peak(task, start, measure=measure, learner=learner)
    return TransferTable(peaks)
