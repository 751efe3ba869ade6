"""Which constraints of one task are which of another."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from ..model import GaussianPrior, MaxEnt, layout_of, per_constraint
from ..tasks import Task, is_named
from ..util import Floats, checks, dense, squared_norms


def shared_names(tasks: Sequence[Task]) -> list[list[str]]:
    """Each task's constraints, with a conjunction under one name whatever its features' order."""
    first: dict[frozenset[tuple[str, str]], str] = {}
    return [
        [
            first.setdefault(frozenset(c), n)
            for c, n in zip(t.conjunctions, t.constraints, strict=False)
        ]
        or [*t.constraints]
        for t in tasks
    ]


def effective_names(task: Task, names: Sequence[str]) -> set[str]:
    """Those that tell some candidates or test items apart, unlike the empty conjunction."""
    differs = squared_norms(layout_of(task).flow.scores.T) > 0
    for scores in task.test.held_out.values():
        differs |= scores != dense(task.scores[:, [0]])[:, 0]
    return {name for name, matters in zip(names, differs, strict=True) if matters}


def require_overlap(earlier: set[str], later: set[str]) -> None:
    if earlier.isdisjoint(later):
        one, other = (", ".join(sorted(x, key=lambda n: (len(n), n))[:3]) for x in (earlier, later))
        raise ValueError(
            "the tasks share no constraint that tells candidates apart, so nothing would "
            f"transfer; names such as {one} must match names such as {other}"
        )


def learner_for(task: Task, learner: MaxEnt | None, tasks: Sequence[Task]) -> MaxEnt | None:
    """With what it says of constraints cut down to those of `task`."""
    if not isinstance(learner, MaxEnt):
        return learner
    largest = max(tasks, key=lambda each: len(each.constraints))
    known = {name: each[0] for t in tasks for each in t.aliases for name in each}

    def cut(values: Any) -> Any:
        if not is_named(values):
            if not np.ndim(values):
                return values
            values = zip(
                largest.constraints, per_constraint(largest, values, "the learner", 0), strict=True
            )
        longs = {
            known[checks.one_of(name, known, "constraint")]: x for name, x in dict(values).items()
        }
        return {name: longs[name] for name in task.constraints if name in longs}

    prior = learner.prior and GaussianPrior(cut(learner.prior.mean), cut(learner.prior.sd))
    return replace(learner, prior=prior, plasticity=cut(learner.plasticity))


def rearranged(weights: Floats, have: Sequence[str], want: Sequence[str]) -> Floats:
    """Weights rearranged by name, with 0 for new names."""
    place = {name: i for i, name in enumerate(have)}
    padded = np.concatenate([weights, np.zeros_like(weights[..., :1])], axis=-1)
    return padded[..., [place.get(name, -1) for name in want]]
