"""Three sources of transfer, as ways to make starts: bias, earlier learning and noise."""

from __future__ import annotations

import re
from collections.abc import Iterable

import numpy as np

from ..model import MaxEnt
from ..solvers import integrate
from ..tasks import Seed, Start, Task
from ..util import Floats, checks
from .matching import effective_names, rearranged, require_overlap, shared_names


def biased_start(
    task: Task, faithfulness: Iterable[str | re.Pattern[str]], *, high: float = 10, low: float = 0
) -> Floats:
    """Markedness over faithfulness, the field's usual start.

    Parameters
    ----------
    task
        What is to be learned.
    faithfulness
        Names of constraints. A compiled regular expression stands for every name that it is found
        in.
    high, low
        The weight of the other constraints, and of those.

    Returns
    -------
    ndarray
        A weight for each constraint.

    Examples
    --------
    >>> import dynamics as dy
    >>> task = dy.examples.dutch_syllables()
    >>> dy.biased_start(task, ["Faith"])
    array([10., 10., 10., 10.,  0.])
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
    seed: Seed = 0,
    nonnegative: bool = False,
) -> Floats:
    """Starts with Gaussian noise.

    Parameters
    ----------
    task
        What is to be learned.
    sd
        Of the noise on each weight.
    count
        How many starts.
    around
        Their mean. The default is zero.
    seed
        Of the random numbers.
    nonnegative
        Whether to clip them at 0.

    Returns
    -------
    ndarray
        A start in each row.

    Examples
    --------
    >>> import dynamics as dy
    >>> task = dy.examples.four_candidates()
    >>> dy.noisy_starts(task, 1, 100).shape
    (100, 4)
    """
    centre, sd = task.weights(around), checks.positive(sd, "the noise's sd", or_zero=True)
    checks.affordable(checks.whole(count, "the number of starts") * len(centre), "these starts")
    starts = np.random.default_rng(seed).normal(centre, sd, (count, len(centre)))
    return np.maximum(starts, 0, out=starts) if nonnegative else starts


def transferred_start(
    task: Task, earlier: Task, *, until: float, start: Start = None, learner: MaxEnt | None = None
) -> Floats:
    """The weights after learning another task, as a start for this one.

    Parameters
    ----------
    task
        What is to be learned.
    earlier, until
        The task that is learned first, and for how long.
    start
        For the earlier task.
    learner
        Any prior or floor. The default is the poster's learner, which has neither.

    Returns
    -------
    ndarray
        Constraints carry over by name, and conjunctions in any order of features. The rest are 0.

    Examples
    --------
    >>> import dynamics as dy, phase as ph
    >>> first, second = dy.examples.shj(1), dy.examples.shj(5)
    >>> ph.find_peak(second, dy.transferred_start(second, first, until=20)).recovery
    True
    """
    names = shared_names([earlier, task])
    learned = integrate(earlier, start, times=[until], learner=learner).weights[0]
    preset = {name for name, w in zip(names[0], earlier.weights(start), strict=True) if w}
    require_overlap(effective_names(earlier, names[0]) | preset, effective_names(task, names[1]))
    return rearranged(learned, *names)
