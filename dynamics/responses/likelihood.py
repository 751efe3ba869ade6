"""The chance of each response in a study, with its exact derivatives.

A response after n updates is right with chance (1 − ε) P(w(η n)) + ε / k. The first phase starts at
w₀ = start + Σ b along, and each later one at w₀ + κ (w_end − w₀).
"""

from __future__ import annotations

from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..model import Measure, forced_choice_measure, layout_of, read_along
from ..tasks import Task
from ..util import EPS, Floats, Ints, distinct_rows, numbered, places_of
from .joint_weights import JointWeights
from .sensitivities import follow_jets
from .study import ALL_OTHERS, WHOLE_TEST, Study

RATE, LAPSE, CARRY_OVER, ALONG = range(4)  # the columns of the parameters: log η, ε, κ, and each b
JET_ENTRIES_AT_ONCE = 500_000


class Outcomes(NamedTuple):
    """For each response."""

    right: Floats  # the chance of a right answer
    wrong: Floats  # 1 less that, with all its digits
    slopes: Floats  # of `right`, with a row for each parameter


class _Tableau:
    """Tasks with the same scores, which are solved side by side, in the study's coordinates."""

    def __init__(self, tasks: list[Task], embedding: Floats) -> None:
        self.layout = layout = layout_of(tasks[0])
        flow = layout.flow
        self.items = (layout.items.T @ embedding).T
        training = np.column_stack([task.training[layout.order] for task in tasks])
        mass = flow.inputs.sum(training)[flow.inputs.member_of]
        if flow.forms is not None:
            training = flow.forms.sum(training)[flow.forms.member_of]
        flow = flow._replace(training=training, mass=mass)
        self.flow = layout.compact(flow._replace(scores=(flow.scores.T @ embedding).T))

    @cached_property
    def whole_test(self) -> Measure:
        return forced_choice_measure("accuracy", self.layout, self.items)

    def offers(self, right: Ints, wrong: Ints) -> tuple[Floats, np.ndarray, np.ndarray]:
        """Each question's candidates, padded: their scores, which are right, and which wrong."""
        item, inputs = self.layout.item_of_column, self.layout.flow.inputs.member_of
        columns_of, members = places_of(item), places_of(inputs)
        lists = [
            members[inputs[columns_of[i][0]]] if j == ALL_OTHERS else columns_of[i] + columns_of[j]
            for i, j in zip(right.tolist(), wrong.tolist(), strict=True)
        ]
        sizes = np.array([*map(len, lists)])
        columns = np.array([each + each[:1] * (sizes.max() - len(each)) for each in lists])
        real, is_right = np.arange(sizes.max()) < sizes[:, None], item[columns] == right[:, None]
        return self.items.T[columns], real & is_right, real & ~is_right


class _Batch:
    """Curves on one tableau, at one place in their people's sequences."""

    def __init__(self, study: Study, tableau: _Tableau, curves: Ints, columns: Ints) -> None:
        self.tableau, self.people, self.columns = tableau, study.person[curves], columns
        spans = [study.spans[curve] for curve in curves]
        self.responses = np.concatenate([np.arange(s.start, s.stop) for s in spans])
        # The points at which weights are wanted: the responses, then each curve's end.
        self.curve = np.searchsorted(curves, np.append(study.curve[self.responses], curves))
        self.updates = np.append(study.updates[self.responses], study.ends[curves])
        right, wrong = study.right[self.responses], study.wrong[self.responses]
        self.whole, self.listed = np.flatnonzero(right == WHOLE_TEST), np.flatnonzero(right >= 0)
        if self.listed.size:
            right, wrong = right[self.listed], wrong[self.listed]
            question, firsts = distinct_rows(right, wrong)
            scores, *sides = tableau.offers(right[firsts], wrong[firsts])
            self.scores, self.question = scores[:, 1:] - scores[:, :1], question
            self.sides = [np.ascontiguousarray(side[question].T) for side in sides]

    def jets(self, origins: Floats, rates: Floats) -> Floats:
        """At every point. People with the same task and start share a trajectory."""
        looks = np.column_stack([self.columns, origins.reshape(len(origins), -1)])
        lane = numbered(look.tobytes() for look in looks)
        firsts, flow = np.unique(lane, return_index=True)[1], self.tableau.flow
        columns = self.columns[firsts]
        flow = flow._replace(training=flow.training[:, columns], mass=flow.mass[:, columns])
        steepness, times = self.tableau.layout.steepness or 1.0, rates[self.curve] * self.updates
        return follow_jets(flow, steepness, origins[firsts], lane[self.curve], times)

    def chances(self, jets: Floats) -> Floats:
        """Rows of P, 1 − P, and the derivatives of P."""
        found = np.empty((1 + jets.shape[1], len(self.responses)))
        if self.listed.size:
            chosen = jets[self.listed] if self.whole.size else jets[: len(self.listed)]
            harmonies = np.zeros((jets.shape[1], *self.sides[0].shape))
            harmonies[:, 1:] = np.einsum("nkr,ndr->dkn", self.scores[self.question], chosen)
            p = np.exp(harmonies[0] - harmonies[0].max(axis=0))
            p /= (p * (self.sides[0] | self.sides[1])).sum(axis=0)
            right, wrong = (p * side for side in self.sides)
            P, Q = right.sum(axis=0), wrong.sum(axis=0)
            found[:, self.listed] = P, Q, *((right * Q - wrong * P) * harmonies[1:]).sum(axis=1)
        if self.whole.size:
            test = self.tableau.whole_test
            parts = 1 + len(self.whole) * len(test.weight) // JET_ENTRIES_AT_ONCE  # type: ignore[union-attr]
            for part in np.array_split(self.whole, min(parts, len(self.whole))):
                states, *tangents = jets[part].transpose(1, 2, 0)
                readings = [read_along(test, states, x) for x in tangents or [0 * states]]
                P = readings[0].value
                found[:, part] = (
                    P,
                    (1 - P).clip(EPS),
                    *(r.rate[0] for r in readings[: len(tangents)]),
                )
        return found


class Likelihood:
    """A study arranged for computing, in the directions that change some probability."""

    def __init__(self, study: Study, weights: JointWeights, start: Floats, along: Floats) -> None:
        self.study, self.person = study, study.person[study.curve]
        kinds = numbered(
            (id(task.scores), task if whole else None)
            for task, whole in zip(study.tasks, _asked_whole(study), strict=True)
        )
        members = places_of(kinds)
        leaders = [members[kind][0] for kind in range(len(members))]
        basis = weights.basis(leaders)
        self.start, self.along = start @ basis, along @ basis
        tableaux = [
            _Tableau([study.tasks[k] for k in members[kind]], basis[weights.places[leader]])
            for kind, leader in enumerate(leaders)
        ]
        self.steepness = max(each.layout.steepness for each in tableaux) or 1.0
        # How far a unit along each direction moves a harmony, at most.
        self.reach = np.max([np.abs(self.along @ t.flow.scores).max(axis=1) for t in tableaux], 0)
        column = np.array([members[kind].index(k) for k, kind in enumerate(kinds.tolist())])
        self.batches = []
        group = distinct_rows(study.position, kinds[study.task_index])[0]
        for _, curves in sorted(places_of(group).items()):
            tableau, size = tableaux[kinds[study.task_index[curves[0]]]], basis.shape[1]
            points = sum(study.spans[c].stop - study.spans[c].start for c in curves)
            entries = size * points + len(curves) * (size * max(size, 50) + tableau.items.size // 4)
            for part in np.array_split(
                curves, min(len(curves), 1 + entries // JET_ENTRIES_AT_ONCE)
            ):
                self.batches.append(_Batch(study, tableau, part, column[study.task_index[part]]))

    def outcomes(self, parameters: Floats, free: np.ndarray) -> Outcomes:
        """`parameters` has a row for each person. Only the `free` columns get slopes."""
        lapse, carry_over, *b = parameters[0, LAPSE:]
        varied = [k for k in np.flatnonzero(free).tolist() if k != LAPSE]  # the rate, if any
        directions = np.vstack([np.zeros((ALONG, len(self.start))), self.along])
        first = np.vstack([self.start + b @ self.along, directions[varied]])
        origins = np.tile(first, (len(parameters), 1, 1))
        found = np.empty((1 + len(first), len(self.study)))
        for batch in self.batches:
            jets = batch.jets(origins[batch.people], np.exp(parameters[batch.people, RATE]))
            found[:, batch.responses] = batch.chances(jets)
            learned = jets[len(batch.responses) :] - first
            origins[batch.people] = first + carry_over * learned
            if CARRY_OVER in varied:
                origins[batch.people, 1 + varied.index(CARRY_OVER)] += learned[:, 0]
        slopes = np.zeros((len(free), len(self.study)))
        slopes[varied], slopes[LAPSE] = (
            (1 - lapse) * found[2:],
            (self.study.guess - found[0]) * free[LAPSE],
        )
        right = (1 - lapse) * found[0] + lapse * self.study.guess
        wrong = (1 - lapse) * found[1] + lapse * (1 - self.study.guess)
        return Outcomes(right.clip(1e-300), wrong.clip(1e-300), slopes)

    def by_person(self, values: Floats) -> Floats:
        """Sums over each person's responses, which are on the last axis. People come first."""
        rows, count = values.reshape(-1, len(self.person)), len(self.study.people)
        sums = np.array([np.bincount(self.person, row, count) for row in rows])
        return sums.T.reshape(count, *values.shape[:-1])

    def scores(self, outcomes: Outcomes) -> tuple[Floats, Floats]:
        """Each person's log-likelihood, and its gradient."""
        signed = np.where(self.study.correct, outcomes.right, -outcomes.wrong)
        return self.by_person(np.log(np.abs(signed))), self.by_person(outcomes.slopes / signed)

    def information(self, outcomes: Outcomes) -> Floats:
        """Each person's Fisher information."""
        roots = outcomes.slopes / np.sqrt((outcomes.right * outcomes.wrong).clip(1e-6))
        return np.stack([self.by_person(roots * row) for row in roots], axis=1)


def _asked_whole(study: Study) -> np.ndarray:
    asked = study.task_index[study.curve[study.right == WHOLE_TEST]]
    return np.bincount(asked, minlength=len(study.tasks)) > 0
