"""A task arranged for computing: sorted candidates, and the directions that matter."""

from __future__ import annotations

from functools import cached_property
from typing import Any

import numpy as np

from ..tasks import SMALL, Task
from ..util import (
    Array,
    Floats,
    Ints,
    dense,
    is_sparse,
    numbered,
    side_by_side,
    span,
    squared_norms,
)
from .equation import Flow
from .groups import Table, as_table, runs_of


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

    def compact(self, flow: Flow) -> Flow:
        """The same flow, with inputs that look alike merged, and the rest padded to one size.

        Its rows are no longer the candidates.
        """
        if self._table is None:
            return flow
        rows, fields = self._table
        return flow._replace(scores=flow.scores.take(rows, axis=1), **fields)

    @cached_property
    def _table(self) -> tuple[Ints, dict[str, Any]] | None:
        flow, sizes = self.flow, np.bincount(self.flow.inputs.member_of)
        table = as_table(flow.inputs)
        if table is None or len(sizes) == 1 or flow.hidden or is_sparse(flow.scores):
            return None
        rows, real = table[0], table[1].real[..., 0]
        looks = np.column_stack([sizes, flow.scores.T[rows.T].reshape(len(sizes), -1)])
        kind = numbered(look.tobytes() for look in looks)
        kept = np.unique(kind, return_index=True)[1]
        training = np.zeros((len(kept), len(rows)))
        np.add.at(training, kind, (flow.training[rows, 0] * real).T)
        return rows[:, kept].ravel(), {
            "training": training.T.reshape(-1, 1),
            "mass": np.tile(training.sum(axis=1), len(rows))[:, None],
            "inputs": Table(real[:, kept, None]),
        }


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
