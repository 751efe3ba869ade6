"""Learning several tasks in turn."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain

import numpy as np

from ..model import MaxEnt, model_of
from ..solvers import Curves, integrate
from ..tasks import Start, Task
from ..util import Columns, Floats, Tabular, named_columns
from .matching import effective_names, rearranged, require_overlap, shared_names


@dataclass(frozen=True, eq=False, repr=False)
class Phases(Tabular):
    """One curve across several tasks. Each switch is in `times` twice: before, and after.

    Attributes
    ----------
    times, switches
        Since the first task began.
    phase
        Which task is being learned, from 0.
    log_odds, accuracy, production
        The curves. Production is NaN where the test has held-out items.
    weights, constraints
        Of all the tasks together.

    Examples
    --------
    >>> import dynamics as dy
    >>> dy.train_in_phases([(dy.examples.shj(1), 20), (dy.examples.shj(6), 40)]).switches
    array([20.])
    """

    times: Floats
    switches: Floats
    phase: Floats
    log_odds: Floats
    accuracy: Floats
    production: Floats
    weights: Floats
    constraints: tuple[str, ...] = field(repr=False)

    def columns(self) -> Columns:
        names = ("phase", "log_odds", "accuracy", "production")
        table = {"time": self.times} | {name: getattr(self, name) for name in names}
        return table | dict(named_columns("weight", self.constraints, self.weights))


def train_in_phases(
    phases: Sequence[tuple[Task, float]],
    start: Start = None,
    *,
    tested_on: Task | None = None,
    learner: MaxEnt | None = None,
) -> Phases:
    """Learn several tasks in turn. Constraints carry over as in `transferred_start`.

    Parameters
    ----------
    phases
        Each task with its duration.
    start
        For the first task.
    tested_on
        The task whose test gives the curve. By default, each phase's own.
    learner
        Any prior or floor. The default is the poster's learner, which has neither.

    Returns
    -------
    Phases
        One curve across them all.

    Examples
    --------
    >>> import dynamics as dy
    >>> one, six = dy.examples.shj(1), dy.examples.shj(6)
    >>> print(dy.train_in_phases([(one, 20), (six, 40)], tested_on=six).accuracy[0].round(3))
    0.5
    """
    if not phases:
        raise ValueError("phases needs at least one (task, duration)")
    tasks = [task for task, _ in phases]
    *own, tested = shared_names([*tasks, tested_on or tasks[0]])
    names = tuple(dict.fromkeys(chain(*own)))
    effective = [*map(effective_names, tasks, own)]
    if tested_on is not None:
        require_overlap(set(chain(*effective)), effective_names(tested_on, tested))
    elif len(tasks) > 1 and sum(map(len, effective)) == len(set(chain(*effective))):
        require_overlap(*effective[:2])

    def parts() -> Iterator[tuple[Floats, ...]]:
        now, began = rearranged(tasks[0].weights(start), own[0], names), 0.0
        for k, (task, duration) in enumerate(phases):
            inherited = rearranged(now, names, own[k])
            run = integrate(task, inherited, until=duration, learner=learner)
            weights = now + rearranged(run.weights - inherited, own[k], names)
            judge, judged = (task, own[k]) if tested_on is None else (tested_on, tested)
            shown = Curves(run.times, rearranged(weights, names, judged), model_of(judge))
            yield (
                began + run.times,
                np.full(len(weights), k),
                shown.log_odds,
                shown.accuracy,
                shown.production
                if "production" in shown.model.measure_names
                else np.nan * run.times,
                weights,
            )
            now, began = weights[-1], began + duration

    times, phase, *curves, weights = map(np.concatenate, zip(*parts(), strict=True))
    switches = np.cumsum([float(duration) for _, duration in phases])[:-1]
    return Phases(times, switches, phase, curves[0], curves[1], curves[2], weights, names)
