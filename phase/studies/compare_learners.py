"""Every kind of learner on the same task and starts."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from dynamics.discrete import Simulation, simulate
from dynamics.model import Learner, MaxEnt, NoisyHG, StochasticOT
from dynamics.tasks import Start, Task
from dynamics.util import Columns, Tabular

from .judge_runs import Evidence, judge_runs

NAMED_LEARNERS: dict[str, Learner] = {
    "batch": MaxEnt(),
    "maxent": MaxEnt(),
    "hg-gla": NoisyHG(noise=0),
    "noisy-hg": NoisyHG(),
    "stochastic-ot": StochasticOT(),
}


@dataclass(frozen=True, eq=False, repr=False)
class Comparison(Tabular):
    """Verdicts on several learners. ``comparison[learner, start]`` is the `Evidence`.

    Attributes
    ----------
    evidence, runs
        By the names of the learner and the start.

    Examples
    --------
    >>> import dynamics as dy, phase as ph
    >>> task = dy.examples.four_candidates()
    >>> ph.compare_learners(task, {"zero": None}, updates=100, runs=20)
    Comparison(abrupt=[])
    """

    evidence: dict[tuple[str, str], Evidence]
    runs: dict[tuple[str, str], Simulation]

    def __getitem__(self, pair: tuple[str, str]) -> Evidence:
        return self.evidence[pair]

    def columns(self) -> Columns:
        learners, starts = zip(*self.evidence, strict=True)
        names = ("abrupt", "recovery", "p_value", "time", "rate", "initial_rate", "standard_error")
        found = {n: np.array([getattr(e, n) for e in self.evidence.values()]) for n in names}
        return {"learner": list(learners), "start": list(starts), **found}

    def __repr__(self) -> str:
        return f"Comparison(abrupt={[pair for pair, e in self.evidence.items() if e.abrupt]})"


def compare_learners(
    task: Task, starts: Mapping[str, Start], *, measure: str = "accuracy", **options: Any
) -> Comparison:
    """Every kind of discrete learner, from each of several starts.

    Parameters
    ----------
    task
        What is to be learned.
    starts
        By name.
    measure
        ``"log_odds"``, ``"accuracy"`` or ``"production"``.
    **options
        As for `simulate`.

    Returns
    -------
    Comparison
        For ``"batch"``, ``"maxent"``, ``"hg-gla"``, ``"noisy-hg"`` and ``"stochastic-ot"``.

    Examples
    --------
    >>> import dynamics as dy, phase as ph
    >>> task = dy.examples.four_candidates()
    >>> starts = {"biased": [6, -6, 0, 0]}
    >>> ph.compare_learners(task, starts, updates=300)["batch", "biased"].abrupt
    True
    """
    exact: dict[str, Any] = options | {"batch": None}
    runs = {
        (name, label): simulate(
            task, start, learner=learner, **(exact if name == "batch" else options)
        )
        for name, learner in NAMED_LEARNERS.items()
        for label, start in starts.items()
    }
    return Comparison(
        {key: judge_runs(found, measure=measure) for key, found in runs.items()}, runs
    )
