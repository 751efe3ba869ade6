"""The share of abrupt starts against the noise in the initial weights."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from dynamics.model import MaxEnt
from dynamics.tasks import Seed, Start, Task
from dynamics.transfer import noisy_starts
from dynamics.util import Columns, Floats, Tabular, checks

from ..sweeps import sweep


@dataclass(frozen=True, eq=False, repr=False)
class NoiseCurve(Tabular):
    """The share of abrupt starts at each level of noise.

    Attributes
    ----------
    sd
        The levels.
    abrupt, without_fall
        The shares that are abrupt, and abrupt with no fall.
    abrupt_interval, without_fall_interval
        Wilson's 95% intervals: low and high.
    measure
        The curve that was judged.

    Examples
    --------
    >>> import dynamics as dy, phase as ph
    >>> task = dy.examples.four_candidates()
    >>> ph.abruptness_by_noise(task, [0.1, 3], count=50).abrupt_interval.shape
    (2, 2)
    """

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
    seed: Seed = 0,
    measure: str = "log_odds",
    learner: MaxEnt | None = None,
    **options: Any,
) -> NoiseCurve:
    """The probability of an abrupt curve, against the size of the noise in the start.

    Parameters
    ----------
    task
        What is to be learned.
    sds, count, around
        The levels of noise, the number of starts at each, and their mean.
    seed
        Of the random numbers.
    measure
        ``"log_odds"``, ``"accuracy"`` or ``"production"``.
    learner
        Any prior or floor. The default is the poster's learner, which has neither.
    **options
        As for `sweep`.

    Returns
    -------
    NoiseCurve
        Shares with their intervals.

    Examples
    --------
    >>> import dynamics as dy, phase as ph
    >>> task = dy.examples.four_candidates()
    >>> ph.abruptness_by_noise(task, [0.1, 3], count=100).abrupt > 0
    array([False,  True])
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
