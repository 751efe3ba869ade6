"""Which people's curves are abrupt beyond chance, and when."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, fields
from functools import partial
from math import ceil
from typing import Any

import numpy as np

from dynamics.responses import ResponseFit, Study, require_study
from dynamics.util import (
    Columns,
    Floats,
    Tabular,
    Workers,
    as_column,
    checks,
    numbered,
    places_of,
    run_jobs,
)

from ..sweeps import Share
from .group_shares import GroupShares, group_shares
from .step_test import Curve, best_step, p_value

CURVES_IN_A_JOB = 16
PREDICTED_FROM = 600  # simulated curves, at least


@dataclass(frozen=True, eq=False, repr=False)
class Verdicts(Tabular):
    """A verdict on each curve of a study, in arrays.

    Attributes
    ----------
    participant, phase
        Whose curve it is.
    abrupt, p_value
        Whether a delayed rise beats every concave, rising curve by more than chance allows.
    change, earliest, latest
        If it is abrupt, the first trial after the rise, with a 95% interval. Otherwise NaN.
    before, after
        Likewise, the proportion correct on either side.
    alpha, stop_after
        As they were used.

    Examples
    --------
    >>> import dynamics as dy, phase as ph
    >>> study = dy.simulate_responses(dy.examples.shj(4), people=10)
    >>> ph.judge_responses(study).share().total
    10
    """

    participant: np.ndarray
    phase: np.ndarray
    abrupt: np.ndarray
    p_value: Floats
    change: Floats
    earliest: Floats
    latest: Floats
    before: Floats
    after: Floats
    alpha: float
    stop_after: int | None
    study: Study = field(repr=False)

    def __len__(self) -> int:
        return len(self.abrupt)

    def share(self) -> Share:
        """Of all curves, taken as independent. `compare` allows for people having several."""
        return Share(int(self.abrupt.sum()), len(np.unique(self.study.curve)))

    def compare(
        self,
        by: str | Sequence[Any] = "phase",
        *,
        fit: ResponseFit | None = None,
        seed: int = 0,
        progress: Callable[[int], object] | None = None,
    ) -> GroupShares:
        """The share of abrupt curves in each group, and how each differs from the first.

        Parameters
        ----------
        by
            A column of the study, or a label for each curve.
        fit
            If given, its learner answers the same trials, and is judged in the same way.
        seed, progress
            For that, as in `judge_responses`.

        Returns
        -------
        GroupShares
            With intervals that allow for a person having several curves.

        Examples
        --------
        >>> import dynamics as dy, phase as ph
        >>> study = dy.simulate_responses([dy.examples.shj(1), dy.examples.shj(4)], people=5)
        >>> ph.judge_responses(study).compare("phase").group
        [1, 2]
        """
        groups, expected = self.study.groups(by), np.full(len(self), np.nan)
        if fit is not None:
            if not fit.is_to(self.study):
                raise ValueError("the fit must be to the study that was judged")
            seeds = np.random.SeedSequence(seed).generate_state(copies_for(self.study)).tolist()
            # Those answers are not cut short by a criterion, as the trials are given.
            copies = (
                _p_values(fit.simulated(s), self.alpha, None, s, None, progress) for s in seeds
            )
            expected = np.mean([p <= self.alpha for p in copies], axis=0)
        return group_shares(groups, self.study.person, self.abrupt, expected)

    def columns(self) -> Columns:
        names = (f.name for f in fields(self) if isinstance(getattr(self, f.name), np.ndarray))
        return {name: as_column(getattr(self, name)) for name in names}


def copies_for(study: Study) -> int:
    """How many simulated studies give a predicted share."""
    return ceil(PREDICTED_FROM / len(study.ends))


def judge_responses(
    study: Study,
    *,
    alpha: float = 0.05,
    stop_after: int | None = None,
    seed: int = 0,
    executor: Workers = None,
    progress: Callable[[int], object] | None = None,
) -> Verdicts:
    """Whether each person's curve in each phase is abrupt beyond chance, and when.

    The null is any concave, rising curve of proportion correct. No learner is assumed.

    Parameters
    ----------
    study
        From `read_responses` or `simulate_responses`.
    alpha
        How often a gradual curve may pass.
    stop_after
        If a phase ended after so many right answers in a row. By default that is read from the
        curves that end early, if nearly all of them end on a long run.
    seed
        Of the bootstrap. The result does not depend on the cores or the executor.
    executor
        Where to run. The default is this machine's cores.
    progress
        Called with the number of curves just finished.

    Returns
    -------
    Verdicts
        With an entry for each curve.

    Examples
    --------
    >>> import dynamics as dy, pandas as pd, phase as ph
    >>> trials = {"participant": 1, "trial": range(1, 161), "correct": [1, 0] * 40 + [1] * 80}
    >>> study = dy.read_responses(pd.DataFrame(trials), task=dy.examples.shj(1))
    >>> found = ph.judge_responses(study)
    >>> print(found.abrupt, found.change)
    [ True] [81.]
    """
    require_study(study)
    if not 1e-4 <= checks.positive(alpha, "alpha") <= 0.5:
        raise ValueError(f"alpha must be from 0.0001 to 0.5; found {alpha}")
    run = _criterion(study) if stop_after is None else checks.whole(stop_after, "stop_after")
    p = _p_values(study, alpha, run, checks.whole(seed, "seed", 0), executor, progress)
    steps = np.full((5, len(p)), np.nan)
    for k in np.flatnonzero(p <= alpha):
        span = study.spans[k]
        places, levels = best_step(study.updates[span], study.correct[span])
        steps[:, k] = *study.trial[span][places], *levels
    change, earliest, latest, before, after = steps
    return Verdicts(
        study.participant, study.phase, p <= alpha, p, change, earliest, latest, before, after,
        alpha, run, study,
    )  # fmt: skip


def _criterion(study: Study) -> int | None:
    """The run of right answers on which the short curves end, if they evidently do."""
    runs = []
    for curves in places_of(numbered(study.phase.tolist())).values():
        short = np.array(curves)[study.ends[curves] < study.ends[curves].max()]
        runs += [np.argmin(np.append(study.correct[study.spans[k]][::-1], 0)) for k in short]
    usual = np.quantile(runs, 0.1) if len(runs) >= 3 else 0  # a few people may just have left
    return int(min(run for run in runs if run >= 0.8 * usual)) if usual >= 5 else None


def _p_values(
    study: Study,
    alpha: float,
    stop_after: int | None,
    seed: int,
    executor: Workers,
    progress: Callable[[int], object] | None,
) -> Floats:
    longest = max(span.stop - span.start for span in study.spans)

    def curve(span: slice) -> Curve:
        times, correct = study.updates[span], study.correct[span]
        planned, chance = times, study.guess[span.start] if len(times) else 0.5
        if stop_after and len(times) > 1 and correct[-stop_after:].all():
            more = np.arange(1, 1 + min(len(times), longest - len(times)))
            planned = np.append(times, times[-1] + more * np.ptp(times) / (len(times) - 1))
        return Curve(times, correct, planned, stop_after, float(chance))

    numbers = np.array_split(np.arange(len(study.spans)), ceil(len(study.spans) / CURVES_IN_A_JOB))
    jobs = ({k: curve(study.spans[k]) for k in part.tolist()} for part in numbers)
    found = []
    for part in run_jobs(partial(_judge, alpha, seed), jobs, executor):
        found += part
        if progress is not None:
            progress(len(part))
    return np.array(found)


def _judge(alpha: float, seed: int, curves: dict[int, Curve]) -> list[float]:
    return [p_value(curve, alpha, np.random.default_rng([seed, k])) for k, curve in curves.items()]
