"""The probabilities that some weights give to a tableau."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ..files import TableSource, read_tableau
from ..fitting import survivors
from ..model import Softmax, layout_of
from ..tasks import Task
from ..util import Columns, Floats, Tabular, checks, dense
from .given_weights import GivenWeights, WeightSource


@dataclass(frozen=True, eq=False, repr=False)
class Prediction(Tabular):
    """As a table, it has a candidate on each row.

    Attributes
    ----------
    probabilities
        Of each candidate, given its input. From `Curves`, the leading axes are theirs.
    observed
        The share of each candidate's overt form, or NaN where there are no frequencies.
    log_likelihood, total_log_likelihood
        Per token, and in all. NaN if there are no frequencies.
    determined
        For each candidate, whether all the weights that fit as well would predict the same. If not,
        and some are infinite, its probability is NaN. From a file, which lacks the data, it is
        False wherever infinite weights conflict; `fit --json` still gives the stored fit's limit.
    unweighted, unused
        The tableau's constraints that have no weight, and so count 0; and the weights to spare.

    Examples
    --------
    >>> import dynamics as dy
    >>> dy.predict(dy.examples.four_candidates(), [1, 1, 0, 0]).probabilities.round(2)
    array([0.37, 0.37, 0.13, 0.13])
    """

    probabilities: Floats
    observed: Floats
    log_likelihood: Any
    total_log_likelihood: Any
    determined: np.ndarray
    unweighted: tuple[str, ...]
    unused: tuple[str, ...]
    task: Task = field(repr=False)

    def columns(self) -> Columns:
        task, copies = self.task, self.probabilities.size // len(self.observed)
        table: dict[str, Any] = (
            {"point": np.arange(copies).repeat(len(self.observed))} if copies > 1 else {}
        )
        table |= {"input": [*task.inputs] * copies, "candidate": [*task.candidates] * copies}
        table |= {
            "observed": np.tile(self.observed, copies),
            "predicted": self.probabilities.ravel(),
        }
        return table | {"determined": np.tile(self.determined, copies)}


def predict(
    source: Task | TableSource, weights: WeightSource, temperature: float = 1
) -> Prediction:
    """The probabilities of any tableau's candidates, under given weights.

    Parameters
    ----------
    source
        A task, a file or a data frame. It needs no frequencies.
    weights
        An `Equilibrium`, a file of weights, a mapping from names, numbers in order, or `Curves`.
        They match by name. If each side has a name that the other lacks, that is refused.
    temperature
        Divides the harmonies.

    Returns
    -------
    Prediction
        Infinite weights give the limit, wherever the data determine it.

    Examples
    --------
    >>> import dynamics as dy, pandas as pd
    >>> best = dy.equilibrium(dy.examples.dutch_syllables())
    >>> wug = {"input": "stra", "output": ["stra", "ta"], "*ComplexOnset": [1, 0], "Faith": [0, 2]}
    >>> dy.predict(pd.DataFrame(wug), best).probabilities
    array([1., 0.])
    """
    given, temperature = GivenWeights(weights), checks.positive(temperature, "temperature")
    names = [name for each in given.aliases for name in each]
    task = source if isinstance(source, Task) else read_tableau(source, like=names)
    places, layout = given.places(task.aliases), layout_of(task)
    flow, unsort = layout.flow, layout.unsort

    def own(values: Floats) -> Floats:
        return values[..., places] * (places >= 0)

    shape = *given.finite_part.shape[:-1], len(task.candidates)
    checks.affordable(4 * float(np.prod(shape)), "these predictions")
    harmonies = flow.scores.T @ own(given.finite_part).reshape(-1, len(places)).T / temperature
    survives, leaders = survivors(flow, own(given.escape))
    determined = np.ones(len(survives), bool)
    if given.leaves_choices:
        settled = np.empty(len(survives), bool)
        for part in np.array_split(np.arange(len(survives)), 1 + flow.scores.size // 10**7):
            leads = np.zeros((len(given.escape), len(part)))
            differences = dense(flow.scores[:, leaders[part]] - flow.scores[:, part])
            np.add.at(leads, places[places >= 0], differences[places >= 0])
            settled[part] = given.settles(leads, survives[part])
        doubts = np.bincount(flow.inputs.member_of, ~settled)[flow.inputs.member_of]
        determined = (doubts == 0) | (settled & ~survives)
    log_p = Softmax(np.where(survives[:, None], harmonies, -np.inf), flow.inputs).log
    if given.escape.any() and given.stored_limit is None:
        log_p[~determined] = np.nan

    has_counts = task.source is None or task.source.frequencies is not None
    total = np.full(shape[:-1], np.nan)
    if has_counts:
        firsts = np.arange(len(log_p)) if flow.forms is None else flow.forms.firsts
        with np.errstate(invalid="ignore"):
            by_form, shares = np.logaddexp.reduceat(log_p, firsts), flow.training[firsts, 0]
        total = (task.tokens * shares[shares > 0] @ by_form[shares > 0]).reshape(shape[:-1])
    spare = np.setdiff1d(np.arange(len(given.aliases)), places)
    return Prediction(
        probabilities=np.exp(log_p[unsort].T).reshape(shape),
        observed=task.observed if has_counts else np.full(len(unsort), np.nan),
        log_likelihood=total[()] / task.tokens,
        total_log_likelihood=total[()],
        determined=determined[unsort],
        unweighted=tuple(task.constraints[i] for i in np.flatnonzero(places < 0)),
        unused=tuple(given.aliases[i][0] for i in spare),
        task=task,
    )
