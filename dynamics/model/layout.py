"""A task arranged for computing: sorted candidates, and the directions that matter."""

from __future__ import annotations

from functools import cached_property

import numpy as np

from ..tasks import SMALL, Task
from ..util import (
    Array,
    Floats,
    Ints,
    dense,
    distinct_rows,
    is_sparse,
    numbered,
    side_by_side,
    span,
    squared_norms,
)
from .equation import Flow
from .groups import Table, as_table, runs_of
from .softmax import Softmax

LEAST_WITH_TWINS = 200  # candidates in an input


class Layout:
    """Everything that depends on the task alone, computed once."""

    def __init__(self, task: Task) -> None:
        self.order = np.lexsort((task.forms, task.input_index))
        self.unsort = np.argsort(self.order)
        inputs = runs_of(task.input_index[self.order])
        forms = runs_of(task.forms[self.order])
        training = task.training[self.order, None]
        mass = inputs.sum(training)[inputs.member_of]

        # Scores relative to each input's favourite change no probability, and they spare the
        # gradient a cancellation when that candidate's probability nears 1.
        favourites = np.lexsort((-training[:, 0], inputs.member_of))[inputs.firsts]
        scores = _best_storage(task.scores)[:, self.order]
        relative = scores - scores[:, favourites[inputs.member_of]]
        self.flow = Flow(
            scores=relative if is_sparse(relative) else np.ascontiguousarray(relative),
            training=forms.sum(training)[forms.member_of] if task.hidden else training,
            mass=mass,
            inputs=inputs,
            forms=forms if task.hidden else None,
        )

        # Test items: the sorted candidates, then those held out, which have no input to be
        # relative to.
        held_out = np.reshape([*task.test.held_out.values()], (-1, scores.shape[0])).T
        self.items = side_by_side(scores, held_out) if held_out.size else self.flow.scores
        self.item_of_column = np.concatenate(
            [task.forms[self.order], len(forms.firsts) + np.arange(held_out.shape[1])]
        )
        self.test = task.test

        spans = inputs.max(squared_norms(relative)[:, None])[:, 0]
        self.extent = float(mass[inputs.firsts, 0] @ np.sqrt(spans))  # about the greatest ‖g‖
        self.steepness = float(mass[inputs.firsts, 0] @ spans) / 2  # about the greatest ‖H‖

    @cached_property
    def basis(self) -> Floats:
        """Orthonormal columns that span the directions which change some probability."""
        differences = self.flow.scores
        if self.test.held_out:
            column = np.unique(self.item_of_column, return_index=True)[1]
            right, wrong, _ = self.test.pairs()
            tested = dense(self.items[:, column[right]] - self.items[:, column[wrong]])
            differences = side_by_side(differences, tested)
        return span(differences)

    @cached_property
    def twins(self) -> Ints:
        """For each sorted candidate, the first of its input that has the same scores.

        Among all the strings of a length, most have a twin. Small inputs are not searched.
        """
        scores, member_of = self.flow.scores, self.flow.inputs.member_of
        places = np.arange(len(member_of))
        if self.flow.hidden or np.bincount(member_of).max() < LEAST_WITH_TWINS:
            return places
        # Sums of small whole numbers are exact, so that equal columns get equal keys.
        keys = np.random.default_rng(0).integers(1, 2**40, scores.shape[0]).astype(float) @ scores
        kind, firsts = distinct_rows(member_of, np.unique(keys, return_inverse=True)[1])
        twins = np.where(squared_norms(scores - scores[:, firsts[kind]]), places, firsts[kind])
        return twins if 2 * len(firsts) <= len(places) else places

    @cached_property
    def distinct(self) -> tuple[Ints, Ints, Ints]:
        """The first of each set of twins, each candidate's place among those, and their sizes."""
        return np.unique(self.twins, return_inverse=True, return_counts=True)

    def compact(self, flow: Flow) -> Flow:
        """The same flow, with like candidates and like inputs merged, and padded to one size.

        Its rows are no longer the candidates. Its training may be other than the task's.
        """
        if self._nested is not None:
            rows, inputs, forms, is_real = self._nested
            training, mass = flow.training[rows] * is_real, flow.mass[rows]
            scores = flow.scores.take(rows, axis=1)
            return flow._replace(
                scores=scores, training=training, mass=mass, inputs=inputs, forms=forms
            )
        if self._table is None:
            return flow
        rows, place, table = self._table
        lanes = [np.bincount(place, column, len(rows)) for column in flow.training.T]
        training = np.column_stack(lanes)
        scores = np.ascontiguousarray(dense(flow.scores[:, rows]))
        mass = table.spread(table.sum(training))
        return flow._replace(scores=scores, training=training, mass=mass, inputs=table)

    def probabilities(self, flow: Flow, compact: Flow, states: Floats) -> Floats:
        """Each sorted candidate's, by way of the `compact` form of `flow` where that is quicker."""
        if self._table is None:
            return Softmax(flow.scores.T @ states, flow.inputs).p
        _, place, table = self._table
        p = Softmax(compact.scores.T @ states, table).p
        return (p / table.real.reshape(-1, 1).clip(1))[place]

    @cached_property
    def _nested(self) -> tuple[Ints, Table, Table, Floats] | None:
        """With hidden structure: rows by parse, form and input, grouped both ways.

        A form that only pads its input has no probability, and is marked so as not to train.
        """
        flow = self.flow
        if flow.forms is None or is_sparse(flow.scores) or not (parses := as_table(flow.forms)):
            return None
        forms = as_table(runs_of(flow.inputs.member_of[flow.forms.firsts]))
        if forms is None or len(parses[0]) * forms[0].size > 4 * len(flow.mass):
            return None
        rows, real = parses[0][:, forms[0].ravel()], parses[1].real[:, forms[0].ravel()]
        is_real = np.tile(forms[1].real.reshape(-1, 1), (len(rows), 1))
        inputs = Table((real.reshape(-1, 1) * is_real).reshape(-1, forms[0].shape[1], 1))
        return rows.ravel(), inputs, Table(real), is_real

    @cached_property
    def _table(self) -> tuple[Ints, Ints, Table] | None:
        """The candidate on each row, the row of each candidate, and the rows' grouping."""
        flow, member_of = self.flow, self.flow.inputs.member_of
        distinct, own, copies = self.distinct
        inputs = runs_of(member_of[distinct])
        is_plain = len(inputs.firsts) == 1 and len(distinct) == len(member_of)
        is_large = is_sparse(flow.scores) and len(distinct) * flow.scores.shape[0] > SMALL
        if is_plain or is_large or flow.hidden or not (table := as_table(inputs)):
            return None
        rows, real = distinct[table[0]], table[1].real[..., 0] * copies[table[0]]
        scores = dense(flow.scores[:, rows.T.ravel()]).T.reshape(rows.shape[1], -1)
        kind = numbered(look.tobytes() for look in np.column_stack([real.T, scores]))
        kept = np.unique(kind, return_index=True)[1]
        place = (own - inputs.firsts[member_of]) * len(kept) + kind[member_of]
        return rows[:, kept].ravel(), place, Table(real[:, kept, None])


def layout_of(task: Task) -> Layout:
    if Layout not in task.cache:
        task.cache[Layout] = Layout(task)
    return task.cache[Layout]


def _best_storage(scores: Array) -> Array:
    m, n = scores.shape
    if m * n <= SMALL or (m > n and m * n <= 25 * SMALL):  # few candidates: few directions
        return dense(scores)
    if is_sparse(scores) or np.count_nonzero(scores) > m * n / 10:
        return scores
    from scipy import sparse

    return sparse.csc_array(scores)
