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
    """``comparison[learner, start]`` is the `Evidence`, and `runs` has the simulations."""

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
    """Every kind of learner from each named start. The other options are `simulate`'s."""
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
