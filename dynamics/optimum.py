"""Where learning ends: the equilibrium, which is also the best fit."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from .arrays import Floats, norms
from .escape import ZERO, can_be_positive, escape_direction, flat_directions
from .flow import Flow
from .learners import MaxEnt
from .model import Model, model_of
from .newton import climb
from .softmax import groups
from .tables import Columns, Tabular
from .task import Start, Task
from .trajectory import integrate


@dataclass(frozen=True, eq=False, repr=False)
class Equilibrium(Tabular):
    """The limit of learning. As a table, it is a constraint and its weight on each row."""

    weights: Floats  # ±inf for those that grow without limit
    finite: bool
    log_likelihood: float  # per token, without the prior's penalty
    probabilities: Floats  # of each candidate, given its input
    rates: Floats  # the eigenvalues of H, slowest first, among the weights free to move
    escape: Floats  # the unit direction of unlimited growth, or zeros
    finite_part: Floats  # finite_part + s × escape tends to the optimum as s grows
    certified: bool  # False with hidden structure, where another maximum may be higher
    objective: float = field(repr=False)  # the log-likelihood less the prior's penalty
    model: Model = field(repr=False)

    @cached_property
    def neutral(self) -> Floats:
        """Orthonormal rows: the directions in which the objective never changes."""
        return neutral_directions(self.model.flow).T

    @cached_property
    def unique(self) -> bool:
        """Whether these are the only weights that fit so well."""
        if not self.finite or not self.neutral.size:
            return self.finite
        if not self.model.learner.nonnegative:
            return False
        walls = self.neutral.T[(self.weights == 0) & (norms(self.neutral) > ZERO)]
        if len(walls) < len(self.neutral) or np.linalg.matrix_rank(walls) < len(self.neutral):
            return False
        return not can_be_positive(walls, walls[:0]).any()

    @property
    def observed(self) -> Floats:
        """The training probability of each candidate's overt form, given its input."""
        task = self.model.task
        totals = np.bincount(task.input_index, task.frequencies)[task.input_index]
        counts = np.bincount(task.forms, task.frequencies)[task.forms]
        return counts / np.where(totals > 0, totals, np.nan)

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


def neutral_directions(flow: Flow) -> Floats:
    return flat_directions(flow, flow.scores[:, np.flatnonzero(flow.mass[:, 0])])


def equilibrium(task: Task, start: Start = None, *, learner: MaxEnt | None = None) -> Equilibrium:
    """The weights and probabilities that the learner tends to.

    `start` decides only the neutral directions and, with hidden structure, which local maximum
    is reached.
    """
    model = model_of(task, learner, reduce=False)
    flow, origin = model.flow, model.start(start)
    attested = flow.training[:, 0] > 0
    if task.hidden:
        settled = integrate(task, origin, times=[1000], learner=learner, rtol=1e-8, atol=1e-9)
        near = climb(flow, model.scale, settled.weights[0])
        assert near.parses is not None
        guess, attested = near.weights[:, 0], attested & (near.parses.terms[0][:, 0] > 1e-8)
    else:
        guess = _best_guess(flow)

    escape = escape_direction(flow, attested)
    survives = np.ones(len(attested), bool)
    limit = flow
    climbed = model.compact
    if escape is not None:
        heights = flow.scores.T @ escape[:, None]
        behind = flow.inputs.spread(flow.inputs.max(heights)) - heights
        survives = behind[:, 0] <= max(1e-9 * behind.max(), behind[attested].max())
        limit = climbed = _restricted(flow, np.flatnonzero(survives))
    top = climb(climbed, model.scale, guess)
    weights = top.weights[:, 0]
    if flow.floor is None:
        still = neutral_directions(flow)
        weights = weights + still @ (still.T @ (origin - weights))

    probabilities = np.zeros(len(survives))
    probabilities[survives] = limit.expand(weights[:, None]).choices.terms[0][:, 0]
    escape = np.zeros(len(weights)) if escape is None else escape
    moves = np.flatnonzero((weights > 0) | (escape > 0) | (flow.floor is None))
    rates = np.linalg.eigvalsh(climbed.curvature(top)[np.ix_(moves, moves)])
    return Equilibrium(
        weights=np.where(escape == 0, weights, np.copysign(np.inf, escape)),
        finite=not escape.any(),
        log_likelihood=float(climbed.log_likelihood(top)[0]),
        probabilities=probabilities[task.geometry.unsort],
        rates=np.where(rates > 1e-14 * rates.max(initial=0), rates, 0.0),
        escape=escape,
        finite_part=weights,
        certified=not task.hidden,
        objective=float(climbed.objective(top)[0]),
        model=model,
    )


def _best_guess(flow: Flow) -> Floats:
    zero = np.zeros((flow.scores.shape[0], 1))
    if flow.mean is None or not flow.mean.any():
        return zero[:, 0]
    options = np.hstack([zero, flow.mean if flow.floor is None else np.maximum(flow.mean, 0)])
    return options[:, np.argmax(flow.objective(flow.expand(options)))]


def _restricted(flow: Flow, kept: np.ndarray) -> Flow:
    """The flow among the candidates that keep some probability."""
    return flow._replace(
        scores=flow.scores[:, kept],
        training=flow.training[kept],
        mass=flow.mass[kept],
        inputs=groups(flow.inputs.member_of[kept]),
        forms=None if flow.forms is None else groups(flow.forms.member_of[kept]),
    )
