"""Fitting the learner to a study's responses."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from ..tasks import Seed, Start
from ..util import Columns, Floats, Tabular, checks
from .joint_weights import JointWeights
from .likelihood import ALONG, CARRY_OVER, LAPSE, RATE, Likelihood
from .maximise import Estimate, Search
from .study import Study, require_study
from .uncertainty import EXCLUDED, NO_LOSS, Uncertainty

OWN_NAMES = "learning_rate", "lapse", "carry_over"


@dataclass(frozen=True, eq=False, repr=False)
class ResponseFit(Tabular):
    """The learner that makes a study's responses likeliest. As a table, a parameter on each row.

    Attributes
    ----------
    learning_rate
        A number, or an array with one for each of ``study.people``.
    lapse, carry_over
        The share of answers that are guesses, and of one phase's learning that the next inherits.
    along
        How far the start lies along each named direction.
    total_log_likelihood, aic, bic
        BIC counts responses.
    standard_errors, intervals
        By the name of each free parameter; the intervals are at 95%. They allow for clustering in
        people if `clustered`, which takes five people.
    unidentified
        The reason, for each parameter that the responses do not determine. Its error is NaN.
    transfer_chi_square, transfer_degrees, transfer_p_value
        The test of the carry-over and the directions together, against none. NaN if none is free.
    predicted
        The chance that each response is right.

    Examples
    --------
    >>> import dynamics as dy
    >>> study = dy.simulate_responses(dy.examples.shj(4), learning_rate=0.05, lapse=0.1)
    >>> low, high = dy.fit_responses(study).intervals["lapse"]
    >>> low < 0.1 < high
    True
    """

    learning_rate: Any
    lapse: float
    carry_over: float
    along: dict[str, float]
    total_log_likelihood: float
    aic: float
    bic: float
    standard_errors: dict[str, Any] = field(repr=False)
    intervals: dict[str, tuple[Any, Any]] = field(repr=False)
    unidentified: dict[str, str] = field(repr=False)
    clustered: bool = field(repr=False)
    transfer_chi_square: float = field(repr=False)
    transfer_degrees: int = field(repr=False)
    transfer_p_value: float
    predicted: Floats = field(repr=False)
    study: Study = field(repr=False)

    def simulated(self, seed: Seed = 0) -> Study:
        """The fitted learner's own answers to the very same trials."""
        correct = np.random.default_rng(seed).random(len(self.predicted)) < self.predicted
        return replace(self.study, table=self.study.table | {"correct": correct.astype(int)})

    def is_to(self, study: Study) -> bool:
        """Whether `study` has the curves and trials that were fitted."""
        return np.array_equal(self.study.curve, study.curve)

    def columns(self) -> Columns:
        names, rows = [], []
        for name, error in self.standard_errors.items():
            value = self.along[name] if name in self.along else getattr(self, name)
            names += [f"{name}:{who}" for who in self.study.people] if np.ndim(value) else [name]
            rows.append(np.column_stack([value, error, *self.intervals[name]]))
        titles = "estimate", "standard_error", "low", "high"
        return {"parameter": names, **dict(zip(titles, np.vstack(rows).T, strict=True))}


def fit_responses(
    study: Study,
    *,
    lapse: bool | float = True,
    carry_over: bool | float = True,
    individual: bool = False,
    start: Start = None,
    along: Any = None,
) -> ResponseFit:
    """Fit the learner to right and wrong answers, by maximum likelihood.

    Do not pass a fitted start to `find_peak`: it is never exactly zero, so that verdict is noise.
    `judge_responses` judges the answers themselves.

    Parameters
    ----------
    study
        From `read_responses` or `simulate_responses`.
    lapse, carry_over
        True to fit it, False for 0, or a number to hold it at. With one phase nothing carries over.
    individual
        Whether each person has a learning rate of their own.
    start
        The weights before the first phase. The default is zeros.
    along
        Directions in which to fit the start: one, a list, or a mapping from names to them. Each is
        given like a start, or is the name of a constraint.

    Returns
    -------
    ResponseFit
        With standard errors, and a test of transfer against none.

    Examples
    --------
    >>> import dynamics as dy
    >>> tasks = [dy.examples.shj(1), dy.examples.shj(4)]
    >>> study = dy.simulate_responses(tasks, learning_rate=0.05, carry_over=0.5, people=100)
    >>> fit = dy.fit_responses(study, lapse=False)
    >>> print(f"{fit.learning_rate:.2f} {fit.carry_over:.1f}", fit.transfer_p_value < 0.001)
    0.05 0.5 True
    """
    require_study(study)
    weights = JointWeights(study.tasks)
    directions = weights.directions(along)
    if clash := {*directions} & {*OWN_NAMES}:
        raise ValueError(f"a direction cannot be called '{clash.pop()}'")
    rows = np.reshape([*directions.values()], (-1, len(weights.names)))
    likelihood = Likelihood(study, weights, weights.weights(start), rows)
    fits_lapse, fits_carry_over = (
        isinstance(x, bool | np.bool_) and x for x in (lapse, carry_over)
    )
    free = np.array(
        [True, fits_lapse, fits_carry_over and study.position.any(), *[True] * len(rows)]
    )
    first = np.zeros((len(study.people), len(free)))
    first[:, LAPSE] = 0.1 if fits_lapse else checks.positive(lapse, "lapse", or_zero=True, limit=1)
    first[:, CARRY_OVER] = 0 if fits_carry_over else checks.numbers(carry_over, "carry_over", 10)

    is_transfer = free & (np.arange(len(free)) >= CARRY_OVER)
    search = Search(likelihood, free & ~is_transfer, individual=False)
    usual = -np.log(likelihood.steepness * (1 + study.updates.mean()))
    null = top = search.best(search.with_best_rates(first, usual + np.log([3, 30, 300])))
    if individual:
        null = top = Search(likelihood, search.free, individual).best(null.parameters)
    search = Search(likelihood, free, individual)
    if is_transfer.any():
        parameters = null.parameters
        for column in range(ALONG, len(free)):
            parameters = search.off_zero(parameters, column)
        if (top := search.best(parameters)).total < null.total:
            top = search.best(null.parameters)
    spread = Uncertainty(search, top)
    step = spread.newton_step()
    polished = np.where(step, (top.parameters + step).clip(*search.limits), top.parameters)
    top = max(top, search.visit(polished), key=lambda each: each.total)
    test = (np.nan, 0, np.nan)
    if is_transfer.any():
        test = spread.ratio_test(top.total - null.total, is_transfer)
    return _result(top, spread, [*OWN_NAMES, *directions], test)


def _result(
    top: Estimate, spread: Uncertainty, names: list[str], test: tuple[float, int, float]
) -> ResponseFit:
    from scipy.special import stdtrit

    search, study = spread.search, spread.search.likelihood.study
    values, quantile = top.parameters[0].copy(), stdtrit(spread.degrees, 0.975)
    values[LAPSE] *= not spread.at_limit[0, LAPSE]
    rate, rate_error, ends, unidentified = _rates(top, spread, quantile)
    errors, intervals = {"learning_rate": rate_error}, {"learning_rate": ends}
    for k in (1 + np.flatnonzero(search.free[1:])).tolist():
        name, error = names[k], float(spread.errors[k])
        low, high = values[k] - quantile * error, values[k] + quantile * error
        if k == LAPSE:
            low, high = np.clip([low, high], 0, 1)
        if not spread.is_known[k]:
            unidentified[name] = (
                "the fit improves up to the end of the range that is searched"
                if spread.at_limit[:, k].any()
                else "other values fit as well"
            )
        elif (
            k >= ALONG
            and abs(search.heights(top.parameters, k, -values[k]).sum() - top.total) < 1e-4
        ):
            # By symmetry the likelihood is flat at 0, so only the ratio test can exclude that.
            size, unidentified[f"the sign of {name}"] = abs(values[k]), "both fit as well"
            low, high = max(size - quantile * error, 0) * (test[2] <= 0.05), size + quantile * error
            values[k] = size
        errors[name], intervals[name] = error, (float(low), float(high))
    count = np.size(rate) + int(search.free[1:].sum())
    return ResponseFit(
        learning_rate=rate,
        lapse=float(values[LAPSE]),
        carry_over=float(values[CARRY_OVER]),
        along=dict(zip(names[ALONG:], values[ALONG:].tolist(), strict=True)),
        total_log_likelihood=top.total,
        aic=2 * count - 2 * top.total,
        bic=float(count * np.log(len(study)) - 2 * top.total),
        standard_errors=errors,
        intervals=intervals,
        unidentified=unidentified,
        clustered=spread.is_clustered,
        transfer_chi_square=float(test[0]),
        transfer_degrees=test[1],
        transfer_p_value=test[2],
        predicted=top.outcomes.right,
        study=study,
    )


def _rates(
    top: Estimate, spread: Uncertainty, quantile: float
) -> tuple[Any, Any, Any, dict[str, str]]:
    """The rates, their errors, their intervals, and why any is not identified."""
    individual, people = spread.search.individual, spread.search.likelihood.study.people
    errors, (slow, fast) = spread.rate_errors, spread.losses
    rates = np.exp(top.parameters[: len(errors), RATE])
    as_well = spread.losses <= NO_LOSS
    cases = [as_well.all(axis=0), as_well[0], as_well[1], np.isnan(errors)]
    rates = np.select(cases[:3], [np.nan, 0, np.inf], rates)
    reasons = np.select(cases, _REASONS, "")
    factor = np.exp(np.minimum(quantile * errors, 50))
    ends = (
        np.where(slow < EXCLUDED, 0, rates / factor),
        np.where(fast < EXCLUDED, np.inf, rates * factor),
    )
    names = [f"learning_rate:{who}" for who in people] if individual else ["learning_rate"]
    unidentified = {name: why for name, why in zip(names, reasons.tolist(), strict=True) if why}
    rate, error, *interval = (
        x if individual else float(x[0]) for x in (rates, rates * errors, *ends)
    )
    return rate, error, tuple(interval), unidentified


_REASONS = [
    "no response depends on it",
    "the responses show no learning, so 0 fits best",
    "there are too few errors to time the learning, so faster always fits as well",
    "other values fit as well",
]
