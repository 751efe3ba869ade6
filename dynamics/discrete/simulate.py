"""Simulating the discrete learners, many runs at once."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import Any

import numpy as np

from ..batch import compiles_updates
from ..bounding import require_certifiable
from ..fitting import equilibrium
from ..model import Learner, MaxEnt, Model, NoisyHG, StochasticOT, model_of, runs_of
from ..solvers import Curves, integrate, time_table
from ..tasks import Start, Task
from ..util import Columns, Floats, Ints, SolverError, Tabular, Workers, checks, dense, run_jobs
from . import update_rules
from .noisy_measures import noisy_measures, noisy_production
from .run_loop import RunSettings, run_block
from .update_rules import Rule

WIDTH = 50  # runs in a block
_CHOICES: dict[type, Any] = {
    MaxEnt: update_rules.Luce(),
    NoisyHG: update_rules.BestHarmony(),
    StochasticOT: update_rules.BestRanked(),
}


@dataclass(frozen=True, eq=False, repr=False)
class Simulation(Tabular):
    """Runs of a discrete learner, with runs as the first axis and saved times as the second.

    Its read-outs are the three measures and, for MaxEnt, `probabilities` and `log_likelihood`.
    `limit` is the ODE from the same start.

    Attributes
    ----------
    times
        The learning rate times `updates`, so comparable with the ODE's.
    updates
        How many had been made at each saved time.
    weights
        By run, time and constraint.
    learner, learning_rate, batch
        As given to `simulate`.

    Examples
    --------
    >>> import dynamics as dy
    >>> task = dy.examples.four_candidates()
    >>> dy.simulate(task, updates=100, saves=3).times
    array([ 0.,  5., 10.])
    """

    times: Floats
    updates: Ints
    weights: Floats
    learner: Learner
    learning_rate: float
    batch: int | None
    model: Model = field(repr=False)

    @property
    def task(self) -> Task:
        return self.model.task

    @cached_property
    def _maxent(self) -> Curves:
        if not isinstance(self.learner, MaxEnt):
            raise ValueError(f"{self.learner!r} has no closed form for this; use accuracy")
        return Curves(self.times, self.weights, self.model)

    @cached_property
    def limit(self) -> Curves:
        """The MaxEnt ODE from the same start, at the same times."""
        return integrate(
            self.task, self.weights[0, 0], times=self.times, learner=self.model.learner
        )

    @cached_property
    def _noisy(self) -> tuple[Floats, Floats]:
        assert not isinstance(self.learner, MaxEnt)
        return noisy_measures(self.task, self.learner, self.weights)

    @property
    def log_odds(self) -> Floats:
        """The mean over test pairs of the log-odds that the right item is chosen."""
        return self._maxent.log_odds if isinstance(self.learner, MaxEnt) else self._noisy[0]

    @property
    def accuracy(self) -> Floats:
        return self._maxent.accuracy if isinstance(self.learner, MaxEnt) else self._noisy[1]

    @cached_property
    def production(self) -> Floats:
        """The chance of producing a right answer."""
        if isinstance(self.learner, MaxEnt):
            return self._maxent.production
        return noisy_production(self.task, self.learner, self.weights)

    @property
    def probabilities(self) -> Floats:
        return self._maxent.probabilities

    @property
    def log_likelihood(self) -> Floats:
        return self._maxent.log_likelihood

    def columns(self) -> Columns:
        return time_table(self, ("log_odds", "accuracy"), self.times, self.weights, self.task)


def simulate(
    task: Task,
    start: Start = None,
    *,
    learner: Learner | None = None,
    learning_rate: float = 0.1,
    updates: int = 10_000,
    batch: int | None = 1,
    runs: int = 100,
    seed: int | None = 0,
    saves: int = 101,
    executor: Workers = None,
    compiled: bool | None = None,
) -> Simulation:
    """Run a learner that updates on sampled tokens.

    Parameters
    ----------
    task
        What is to be learned.
    start
        The weights at t = 0: an array, or a mapping from constraint names with the rest 0.
    learner
        `MaxEnt` (the default), `NoisyHG` or `StochasticOT`.
    learning_rate
        η.
    updates, batch
        How many updates, and of how many tokens each is the mean. ``batch=None`` is the Delta rule
        on the whole distribution.
    runs, seed
        A run depends only on the seed and its own number.
    saves
        The number of evenly spaced moments at which the weights are kept.
    executor
        Any ``concurrent.futures.Executor``, or a Dask client. By default, all the cores here.
    compiled
        Whether to use JAX. By default it is used for large jobs only.

    Returns
    -------
    Simulation
        The weights and curves of every run.

    Examples
    --------
    >>> import dynamics as dy
    >>> task = dy.examples.four_candidates()
    >>> runs = dy.simulate(task, updates=100)
    >>> print(runs.accuracy[:, -1].mean().round(1))
    0.9
    """
    learner = learner or MaxEnt()
    if type(learner) not in _CHOICES:
        raise ValueError(
            f"learner must be MaxEnt(), NoisyHG() or StochasticOT(); found {learner!r}"
        )
    twin = learner if isinstance(learner, MaxEnt) else MaxEnt(nonnegative=learner.nonnegative)
    model, rate = (
        model_of(task, twin, reduce=False),
        checks.positive(learning_rate, "learning_rate"),
    )
    origin, runs = model.start(start), checks.whole(runs, "runs")
    count = min(checks.whole(saves, "saves", 2), checks.whole(updates, "updates") + 1)
    checks.affordable(runs * count * len(origin), "this simulation")
    if updates * (1 if batch is None else runs * checks.whole(batch, "batch")) > 1e12:
        raise ValueError("the limit is 1e+12 tokens over all runs; use integrate for the limit")
    saved = np.linspace(0, updates, count).round().astype(np.intp)

    (rule, width), layout = _rule(model, learner, batch), model.layout
    distinct = 1 if batch is None else runs
    noise = 0.0 if isinstance(learner, MaxEnt) else learner.noise
    settings = RunSettings(
        rule=rule,
        rate=rate,
        saved=saved,
        batch=batch or 0,
        noise=max(noise, 1e-9) if isinstance(learner, StochasticOT) else noise,  # to break ties
        cumulative=np.cumsum(np.bincount(layout.distinct[1], task.training[layout.order])),
        entropy=np.random.SeedSequence(
            seed if seed is None else checks.whole(seed, "seed", 0)
        ).entropy,
        width=width,
        compiled=compiles_updates(rule.flow, updates * (batch or 1), distinct, compiled),
    )
    jobs = [range(first, min(first + width, distinct)) for first in range(0, distinct, width)]
    blocks = run_jobs(
        partial(run_block, settings, origin), jobs, executor, threads=settings.compiled
    )
    weights = np.concatenate(list(blocks)).repeat(runs // distinct, axis=0)
    if not np.isfinite(weights).all():
        raise SolverError(f"the weights overflowed; a learning rate of {rate:g} is too large")
    return Simulation(rate * saved, saved, weights, learner, rate, batch, model)


def stability_limit(task: Task, *, learner: MaxEnt | None = None) -> float:
    """The learning rate above which the batch Delta rule cannot settle.

    Parameters
    ----------
    task
        What is to be learned.
    learner
        Any prior or floor. The default is the poster's learner, which has neither.

    Returns
    -------
    float
        2 over the top eigenvalue of H at the optimum.

    Examples
    --------
    >>> import dynamics as dy
    >>> task = dy.examples.four_candidates()
    >>> round(dy.stability_limit(task), 6)
    4.0
    """
    require_certifiable(model_of(task, learner, reduce=False), "a stability limit")
    fastest = equilibrium(task, learner=learner).rates.max(initial=0)
    return float(2 / fastest) if fastest else np.inf


def _rule(model: Model, learner: Learner, batch: int | None) -> tuple[Rule, int]:
    """The update rule, and how many runs can take it together."""
    flow = model.flow
    if batch is None:
        if not isinstance(learner, MaxEnt):
            raise ValueError(f"batch=None is MaxEnt's Delta rule; {learner!r} needs a batch size")
        return update_rules.Batch(flow), 1
    rows, _, copies = model.layout.distinct
    inputs = update_rules.rivals(runs_of(flow.inputs.member_of[rows]))
    inputs = inputs._replace(copies=copies) if copies.max() > 1 else inputs
    forms = None if flow.forms is None else update_rules.rivals(flow.forms)
    cells = batch * len(inputs.places) * flow.scores.shape[0]
    checks.affordable(max(3 * cells, len(rows) * flow.scores.shape[0]), "sampling from this task")
    table = np.ascontiguousarray(dense(flow.scores[:, rows]).T)
    rule = update_rules.Sampled(
        _CHOICES[type(learner)], table, inputs, forms, flow._replace(scores=None)
    )
    return rule, int(np.clip(2_000_000 // cells, 1, WIDTH))
