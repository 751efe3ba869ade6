"""How many people and trials an experiment on abruptness needs."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from dynamics.responses import simulate_responses
from dynamics.tasks import Start, Starts, Task, is_named
from dynamics.util import Columns, Floats, Ints, Tabular, checks

from .judge_responses import judge_responses

PEOPLE = (10, 20, 40, 80, 160, 320, 640)


@dataclass(frozen=True, eq=False, repr=False)
class Power(Tabular):
    """The chance that an experiment finds more abrupt curves in one group than in its control.

    Attributes
    ----------
    trials, people
        The designs; `people` is the size of each group.
    power, low, high
        By trials and people. The last two are a 95% interval for the simulation's own error.
    abrupt, control
        For each number of trials, the share of either group's curves that are judged abrupt.

    Examples
    --------
    >>> import dynamics as dy, phase as ph
    >>> ph.power(dy.examples.shj(1), trials=[20, 40], people=[10, 20, 40], curves=20).power.shape
    (2, 3)
    """

    trials: Ints
    people: Ints
    power: Floats
    low: Floats
    high: Floats
    abrupt: Floats
    control: Floats

    def people_needed(self, power: float = 0.8) -> dict[int, int | None]:
        """For each number of trials, the smallest of the groups that has this power, if any."""
        enough = (self.people[row >= power] for row in self.power)
        return {
            n: int(x.min()) if x.size else None
            for n, x in zip(self.trials.tolist(), enough, strict=True)
        }

    def columns(self) -> Columns:
        count = len(self.people)
        table = {
            "trials": self.trials.repeat(count),
            "people": np.resize(self.people, self.power.size),
        }
        table |= {name: getattr(self, name).ravel() for name in ("power", "low", "high")}
        return table | {name: getattr(self, name).repeat(count) for name in ("abrupt", "control")}


def power(
    task: Task,
    start: Start | Starts = None,
    *,
    control: Start | Starts = None,
    people: int | Sequence[int] = PEOPLE,
    trials: int | Sequence[int] = (100, 200, 400),
    alpha: float = 0.05,
    curves: int = 400,
    seed: int = 0,
    progress: Callable[[int], object] | None = None,
    **design: Any,
) -> Power:
    """How many people and trials it takes to show that a start makes more curves abrupt.

    Both groups give right and wrong answers, `judge_responses` judges them, and the shares are
    compared as `Verdicts.compare` does.

    Parameters
    ----------
    task
        What is learned.
    start, control
        Each group's start, or rows of starts to take in turn. The default is zeros.
    people, trials
        The sizes of each group, and the lengths of the experiment, to try.
    alpha
        For a curve's verdict, and for the two-sided comparison.
    curves
        How many people to simulate, for each group and number of trials.
    seed
        Of the random numbers.
    progress
        Called with the number of curves just judged.
    **design
        For `simulate_responses`: `learner`, `learning_rate`, `lapse`, `stop_after` and so on.

    Returns
    -------
    Power
        For every design.

    Examples
    --------
    >>> import dynamics as dy, phase as ph
    >>> found = ph.power(dy.examples.four_candidates(), [6, -6, 0, 0], trials=150, curves=100)
    >>> bool(found.power[0, 0] < 0.8 < found.power[0, -1])
    True
    """
    sizes = np.array([checks.whole(n, "people", 2) for n in np.ravel(people).tolist()])
    lengths = np.array([checks.whole(n, "trials", 3) for n in np.ravel(trials).tolist()])
    checks.positive(sizes.max(), "people", limit=20_000)
    count = checks.whole(curves, "curves", 10)
    if np.ndim(design.get("learning_rate", 0)):
        design["learning_rate"] = np.resize(design["learning_rate"], count)

    def verdicts(origin: Any, length: int) -> np.ndarray:
        if np.ndim(origin) == 2 or (isinstance(origin, list) and is_named(origin[0])):
            rows = [row for _, row in origin.iterrows()] if hasattr(origin, "columns") else origin
            origin = [rows[k % len(rows)] for k in range(count)]
        study = simulate_responses(task, origin, people=count, trials=length, seed=seed, **design)
        how: dict[str, Any] = {"stop_after": design.get("stop_after"), "progress": progress}
        return judge_responses(study, alpha=alpha, seed=seed, **how).abrupt

    # The groups share their random numbers, so that equal starts give exactly equal shares.
    abrupt = np.array([[verdicts(x, length) for x in (start, control)] for length in lengths])
    rng = np.random.default_rng(seed)
    again = rng.multinomial(count, np.full(count, 1 / count), 200) / count
    shares = np.concatenate([abrupt.mean(axis=-1, keepdims=True), abrupt @ again.T], axis=-1)
    found = np.array([[_power(pair[0], pair[1], n, alpha) for n in sizes] for pair in shares])
    low, high = np.quantile(found[..., 1:], [0.025, 0.975], axis=-1)
    return Power(lengths, sizes, found[..., 0], low, high, shares[:, 0, 0], shares[:, 1, 0])


def _power(shares: Floats, controls: Floats, size: int, alpha: float) -> Floats:
    """Exactly, for the score test of two groups of `size`."""
    from scipy.special import bdtr, bdtrc, ndtri

    # Against c abrupt controls, a group wins with more than the root of a quadratic.
    c, z2 = np.arange(size + 1), ndtri(alpha / 2) ** 2 / (2 * size)
    half = c + z2 * (size - c)
    bar = (half + np.sqrt(half**2 - (1 + z2) * (c * c - z2 * c * (2 * size - c)))) / (1 + z2)
    chances = np.diff(bdtr(c, size, controls[:, None]), prepend=0)
    return (chances * bdtrc(np.floor(bar + 1e-9).clip(0, size), size, shares[:, None])).sum(axis=1)
