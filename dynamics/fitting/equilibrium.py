"""Where learning ends: the equilibrium, which is also the best fit."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from ..model import (
    Flow,
    MaxEnt,
    Model,
    Prior,
    curvature,
    curvature_root,
    layout_of,
    model_of,
    runs_of,
)
from ..solvers import integrate
from ..tasks import Start, Task
from ..util import Z_95, Columns, Floats, PlainTable, Tabular, checks
from . import neutral
from .covariance import variances
from .infinite_optimum import find_escape
from .newton import maximise
from .units import mobility, natural_units, rescaled


@dataclass(frozen=True, eq=False, repr=False)
class Equilibrium(Tabular):
    """The limit of learning. As a table, it has a constraint and its weight on each row.

    It also has `unique`, `equivalent_change`, `neutral`, `rates`, `observed`,
    `total_log_likelihood`, `aic`, `aicc` and `bic`; and `standard_errors`, `intervals` and
    `withheld`, which `summary()` sets beside the weights.

    Attributes
    ----------
    weights
        With ±inf for those that grow without limit.
    finite
        Whether none does.
    log_likelihood
        Per token, without the prior's penalty.
    probabilities
        Of each candidate, given its input.
    escape, finite_part
        ``finite_part + s * escape`` tends to the optimum as s grows. `escape` is a unit vector, or
        zeros.
    certified
        False with hidden structure, where another maximum may be higher.

    Examples
    --------
    >>> import dynamics as dy
    >>> task = dy.examples.four_candidates()
    >>> best = dy.equilibrium(task)
    >>> best.weights, best.probabilities
    (array([ inf,  inf, -inf, -inf]), array([0.5, 0.5, 0. , 0. ]))
    """

    weights: Floats
    finite: bool
    log_likelihood: float
    probabilities: Floats
    escape: Floats
    finite_part: Floats
    certified: bool
    objective: float = field(repr=False)  # the log-likelihood less the prior's penalty
    model: Model = field(repr=False)
    _limit: Flow = field(repr=False)  # among the candidates that keep some probability

    @cached_property
    def rates(self) -> Floats:
        """The eigenvalues of H, slowest first, among the weights that are free to move."""
        moves = ((self.weights > 0) | (self._limit.floor is None)) & self.model.moves
        rates = _eigenvalues(
            self._limit, self.model.states(self.finite_part), np.flatnonzero(moves)
        )
        return np.where(rates > 1e-14 * rates.max(initial=0), rates, 0.0)

    @cached_property
    def neutral(self) -> Floats:
        """Orthonormal rows: the directions in which the objective never changes."""
        units = natural_units(self.model.flow)
        directions = neutral.neutral_directions(rescaled(self.model.flow, units))
        return np.linalg.qr(directions * (self.model.unit / units)[:, None])[0].T

    @cached_property
    def equivalent_change(self) -> Floats | None:
        """A change that moves a finite weight, keeps above any floor, and fits as well; or None."""
        units = natural_units(self._limit)
        change = neutral.equivalent_change(
            rescaled(self._limit, units), self.model.states(self.weights) * units
        )
        return None if change is None else self.model.moved(change / units)

    @property
    def unique(self) -> bool:
        """Whether the weights are finite, and the only ones that fit so well."""
        return self.finite and self.equivalent_change is None

    @cached_property
    def _variances(self) -> tuple[Floats, np.ndarray]:
        model = self.model
        flow = self._limit if not self.finite else model.compact
        units, infinite = natural_units(flow), np.isinf(self.weights)
        state = model.states(self.finite_part) * units
        found, held = variances(rescaled(flow, units), state, infinite)
        return np.where(model.moves, found * (model.unit / units) ** 2, np.nan), held

    @property
    def standard_errors(self) -> Floats:
        """Taking frequencies as counts of independent tokens. NaN where one is `withheld`."""
        return np.sqrt(self._variances[0] / self.model.task.tokens)

    @property
    def intervals(self) -> Floats:
        """Rows of the low and the high end at 95%, cut off at any floor."""
        ends = self.weights[:, None] + Z_95 * np.outer(self.standard_errors, [-1, 1])
        return np.maximum(ends, 0) if self.model.learner.nonnegative else ends

    @property
    def withheld(self) -> dict[str, str]:
        """Why, for each weight that has no standard error."""
        cases = [np.isinf(self.weights), ~self.model.moves, self._variances[1]]
        reasons = np.select(cases, ["infinite", "held fixed", "on the floor"], "not unique")
        lacking = np.flatnonzero(np.isnan(self.standard_errors))
        return {self.model.task.constraints[i]: str(reasons[i]) for i in lacking}

    def summary(self) -> PlainTable:
        """The weights with their standard errors and intervals, as a table for a paper."""
        (low, high), why = self.intervals.T, self.withheld
        errors = {"standard_error": self.standard_errors, "low": low, "high": high}
        reasons = [why.get(name, "") for name in self.model.task.constraints]
        return PlainTable({**self.columns(), **errors, "withheld": reasons})

    @property
    def observed(self) -> Floats:
        """The training probability of each candidate's overt form, given its input."""
        return self.model.task.observed

    @property
    def total_log_likelihood(self) -> float:
        return self.log_likelihood * self.model.task.tokens

    @property
    def aic(self) -> float:
        """Counting every constraint as a parameter, as maxent.ot does."""
        return 2 * len(self.weights) - 2 * self.total_log_likelihood

    @property
    def aicc(self) -> float:
        """NaN unless the tokens outnumber the constraints by more than one."""
        k, spare = len(self.weights), self.model.task.tokens - len(self.weights) - 1
        return self.aic + 2 * k * (k + 1) / spare if spare > 0 else np.nan

    @property
    def bic(self) -> float:
        k = len(self.weights)
        return float(k * np.log(self.model.task.tokens) - 2 * self.total_log_likelihood)

    def columns(self) -> Columns:
        return {"constraint": list(self.model.task.constraints), "weight": self.weights}


def equilibrium(task: Task, start: Start = None, *, learner: MaxEnt | None = None) -> Equilibrium:
    """The weights and probabilities that the learner tends to, which are the best fit.

    Parameters
    ----------
    task
        What is to be learned.
    start
        It decides only the neutral directions and, with hidden structure, which maximum is reached.
    learner
        Any prior or floor. The default is the poster's learner, which has neither.

    Returns
    -------
    Equilibrium
        The maximum of Σ tokens × log p, less any prior's penalty.

    Examples
    --------
    >>> import dynamics as dy
    >>> dy.equilibrium(dy.Task.from_violations([[0], [1]], training=[3, 1])).weights.round(4)
    array([1.0986])
    """
    model = model_of(task, learner, reduce=False, limit_only=True).euclidean
    origin = model.states(model.start(start))
    if not model.moves.all():
        model.flow = _pinned(model, origin)
    units = natural_units(model.flow)
    attested = model.flow.training[:, 0] > 0
    if task.hidden:
        run = integrate(task, start, times=[1000], learner=learner, rtol=1e-8, atol=1e-9)
        near = maximise(rescaled(model.flow, units), model.states(run.weights[0]) * units)
        assert near.parses is not None
        guess, attested = near.weights[:, 0] / units, attested & (near.parses.terms[0][:, 0] > 1e-8)
    else:
        guess = _best_guess(model.compact)

    found = None
    if neutral.unpenalised(model.flow).size:
        found = find_escape(rescaled(model.flow, units), attested, mobility(units))
    escape, survives = np.zeros(len(origin)), np.ones(len(attested), bool)
    limit, climbed = model.flow, model.compact
    if found is not None:
        escape, survives = found.direction / units, found.survives
        escape /= np.linalg.norm(escape)
        limit = climbed = _restricted(model.flow, np.flatnonzero(survives))
    natural = rescaled(climbed, units)
    top = maximise(natural, guess * units)
    weights = top.weights[:, 0] / units
    if model.flow.floor is None and neutral.unpenalised(model.flow).size:
        ends = weights * units, origin * units
        weights = neutral.nearest_equivalent(rescaled(model.flow, units), *ends, mobility(units))
        weights /= units

    probabilities = np.zeros(len(survives))
    probabilities[survives] = limit.at(weights[:, None]).choices.terms[0][:, 0]
    weights = np.where(model.moves, model.moved(weights), origin)
    escape = model.moved(escape) / (np.linalg.norm(model.moved(escape)) or 1)
    return Equilibrium(
        weights=np.where(escape == 0, weights, np.copysign(np.inf, escape)),
        finite=found is None,
        log_likelihood=float(natural.log_likelihood(top)[0]),
        probabilities=probabilities[layout_of(task).unsort],
        escape=escape,
        finite_part=weights,
        certified=not task.hidden,
        objective=float(natural.objective(top)[0]),
        model=model,
        _limit=limit,
    )


def _pinned(model: Model, origin: Floats) -> Flow:
    """The flow, with a prior too stiff to yield on each weight that has no plasticity."""
    flow, moves = model.flow, model.moves
    mean = origin if flow.prior is None else np.where(moves, flow.prior.mean[:, 0], origin)
    stiffness = np.where(moves, flow.stiffness(), 1e12 * model.layout.steepness)
    return flow._replace(prior=Prior(mean[:, None], stiffness[:, None]), plasticity=None)


def _eigenvalues(flow: Flow, weights: Floats, among: np.ndarray) -> Floats:
    at = flow.at(weights[:, None])
    if len(among) <= flow.scores.shape[1] or flow.hidden:
        return np.linalg.eigvalsh(curvature(flow, at)[np.ix_(among, among)])
    # Among weights with one prior, the data reach no more directions than there are candidates.
    root = curvature_root(flow, at).T[among]
    pulls = flow.stiffness()[among]
    blocks = {pull: np.linalg.qr(root[pulls == pull], mode="r") for pull in np.unique(pulls)}
    reached, counts = np.vstack([*blocks.values()]), [len(block) for block in blocks.values()]
    checks.affordable(4 * len(reached) ** 2, "the rates of this equilibrium")
    inside = np.linalg.eigvalsh(reached @ reached.T + np.diag(np.repeat([*blocks], counts)))
    outside = np.repeat([*blocks], np.unique(pulls, return_counts=True)[1] - counts)
    return np.sort(np.concatenate([inside, outside]))


def _best_guess(flow: Flow) -> Floats:
    zero = np.zeros((flow.scores.shape[0], 1))
    if flow.prior is None or not flow.prior.mean.any():
        return zero[:, 0]
    options = np.hstack(
        [zero, flow.prior.mean if flow.floor is None else np.maximum(flow.prior.mean, 0)]
    )
    return options[:, np.argmax(flow.objective(flow.at(options)))]


def _restricted(flow: Flow, kept: np.ndarray) -> Flow:
    """The flow among the candidates that keep some probability."""
    return flow._replace(
        scores=flow.scores[:, kept],
        training=flow.training[kept],
        mass=flow.mass[kept],
        inputs=runs_of(flow.inputs.member_of[kept]),
        forms=None if flow.forms is None else runs_of(flow.forms.member_of[kept]),
    )
