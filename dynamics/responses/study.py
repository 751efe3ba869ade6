"""An experiment's right and wrong answers, with the tasks that they answer."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np

from ..tasks import Task
from ..util import Columns, Floats, Ints, Tabular, as_column, checks, natural_key, numbered

WHOLE_TEST = -1  # as the right item: a pair drawn from the task's test
ALL_OTHERS = -1  # as the wrong item: every other candidate of the input


@dataclass(frozen=True, eq=False, repr=False)
class Study(Tabular):
    """Responses, sorted by person, phase and trial. One person's phase is a *curve*.

    As a table it has a response on each row, and `read_responses` reads that back.

    Attributes
    ----------
    table
        Every column by name, with an entry for each response. Missed trials are left out.
    curve
        Each response's curve, numbered from 0.
    participant, phase
        Of each curve.
    tasks, task_index
        The distinct tasks, and each curve's place among them.
    ends
        How many updates each curve's phase had in all.
    remarks
        The choices that the reader made.

    Examples
    --------
    >>> import dynamics as dy
    >>> dy.simulate_responses(dy.examples.shj(4), people=3, trials=50)
    Study(people=3, curves=3, responses=150)
    """

    table: dict[str, np.ndarray]
    curve: Ints
    participant: np.ndarray
    phase: np.ndarray
    tasks: tuple[Task, ...]
    task_index: Ints
    ends: Floats
    right: Ints  # each response's items, as its task's test numbers them
    wrong: Ints
    remarks: tuple[str, ...] = ()

    @property
    def correct(self) -> Ints:
        return self.table["correct"]

    @property
    def trial(self) -> Ints:
        return self.table["trial"]

    @property
    def updates(self) -> Floats:
        """The training tokens that came before each response, within its phase."""
        return self.table["updates"]

    @cached_property
    def person(self) -> Ints:
        """Each curve's place in `people`."""
        return numbered(self.participant.tolist())

    @cached_property
    def people(self) -> tuple[Any, ...]:
        return tuple(dict.fromkeys(self.participant.tolist()))

    @cached_property
    def position(self) -> Ints:
        """How many phases its person went through before each curve."""
        return np.arange(len(self.person)) - np.searchsorted(self.person, self.person)

    @cached_property
    def spans(self) -> list[slice]:
        """Each curve's responses."""
        edges = np.searchsorted(self.curve, np.arange(len(self.ends) + 1)).tolist()
        return [slice(*pair) for pair in pairwise(edges)]

    @cached_property
    def guess(self) -> Floats:
        """The chance of guessing each response, which is 1 over the number of alternatives."""
        sizes = np.array([len(task.candidates) / len(task.input_names) for task in self.tasks])
        is_classified = (self.right != WHOLE_TEST) & (self.wrong == ALL_OTHERS)
        return np.where(is_classified, 1 / sizes[self.task_index[self.curve]], 0.5)

    def groups(self, by: str | Sequence[Any] = "phase") -> dict[Any, Ints]:
        """The curves of each group, by a column's name or by a label for each curve."""
        if isinstance(by, str):
            names = {name.casefold(): name for name in self.table}
            if by.casefold() not in names:
                raise checks.unknown(by, self.table, "column")
            column = self.table[names[by.casefold()]]
            labels = np.full(len(self.ends), None)
            labels[self.curve] = column
            if (varies := labels[self.curve] != column).any():
                who = self.participant[self.curve[np.argmax(varies)]]
                raise ValueError(
                    f"'{by}' cannot group curves, as it varies within a phase of participant {who}"
                )
        elif len(labels := np.array(by, object)) != len(self.ends):
            raise ValueError(f"by needs a label for each of {len(self.ends)} curves")
        members = defaultdict(list)
        for curve in np.unique(self.curve).tolist():
            members[labels[curve]].append(curve)
        order = sorted(members, key=lambda name: natural_key(str(name)))
        return {name: np.array(members[name]) for name in order}

    def columns(self) -> Columns:
        return {name: as_column(values) for name, values in self.table.items()}

    def __len__(self) -> int:
        return len(self.curve)

    def __repr__(self) -> str:
        return f"Study(people={len(self.people)}, curves={len(self.ends)}, responses={len(self)})"


def require_study(study: object) -> None:
    if not isinstance(study, Study):
        raise ValueError(f"expected a Study, as from read_responses; found {type(study).__name__}")


def criterion_reached(correct: np.ndarray, run: int | None) -> Ints:
    """How many trials each row lasts, if it ends after `run` right answers in a row."""
    count = correct.shape[-1]
    if run is None or run > count:
        return np.full(correct.shape[:-1], count)
    totals = np.cumsum(correct, axis=-1, dtype=np.int32)
    totals[..., run:] -= totals[..., :-run].copy()
    done = totals == run
    return np.where(done.any(axis=-1), done.argmax(axis=-1) + 1, count)
