"""Production: the chance of saying a right answer, Σ s_x P_x.

P_x is a forced choice between two sets, an input's right candidates and all its others. So it is
`Accuracy` over one pair for each input, whose harmonies are the sets' log-sum-exps.
"""

from __future__ import annotations

import numpy as np

from ..tasks import Side, pair_up
from ..util import Array, Floats, Ints, distinct_rows, is_sparse, norms, numbered
from .groups import Table, as_table, runs_of
from .layout import Layout
from .measures import Accuracy, Items, distances_between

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
