"""Which task, learned first, makes which other abrupt."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import numpy as np

from dynamics.model import MaxEnt
from dynamics.tasks import Task
from dynamics.transfer import transferred_start
from dynamics.util import Columns, Tabular, checks

from ..peaks import Peak, Spurt, find_peak, spurts
from ..sweeps import FIELDS


@dataclass(frozen=True, eq=False, repr=False)
class TransferTable(Tabular):
    """Peaks after transfer. ``table[first, second]`` is on the second task, after the first.

    Attributes
    ----------
    peaks
        A `Peak` for each ordered pair.
    spurts
        For each, the `Spurt` that rises most, or None. `ranked` puts them in order.

    Examples
    --------
    >>> import dynamics as dy, phase as ph
    >>> ph.transfer_table({kind: dy.examples.shj(kind) for kind in (1, 5)})
    TransferTable(1 of 4 ordered pairs abrupt)
    """

    peaks: dict[tuple[Any, Any], Peak]
    _spurts_after: Callable[[tuple[Any, Any]], list[Spurt]]

    def __getitem__(self, pair: tuple[Any, Any]) -> Peak:
        return self.peaks[pair]

    @cached_property
    def spurts(self) -> dict[tuple[Any, Any], Spurt | None]:
        found = {pair: self._spurts_after(pair) for pair in self.peaks}
        return {pair: max(each, key=_rise, default=None) for pair, each in found.items()}

    def ranked(self, second: Hashable = None) -> list[tuple[Any, Any, float]]:
        """Pre-trainings, by the size of the spurt that they cause.

        Parameters
        ----------
        second
            The task that is to follow. By default, any.

        Returns
        -------
        list
            Of the first task, the second, and the rise in its largest spurt; the greatest first.

        Examples
        --------
        >>> import dynamics as dy, phase as ph
        >>> tasks = {kind: dy.examples.shj(kind) for kind in (1, 2, 4)}
        >>> first, second, rise = ph.transfer_table(tasks, measure="accuracy").ranked(2)[0]
        >>> first, round(rise, 2)
        (4, 0.31)
        """
        rows = [(*pair, _rise(x)) for pair, x in self.spurts.items() if second in (None, pair[1])]
        if not rows:
            raise checks.unknown(second, {name for _, name in self.peaks}, "task")
        return sorted(rows, key=lambda row: -row[2])

    def columns(self) -> Columns:
        first, second = zip(*self.peaks, strict=True)
        found = {name: np.array([getattr(p, name) for p in self.peaks.values()]) for name in FIELDS}
        rises = np.array([*map(_rise, self.spurts.values())])
        return {"first": list(first), "second": list(second), **found, "spurt": rises}

    def __repr__(self) -> str:
        abrupt = sum(peak.abrupt for peak in self.peaks.values())
        return f"TransferTable({abrupt} of {len(self.peaks)} ordered pairs abrupt)"


def _rise(spurt: Spurt | None) -> float:
    return spurt.rise if spurt else 0.0


def _spurts(problems: dict[Any, Any], how: dict[str, Any], pair: tuple[Any, Any]) -> list[Spurt]:
    return spurts(*problems[pair], **how)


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
    problems = {
        (first, second): (task, transferred_start(task, earlier, until=duration, learner=learner))
        for first, earlier in tasks.items()
        for second, task in tasks.items()
    }
    how: dict[str, Any] = {"measure": measure, "learner": learner}
    peaks = {pair: find_peak(*problem, **how) for pair, problem in problems.items()}
    return TransferTable(peaks, partial(_spurts, problems, how))
