"""Production: the chance of saying a right answer, Σ s_x P_x.

P_x is a forced choice between two sets, an input's right candidates and all its others. So it is
`Accuracy` over one pair for each input, whose harmonies are the sets' log-sum-exps.
"""

from __future__ import annotations

from copy import copy
from typing import NamedTuple

import numpy as np

from ..tasks import Side, pair_up
from ..util import Array, Floats, Ints, distinct_rows, is_sparse, norms, numbered
from .ceilings import Ceiling, error_gains
from .equation import Expansion, Flow
from .groups import Table, as_table, runs_of
from .layout import Layout
from .measures import Accuracy, Items, Reading, distances_between

MOST_PAIRS = 2_000_000  # to measure one by one for the ceiling


def right_candidates(layout: Layout) -> tuple[np.ndarray, Floats]:
    """Which of the sorted candidates are right answers, and each input's share s of the test."""
    test, inputs = layout.test, layout.flow.inputs
    test.require_pairs()
    if test.held_out:
        raise ValueError("production is not defined here, as held-out items are never produced")
    positive = test.positive[layout.item_of_column]
    parses = np.bincount(layout.item_of_column)[layout.item_of_column]
    shares = np.bincount(inputs.member_of, positive / parses)
    if (np.bincount(inputs.member_of, positive == 0) == 0).any():
        raise ValueError("production is not defined here, as every candidate of an input is right")
    return positive > 0, shares


def production_measure(layout: Layout, scores: Array) -> Accuracy:
    """`scores` are the sorted candidates', in the model's coordinates."""
    (is_right, shares), member_of = right_candidates(layout), layout.flow.inputs.member_of
    if not is_sparse(scores):  # inputs that look alike count once
        looks = np.split(np.vstack([scores, is_right]).T.copy(), layout.flow.inputs.firsts[1:])
        kind = numbered(look.tobytes() for look in looks)
        firsts = np.unique(kind, return_index=True)[1]
        shares = np.bincount(firsts[kind], shares, len(shares))
    tested = np.flatnonzero(shares)
    columns = np.flatnonzero(shares[member_of])
    sets = 2 * np.searchsorted(tested, member_of[columns]) + ~is_right[columns]
    kind, order = distinct_rows(sets, layout.twins[columns])
    columns, sets, copies = columns[order], sets[order], np.bincount(kind)
    gain = shares[tested] @ _reach(scores[:, columns], sets) / 4
    within = runs_of(sets)
    if (table := as_table(within)) and (len(order) < len(kind) or not is_sparse(scores)):
        rows, within = table[0], Table(table[1].real * copies[table[0], None])
        columns = columns[rows.ravel()]
    elif len(order) < len(kind):
        columns, within = columns.repeat(copies), runs_of(sets.repeat(copies))
    right = 2 * np.arange(len(tested))
    return Accuracy(Items(scores[:, columns].T, within), right, right + 1, shares[tested], (), gain)


def _reach(scores: Array, sets: Ints) -> Floats:
    """R for each input: the greatest distance from a right candidate to another, or more."""
    sizes = np.bincount(sets)
    if sizes[::2] @ sizes[1::2] > MOST_PAIRS:
        farthest = runs_of(sets).max(norms(scores)[:, None])[:, 0]
        return farthest[::2] + farthest[1::2]
    right, rest = (np.flatnonzero(sets % 2 == side) for side in (0, 1))
    i, j, _ = pair_up(*(Side(x, np.ones(len(x)), sets[x] // 2) for x in (right, rest)))
    return runs_of(sets[i]).max(distances_between(scores, i, j)[:, None])[:, 0]


def production_ceiling(layout: Layout, flow: Flow, gain: Array) -> Ceiling:
    """P (1 − P) is at most 1 − P, which a small gradient leaves small if no error is ever heard."""
    is_right, shares = right_candidates(layout)
    is_wrong = ~is_right & (shares > 0)[flow.inputs.member_of]
    if (rows := error_gains(flow)) is None or flow.training[is_wrong].any():
        return Ceiling(gain)
    sizes, mass = (
        norms(flow.inputs.sum(rows * is_wrong[:, None]).T),
        flow.mass[flow.inputs.firsts, 0],
    )
    tested = shares > 0
    return (
        Ceiling(gain, 4 * gain * (sizes[tested] / mass[tested]).max())
        if mass[tested].all()
        else Ceiling(gain)
    )


class LinearProduction(NamedTuple):
    """Production as Σ s p. A Taylor step has p's series already, so there it costs little."""

    shares: Array  # of each row of the compact flow
    transposed: Array  # the flow's Cᵀ, or None if its states are the harmonies
    gain: Array

    def read(self, at: Expansion) -> Reading:
        choices = copy(at.choices)
        choices.terms, choices.growth, choices.log_total_rate = (
            [*choices.terms],
            [*choices.growth],
            [],
        )
        choices.extend(
            at.velocity[-1] if self.transposed is None else self.transposed @ at.velocity[-1]
        )
        value, *terms = (self.shares @ term for term in choices.terms)
        return Reading(value, [k * term for k, term in enumerate(terms, 1)])


def linear_production(layout: Layout, flow: Flow, gain: Array) -> LinearProduction:
    """`flow` is compact, and in any coordinates."""
    is_right, shares = right_candidates(layout)
    own = (is_right * shares[layout.flow.inputs.member_of])[:, None]
    rows = layout.compact(layout.flow._replace(training=own))
    copies = rows.inputs.real.ravel().clip(1) if isinstance(rows.inputs, Table) else 1
    transposed = flow.scores.T if isinstance(flow.scores, np.ndarray) else None
    return LinearProduction(rows.training[:, 0] / copies, transposed, gain)
