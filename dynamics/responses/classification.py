"""Classification with feedback, as a task: stimuli are the inputs, and categories compete."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from ..tasks import SMALL, Task, conjunction_name, conjunctions
from ..util import Ints, told_apart


class Stimuli:
    """A study's stimuli. Tasks that differ only in the right answers share their scores."""

    def __init__(self, rows: Sequence[Any], features: Sequence[str], max_order: int | None) -> None:
        self.matches, self.conjunctions, names = conjunctions(rows, max_order, features)
        self.names = told_apart(names)
        self._blanks: dict[tuple[str, ...], Task] = {}

    def task(self, categories: tuple[str, ...], answers: Ints) -> Task:
        """`answers` has each stimulus's place in `categories`, or −1 if it is not shown."""
        if categories not in self._blanks:
            self._blanks[categories] = self._blank(categories)
        is_right = answers[:, None] == np.arange(len(categories))
        return self._blanks[categories].with_frequencies(is_right.ravel())

    def _blank(self, categories: tuple[str, ...]) -> Task:
        from scipy import sparse

        paired = [(*c, ("category", name)) for c in self.conjunctions for name in categories]
        scores = sparse.kron(self.matches, np.eye(len(categories)), format="csc")
        task = Task.from_scores(
            scores if np.prod(scores.shape) > SMALL else scores.toarray(),
            training=np.ones(scores.shape[1]),
            inputs=np.repeat(self.names, len(categories)),
            candidates=categories * len(self.names),
            constraints=map(conjunction_name, paired),
        )
        return replace(task, conjunctions=tuple(paired))
