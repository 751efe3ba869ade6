"""Comparing grammars on the same data: by information criteria and, if nested, likelihood ratio."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any

import numpy as np

from ..fitting import Equilibrium, equilibrium
from ..model import MaxEnt, runs_of
from ..tasks import Task
from ..transfer import learner_for
from ..util import Columns, Floats, Ints, PlainTable, Tabular, dense, squared_norms

CRITERIA = "aic", "aicc", "bic"


@dataclass(frozen=True, eq=False, repr=False)
class ModelComparison(Tabular):
    """A row for each model, in the order given.

    `chi_square`, `degrees` and `p_value` have an entry for each step up, from the model with the
    fewest constraints. They raise a `ValueError` unless each model is nested in the next.

    Attributes
    ----------
    names, constraints, total_log_likelihood
        Each model's name, its number of constraints, and its fit without any prior's penalty.
    aic, aicc, bic
        As in `Equilibrium`.
    aic_weights, aicc_weights, bic_weights
        Each model's share of exp(−criterion / 2).
    not_nested
        Why there is no ratio test, or None.
    fits
        Each model's `Equilibrium`.

    Examples
    --------
    >>> import dynamics as dy
    >>> task = dy.examples.dutch_syllables()
    >>> dy.compare_models([task.without("Faith"), task]).degrees
    array([1])
    """

    names: list[str]
    constraints: Ints
    total_log_likelihood: Floats
    aic: Floats
    aicc: Floats
    bic: Floats
    aic_weights: Floats
    aicc_weights: Floats
    bic_weights: Floats
    not_nested: str | None
    fits: list[Equilibrium] = field(repr=False)

    @property
    def steps(self) -> Ints:
        """The models' places, from the smallest up."""
        if self.not_nested:
            raise ValueError(f"there is no ratio test, as {self.not_nested}")
        return np.argsort(self.constraints, kind="stable")

    @property
    def chi_square(self) -> Floats:
        return 2 * np.diff(self.total_log_likelihood[self.steps]).clip(0)

    @property
    def degrees(self) -> Ints:
        return np.diff(self.constraints[self.steps])

    @property
    def p_value(self) -> Floats:
        return _upper_tail(self.chi_square, self.degrees)

    def columns(self) -> Columns:
        names = (
            "constraints",
            "total_log_likelihood",
            *(c + x for c in CRITERIA for x in ("", "_weights")),
        )
        table = {"model": self.names} | {name: getattr(self, name) for name in names}
        for name in () if self.not_nested else ("chi_square", "degrees", "p_value"):
            table[name] = np.append(np.nan, getattr(self, name))[np.argsort(self.steps)]
        return table


def _upper_tail(chi_square: Floats, degrees: Any) -> Floats:
    from scipy.special import chdtrc

    return chdtrc(degrees, chi_square)


def compare_models(
    models: Sequence[Task | Equilibrium] | Mapping[str, Task | Equilibrium],
    *,
    learner: MaxEnt | None = None,
) -> ModelComparison:
    """Compare sets of constraints on the same data.

    Parameters
    ----------
    models
        Tasks to fit, or fits; as a list, or by name. Different data are refused.
    learner
        Any prior or floor, for the tasks. A prior's names need only be in some of them.

    Returns
    -------
    ModelComparison
        With ratio tests, if the models are nested. At a floor those are conservative.

    Examples
    --------
    >>> import dynamics as dy
    >>> task = dy.examples.dutch_syllables()
    >>> found = dy.compare_models({"markedness": task.without("Faith"), "all": task})
    >>> found.aic_weights.round(3), bool(found.p_value[0] < 0.001)
    (array([0., 1.]), True)
    """
    named = (
        dict(models)
        if isinstance(models, Mapping)
        else {f"model {k}": x for k, x in enumerate(models, 1)}
    )
    if len(named) < 2 or not all(isinstance(x, Task | Equilibrium) for x in named.values()):
        raise ValueError("a comparison needs two or more tasks or fits")
    names, given = [*map(str, named)], [*named.values()]
    tasks = [x if isinstance(x, Task) else x.model.task for x in given]
    orders = [*map(_sorted_data, tasks)]
    for name, (_, rows, counts) in zip(names, orders, strict=True):
        if rows != orders[0][1] or not np.allclose(counts, orders[0][2], rtol=1e-9, atol=0):
            what = "frequencies" if rows == orders[0][1] else "inputs or candidates"
            raise ValueError(
                f"'{names[0]}' and '{name}' are not on the same data: their {what} differ"
            )
    fits = [
        x if isinstance(x, Equilibrium) else equilibrium(x, learner=learner_for(x, learner, tasks))
        for x in given
    ]
    sizes, refusals = np.array([len(task.constraints) for task in tasks]), []
    for a, b in pairwise(np.argsort(sizes, kind="stable")):
        if why := _why_not_nested(fits[a], fits[b], orders[a][0], orders[b][0]):
            refusals.append(f"'{names[a]}' is not nested in '{names[b]}': {why}")
    found = {name: np.array([getattr(fit, name) for fit in fits]) for name in CRITERIA}
    odds = {name: np.exp((x.min() - x) / 2) for name, x in found.items()}
    found |= {f"{name}_weights": x / x.sum() for name, x in odds.items()}
    totals = np.array([fit.total_log_likelihood for fit in fits])
    return ModelComparison(
        names, sizes, totals, **found, not_nested=next(iter(refusals), None), fits=fits
    )


def _sorted_data(task: Task) -> tuple[Ints, list[Any], Floats]:
    rows = [*zip(map(str, task.inputs), task.candidates, strict=True)]
    order = sorted(range(len(rows)), key=lambda j: (rows[j], task.frequencies[j]))
    return np.array(order), [rows[j] for j in order], task.frequencies[order]


def _why_not_nested(small: Equilibrium, large: Equilibrium, own: Ints, other: Ints) -> str | None:
    """Nested means that the larger can mimic each constraint of the smaller, whatever its name."""
    from scipy.optimize import nnls

    a, b = small.model.task, large.model.task
    if len(a.constraints) == len(b.constraints):
        return "they have equally many constraints"
    has_floor = large.model.learner.nonnegative
    if has_floor != small.model.learner.nonnegative:
        return "only one has a floor"
    inputs = runs_of(a.input_index[own])
    firsts = inputs.firsts[inputs.member_of]
    mine, theirs = (t.scores[:, x] - t.scores[:, x[firsts]] for t, x in ((a, own), (b, other)))
    places = {name: i for i, name in enumerate(b.constraints)}
    twins = [places.get(name, 0) for name in a.constraints]
    for i in np.flatnonzero(squared_norms((mine - theirs[twins]).T)):
        row, system = dense(mine[[i]])[0], dense(theirs).T
        mix = nnls(system, row)[0] if has_floor else np.linalg.lstsq(system, row)[0]
        if np.abs(system @ mix - row).max() > 1e-8 * np.abs(row).max():
            return f"the larger has nothing that does the work of '{a.constraints[i]}'"
    return None


def drop_each(
    task: Task, *, learner: MaxEnt | None = None, progress: Callable[[int], object] | None = None
) -> PlainTable:
    """What each constraint adds: the fit without it, against the fit with all.

    Parameters
    ----------
    task
        With two constraints or more.
    learner
        Any prior or floor.
    progress
        Called with 1 after each constraint.

    Returns
    -------
    PlainTable
        With `to_pandas()` and `save(path)`. Each row has the `constraint` and its `weight`; the
        `total_log_likelihood` without it; the ratio test's `chi_square` and `p_value`; and the
        `aic_change` and `bic_change` from dropping it.

    Examples
    --------
    >>> import dynamics as dy
    >>> table = dy.drop_each(dy.examples.dutch_syllables()).to_pandas()
    >>> table.constraint[table.p_value < 0.05].tolist()
    ['Faith']
    """
    full, rows = equilibrium(task, learner=learner), []
    for name in task.constraints:
        smaller = task.without(name)
        fit = equilibrium(smaller, learner=learner_for(smaller, learner, [task]))
        rows.append([fit.total_log_likelihood, fit.aic - full.aic, fit.bic - full.bic])
        if progress is not None:
            progress(1)
    totals, aic, bic = np.transpose(rows)
    chi_square = 2 * (full.total_log_likelihood - totals).clip(0)
    test = {"chi_square": chi_square, "p_value": _upper_tail(chi_square, 1)}
    return PlainTable(
        {
            **full.columns(),
            "total_log_likelihood": totals,
            **test,
            "aic_change": aic,
            "bic_change": bic,
        }
    )
