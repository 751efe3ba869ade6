"""Choosing the prior's spread by how well it predicts data that were held out."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike

from ..fitting import maximise, natural_units, rescaled
from ..model import Flow, MaxEnt, Prior, model_of
from ..tasks import Seed, Task
from ..util import Columns, Floats, Ints, Tabular, checks

SDS = (0.1, 0.3, 1.0, 3.0, 10.0, 30.0, 100.0)
MAX_FOLDS = 100_000


@dataclass(frozen=True, eq=False, repr=False)
class CrossValidation(Tabular):
    """A row for each spread that was tried.

    Attributes
    ----------
    sds
        In the order given.
    held_out
        The log-likelihood of all the tokens, each under the fit that did not see it.
    errors
        The standard error, over the folds, of each one's distance from the best.
    best
        The sd with the greatest `held_out`.
    by_fold
        Folds by sds.

    Examples
    --------
    >>> import dynamics as dy
    >>> task = dy.examples.four_candidates().with_frequencies([40, 30, 8, 2])
    >>> dy.cross_validate(task, [0.01, 1]).by_fold.shape
    (5, 2)
    """

    sds: Floats
    held_out: Floats
    errors: Floats
    best: float
    by_fold: Floats = field(repr=False)

    def columns(self) -> Columns:
        return {"sd": self.sds, "held_out": self.held_out, "standard_error": self.errors}


def cross_validate(
    task: Task,
    sds: ArrayLike = SDS,
    folds: int = 5,
    seed: Seed = 0,
    *,
    by: str = "tokens",
    learner: MaxEnt | None = None,
    progress: Callable[[int], object] | None = None,
) -> CrossValidation:
    """Which spread of a Gaussian prior predicts unseen data best.

    Parameters
    ----------
    task
        Its frequencies must be whole numbers, to be held out by tokens.
    sds
        The spreads to try. Each is given to every weight.
    folds
        How many parts the data are dealt into.
    seed
        Of the dealing.
    by
        ``"tokens"``, or ``"inputs"`` to hold out whole inputs.
    learner
        Any floor, and a prior whose mean is to be used. The default mean is 0.
    progress
        Called with 1 after each fit.

    Returns
    -------
    CrossValidation
        With the `best` sd.

    Examples
    --------
    >>> import dynamics as dy
    >>> task = dy.examples.four_candidates().with_frequencies([40, 30, 8, 2])
    >>> dy.cross_validate(task, sds=[0.01, 0.1, 1]).best
    1.0
    """
    spreads = np.array(checks.numbers(sds, "sds"), ndmin=1)
    if spreads.ndim != 1 or not spreads.size or spreads.min() < 1e-6:
        raise ValueError(f"sds must be a list of one or more, each at least 1e-06; found {spreads}")
    model = model_of(task, learner, reduce=False, limit_only=True)
    if not model.moves.all():
        raise ValueError("a weight with a plasticity of 0 cannot be cross-validated")
    layout, prior = model.layout, model.learner.prior
    mean = np.zeros(len(task.constraints)) if prior is None else prior.pull(task)[0]
    units = natural_units(layout.flow)
    base = rescaled(layout.flow._replace(floor=model.flow.floor), units)
    counts = np.bincount(task.forms, task.frequencies)
    checks.positive(checks.whole(folds, "folds", 2), "folds", limit=MAX_FOLDS)
    deal = {"tokens": _token_folds, "inputs": _input_folds}[
        checks.one_of(by, ("tokens", "inputs"), "by")
    ]
    forms, firsts = task.forms[layout.order], np.unique(task.forms, return_index=True)[1]
    input_of = task.input_index[firsts]

    def flow_of(part: Floats) -> Flow:
        mass = np.bincount(input_of, part)[input_of]
        training, mass = ((x / part.sum())[forms, None] for x in (part, mass))
        return layout.compact(base._replace(training=training, mass=mass))

    by_fold, order = np.empty((folds, len(spreads))), np.argsort(spreads)
    guesses = np.tile(np.maximum(mean, 0 if base.floor else -np.inf) * units, (len(spreads), 1))
    for fold, held in enumerate(deal(counts, input_of, folds, np.random.default_rng(seed))):
        trained, tested, tokens = flow_of(counts - held), flow_of(held), (counts - held).sum()
        for k, j in enumerate(order):
            # Each fit begins where the last fold's ended; in the first fold, the next tighter one.
            guess = guesses[j if fold else order[max(k - 1, 0)]]
            pull = Prior((mean * units)[:, None], (spreads[j] * units[:, None]) ** -2 / tokens)
            top = maximise(trained._replace(prior=pull), guess)
            guesses[j], by_fold[fold, j] = (
                top.weights[:, 0],
                held.sum() * tested.log_likelihood(top)[0],
            )
            if progress is not None:
                progress(1)
    totals = by_fold.sum(axis=0)
    errors = (by_fold - by_fold[:, [totals.argmax()]]).std(axis=0, ddof=1) * np.sqrt(folds)
    return CrossValidation(spreads, totals, errors, float(spreads[totals.argmax()]), by_fold)


def _token_folds(counts: Floats, _: Ints, folds: int, rng: np.random.Generator) -> Iterator[Floats]:
    """Each overt form's tokens, in folds of equal size."""
    left = counts.round().astype(np.int64)
    if np.abs(left - counts).max() > 1e-6 or not folds <= left.sum() < 10**9:
        raise ValueError(
            f"holding out tokens needs whole counts that sum to between {folds} and 1e9; "
            'hold out whole inputs instead, with by="inputs" or --by inputs'
        )
    for remaining in range(folds, 0, -1):
        held = rng.multivariate_hypergeometric(left, left.sum() // remaining)
        left -= held
        yield held.astype(float)


def _input_folds(
    counts: Floats, input_of: Ints, folds: int, rng: np.random.Generator
) -> Iterator[Floats]:
    if len(trains := np.unique(input_of[counts > 0])) < folds:
        raise ValueError(f"{folds} folds need as many inputs with data; found {len(trains)}")
    for part in np.array_split(rng.permutation(trains), folds):
        yield counts * np.isin(input_of, part)
