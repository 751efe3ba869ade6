"""Three sources of transfer, as ways to make starts: bias, earlier learning and noise."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import Any

import numpy as np

from ..model import MaxEnt
from ..solvers import integrate
from ..tasks import Start, Task
from ..util import Floats, checks
from .matching import effective_names, rearranged, require_overlap, shared_names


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
    require_overlap(effective_names(earlier, names[0]) | preset, effective_names(task, names[1]))
    return rearranged(learned, *names)
