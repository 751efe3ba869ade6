"""The numbers behind a portrait of the probability simplex."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import partial

import numpy as np

from dynamics.model import MaxEnt, Model, Replicator, layout_of, model_of
from dynamics.solvers import by_candidate
from dynamics.tasks import Item, Names, Start, Starts, Task
from dynamics.util import Floats, Result, checks

from .orbits import Orbit, orbits

TRIANGLE = np.array([[0, 0], [1, 0], [0.5, np.sqrt(3) / 2]])
TETRAHEDRON = np.array([[0, 0.1], [0.8, 0], [1.05, 0.45], [0.45, 0.95]])  # as seen in projection


@dataclass(frozen=True, eq=False, repr=False)
class SimplexPortrait(Result):
    """The flow on the simplex. Points are probabilities, which `place` puts on the page.

    Attributes
    ----------
    corners, grouped
        Their names, and whether any stands for several candidates, or for none.
    target
        p⁺.
    dimension, surface
        Of the set to which the constraints confine p, and curves that rule it unless it fills the
        simplex.
    paths, turns, orbits
        The trajectories, and where their spurts are steepest.
    stream
        x, y and the velocity on the page, for three candidates.

    Examples
    --------
    >>> import dynamics as dy, phase as ph
    >>> task = dy.examples.four_candidates()
    >>> ph.simplex_portrait(task).corners
    ['x0', 'x1', 'x2', 'x3']
    """

    corners: list[str]
    grouped: bool
    target: Floats
    dimension: int
    surface: list[Floats] = field(repr=False)
    paths: list[Floats] = field(repr=False)
    turns: list[Floats] = field(repr=False)
    stream: tuple[Floats, Floats, Floats] | None = field(repr=False)
    orbits: list[Orbit] = field(repr=False)
    shares: Callable[[Floats], Floats] = field(repr=False)  # from weights to points

    @property
    def vertices(self) -> Floats:
        return TRIANGLE if len(self.corners) == 3 else TETRAHEDRON

    def place(self, probabilities: Floats) -> Floats:
        return probabilities @ self.vertices


def simplex_portrait(
    task: Task,
    starts: Starts | Start = None,
    *,
    groups: Mapping[str, Iterable[Item]] | None = None,
    until: float | None = None,
    measure: str = "log_odds",
    learner: MaxEnt | None = None,
) -> SimplexPortrait:
    """The numbers for a portrait of the simplex: a triangle, or a tetrahedron.

    Parameters
    ----------
    task
        What is to be learned.
    starts
        One start or several. By default, zero and three around it.
    groups
        Three or four corners, each a name with its candidates. Inputs count by their share of
        training, and other candidates are left out. By default, right and wrong answers.
    until
        How far to follow the starts.
    measure
        ``"log_odds"``, ``"accuracy"`` or ``"production"``.
    learner
        Any prior or floor. The default is the poster's learner, which has neither.

    Returns
    -------
    SimplexPortrait
        For `plot_simplex_portrait`, or for its layers.

    Examples
    --------
    >>> import dynamics as dy, phase as ph
    >>> ph.simplex_portrait(dy.examples.three_candidates()).target
    array([0.5, 0.5, 0. ])
    """
    model = model_of(task, learner, reduce=False)
    return on_simplex(model, orbits(model, starts, until, measure), groups)


def on_simplex(
    model: Model, shown: list[Orbit], groups: Mapping[str, Iterable[Item]] | None
) -> SimplexPortrait:
    task, flow = model.task, model.flow
    corners = _default_corners(model, shown) if groups is None else _given_corners(task, groups)
    members = np.array(list(corners.values()), dtype=float)
    sorted_members = members[:, layout_of(task).order]
    shares = partial(_shares, task, model.learner, sorted_members)

    basis = layout_of(task).basis
    dimension = min(basis.shape[1], len(corners) - 1)
    surface = []
    if 0 < dimension < len(corners) - 1:
        basis = basis / np.abs(flow.scores.T @ basis).max(axis=0).clip(1e-9)
        along, across = np.sinh(np.linspace(-4, 4, 161)), np.sinh(np.linspace(-2.6, 2.6, 15))
        surface = [shares(along[:, None] * basis[:, 0])]
        if dimension == 2:
            rules = (
                along[:, None] * a + c * b for a, b in (basis.T, basis.T[::-1]) for c in across
            )
            surface = [shares(rule) for rule in rules]
    grouped = bool((members.sum(axis=1) != 1).any())
    has_field = (
        len(task.candidates) == 3 and not grouped and model.plain and len(task.input_names) == 1
    )
    target = members @ task.training
    return SimplexPortrait(
        corners=list(corners),
        grouped=grouped,
        target=target / target.sum() if target.any() else np.full(len(target), np.nan),
        dimension=dimension,
        surface=surface,
        paths=[shares(orbit.run.weights) for orbit in shown],
        turns=[shares(orbit.spurt_weights) for orbit in shown],
        stream=_stream(model, sorted_members) if has_field else None,
        orbits=shown,
        shares=shares,
    )


def _shares(task: Task, learner: MaxEnt, members: Floats, weights: Floats) -> Floats:
    model = model_of(task, learner, reduce=False)
    totals = by_candidate(model, weights, lambda p: members @ (model.flow.mass * p))
    return totals / totals.sum(axis=-1, keepdims=True).clip(1e-300)


def _stream(model: Model, members: Floats) -> tuple[Floats, Floats, Floats]:
    """The replicator field on a grid over the triangle, with NaN outside it."""
    x, y = np.linspace(0, 1, 161), np.linspace(0, TRIANGLE[2, 1], 141)
    page = np.stack([*np.meshgrid(x, y), np.ones((len(y), len(x)))], axis=-1)
    p = page @ np.linalg.inv(np.column_stack([TRIANGLE, np.ones(3)]))
    inside = (p > 1e-9).all(axis=-1)
    choices = Replicator(model.flow).with_rates(np.log(p[inside] @ members).T)[0]
    velocity = np.full((len(y), len(x), 2), np.nan)
    velocity[inside] = (members @ choices.terms[1]).T @ TRIANGLE
    return x, y, velocity


def _given_corners(task: Task, groups: Mapping[str, Iterable[Item]]) -> dict[str, np.ndarray]:
    if not isinstance(groups, Mapping) or len(groups) not in (3, 4):
        raise ValueError("groups must map three or four names to lists of candidates")
    names = Names(task.candidates, task.inputs, task.overt)
    corners = {str(name): names.mask(items) for name, items in groups.items()}
    twice = np.sum(list(corners.values()), axis=0) > 1
    if twice.any():
        raise ValueError(f"'{task.labels[np.argmax(twice)]}' is in more than one group")
    checks.amounts([mask.sum() for mask in corners.values()], "the groups' sizes", len(corners))
    return corners


def _default_corners(model: Model, shown: list[Orbit]) -> dict[str, np.ndarray]:
    """Each candidate, if they are few. Otherwise right answers in two groups, and wrong ones."""
    task, n = model.task, len(model.task.candidates)
    if n <= 4 and len(task.input_names) == 1:
        names = (
            task.labels
            if len(set(task.labels)) == n
            else [f"{x} ({j})" for j, x in enumerate(task.labels)]
        )
        each = {name: np.arange(n) == j for j, name in enumerate(names)}
        return each | {"(no third candidate)": np.zeros(n, bool)} if n == 2 else each
    right = task.test.positive[task.forms] > 0
    (kind, split), (other, rest) = sorted(
        [("right", right), ("wrong", ~right)], key=lambda side: side[1].sum() < 2
    )
    # A plateau is a contest within one side, so divide it by what the farthest start favours.
    starts = [orbit.run.at(0.0) for orbit in shown]
    farthest = max(starts, key=lambda at: np.linalg.norm(at.weights), default=None)
    lead = np.zeros(n) if farthest is None else farthest.probabilities.round(12)
    ranked = np.flatnonzero(split)[np.argsort(-lead[split], kind="stable")]
    favoured = np.isin(np.arange(n), ranked[: len(ranked) // 2])

    def name(description: str, mask: np.ndarray) -> str:
        listed = ", ".join(task.labels[j] for j in np.flatnonzero(mask)[:8])
        return f"{description}\n{listed if len(listed) <= 24 else f'{mask.sum():,} candidates'}"

    parts = {
        f"{kind}, favoured at first": favoured,
        f"{kind}, the rest": split & ~favoured,
        other: rest,
    }
    return {name(description, mask): mask for description, mask in parts.items()}
