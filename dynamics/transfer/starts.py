"""Three sources of transfer, as ways to make starts: bias, earlier learning and noise."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain
from typing import Any

import numpy as np

from ..model import MaxEnt, model_of
from ..solvers import Curves, integrate
from ..tasks import Start, Task
from ..util import Columns, Floats, Tabular, checks, dense, named_columns, squared_norms


def biased_start(
    task: Task, faithfulness: Iterable[str | re.Pattern[str]], *, high: float = 10, low: float = 0
) -> Floats:
    """Markedness over faithfulness: `low` for the constraints named, and `high` for the rest.

    A compiled regular expression stands for every name that it is found in.
    """
    weights = task.weights(np.full(len(task.constraints), high))
    for entry in [faithfulness] if isinstance(faithfulness, str | re.Pattern) else faithfulness:
        if isinstance(entry, str):
            places = [task.constraint_index(entry)]
        elif not (places := [i for i, name in enumerate(task.constraints) if entry.search(name)]):
            raise ValueError(f"no constraint's name matches '{entry.pattern}'")
        weights[places] = low
    return task.weights(weights)


def noisy_starts(
    task: Task,
    sd: float,
    count: int,
    *,
    around: Start = None,
    seed: Any = 0,
    nonnegative: bool = False,
) -> Floats:
    """Rows of Gaussian noise around a start; if `nonnegative`, clipped at 0."""
    centre, sd = task.weights(around), checks.positive(sd, "the noise's sd", or_zero=True)
    checks.affordable(checks.whole(count, "the number of starts") * len(centre), "these starts")
    starts = np.random.default_rng(seed).normal(centre, sd, (count, len(centre)))
    return np.maximum(starts, 0, out=starts) if nonnegative else starts


def transferred_start(
    task: Task, earlier: Task, *, until: float, start: Start = None, learner: MaxEnt | None = None
) -> Floats:
    """The weights after learning `earlier` from `start`, carried over to `task` by name."""
    names = shared_names([earlier, task])
    learned = integrate(earlier, start, times=[until], learner=learner).weights[0]
    preset = {name for name, w in zip(names[0], earlier.weights(start), strict=True) if w}
    _require_overlap(_effective(earlier, names[0]) | preset, _effective(task, names[1]))
    return _columns(learned, *names)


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


def _effective(task: Task, names: Sequence[str]) -> set[str]:
    """Those that tell some candidates or test items apart, unlike the empty conjunction."""
    differs = squared_norms(task.geometry.flow.scores.T) > 0
    for scores in task.test.held_out.values():
        differs |= scores != dense(task.scores[:, [0]])[:, 0]
    return {name for name, matters in zip(names, differs, strict=True) if matters}


def _require_overlap(earlier: set[str], later: set[str]) -> None:
    if earlier.isdisjoint(later):
        one, other = (", ".join(sorted(x, key=lambda n: (len(n), n))[:3]) for x in (earlier, later))
        raise ValueError(
            "the tasks share no constraint that tells candidates apart, so nothing would "
            f"transfer; names such as {one} must match names such as {other}"
        )


def _columns(weights: Floats, have: Sequence[str], want: Sequence[str]) -> Floats:
    """Weights rearranged by name, with 0 for new names."""
    place = {name: i for i, name in enumerate(have)}
    padded = np.concatenate([weights, np.zeros_like(weights[..., :1])], axis=-1)
    return padded[..., [place.get(name, -1) for name in want]]


@dataclass(frozen=True, eq=False, repr=False)
class Phases(Tabular):
    """One curve across several tasks. Each switch is in `times` twice: before, and after."""

    times: Floats
    switches: Floats
    phase: Floats
    log_odds: Floats
    accuracy: Floats
    weights: Floats
    constraints: tuple[str, ...] = field(repr=False)  # of all the tasks

    def columns(self) -> Columns:
        names = ("phase", "log_odds", "accuracy")
        table = {"time": self.times} | {name: getattr(self, name) for name in names}
        return table | dict(named_columns("weight", self.constraints, self.weights))


def train_in_phases(
    phases: Sequence[tuple[Task, float]],
    start: Start = None,
    *,
    tested_on: Task | None = None,
    learner: MaxEnt | None = None,
) -> Phases:
    """Learn each task for its duration, in turn. Constraints are matched by name.

    `start` is for the first task. The curve is each phase's own test, or that of `tested_on`.
    """
    if not phases:
        raise ValueError("phases needs at least one (task, duration)")
    tasks = [task for task, _ in phases]
    *own, tested = shared_names([*tasks, tested_on or tasks[0]])
    names = tuple(dict.fromkeys(chain(*own)))
    effective = [*map(_effective, tasks, own)]
    if tested_on is not None:
        _require_overlap(set(chain(*effective)), _effective(tested_on, tested))
    elif len(tasks) > 1 and sum(map(len, effective)) == len(set(chain(*effective))):
        _require_overlap(*effective[:2])

    def parts() -> Iterator[tuple[Floats, ...]]:
        now, began = _columns(tasks[0].weights(start), own[0], names), 0.0
        for k, (task, duration) in enumerate(phases):
            inherited = _columns(now, names, own[k])
            run = integrate(task, inherited, until=duration, learner=learner)
            weights = now + _columns(run.weights - inherited, own[k], names)
            judge, judged = (task, own[k]) if tested_on is None else (tested_on, tested)
            shown = Curves(run.times, _columns(weights, names, judged), model_of(judge))
            yield (
                began + run.times,
                np.full(len(weights), k),
                shown.log_odds,
                shown.accuracy,
                weights,
            )
            now, began = weights[-1], began + duration

    times, phase, log_odds, accuracy, weights = map(np.concatenate, zip(*parts(), strict=True))
    switches = np.cumsum([float(duration) for _, duration in phases])[:-1]
    return Phases(times, switches, phase, log_odds, accuracy, weights, names)
