"""Putting a table's trials in order: by person, by phase, and by the training before them."""

from __future__ import annotations

import re
from typing import NamedTuple

import numpy as np

from ..files import ADVICE, Labels, Records
from ..util import Floats, Ints, distinct_rows


class Trials(NamedTuple):
    """Entries are in the table's own order, and `order` sorts them."""

    order: Ints
    curve: Ints
    people: Labels
    phases: Labels
    number: Ints
    updates: Floats
    remarks: list[str]

    @property
    def firsts(self) -> Ints:
        """A record of each curve."""
        return np.unique(self.curve, return_index=True)[1]


def arrange(records: Records) -> Trials:
    roles, count = records.roles, len(records.rows)
    people, phases = (
        records.labels(roles["participant"]).in_order(),
        Labels(np.zeros(count, int), ["1"]),
    )
    if "phase" in roles:
        phases = records.labels(roles["phase"]).in_order()
    number = _trial_numbers(records)
    curve, firsts = distinct_rows(people.codes, phases.codes)
    _refuse_repeats(records, curve, number)

    lowest, highest = _ranges(curve, number)
    person, remarks = people.codes[firsts], []
    sequence = np.lexsort((lowest, person))
    follows = np.diff(person) == 0
    runs_on = follows.any() and (lowest[sequence[1:]] > highest[sequence[:-1]])[follows].all()
    if not runs_on and _are_numbered(phases.names):
        sequence = np.arange(len(firsts))
    elif not runs_on:
        sequence = np.lexsort((firsts, person))
        lasts = _ranges(curve, np.arange(count))[1]
        if (mixed := follows & (firsts[sequence[1:]] < lasts[sequence[:-1]])).any():
            problem = "this person's phases are mixed, so their order is unknown; number them"
            raise records.error(firsts[sequence[1:]][np.argmax(mixed)], roles["phase"], problem)
        remarks += ["phases are in the order of their rows"] * bool(follows.any())
    curve, highest = np.argsort(sequence)[curve], highest[sequence]

    if "updates" in roles:
        updates = records.amounts(roles["updates"])
    else:
        before = np.full(len(firsts), min(number.min(), 1))
        remarks += ["trials count from 0"] * (not before[0])
        if runs_on:
            before[1:][follows] = highest[:-1][follows] + 1
            remarks.append("trial numbers run on from phase to phase")
        updates = (number - before[curve]).astype(float)
    order = np.lexsort((number, curve))
    if (falls := (np.diff(updates[order]) < 0) & (np.diff(curve[order]) == 0)).any():
        problem = "there are fewer updates here than at the trial before"
        raise records.error(order[np.argmax(falls) + 1], roles["updates"], problem)
    return Trials(order, curve, people, phases, number, updates, remarks)


def _trial_numbers(records: Records) -> Ints:
    column = records.roles["trial"]
    number = records.amounts(column)
    if (bad := (number % 1 > 0) | (number > 1e9)).any():
        problem = f"a trial's number must be whole, up to 1e9; found {number[np.argmax(bad)]:g}"
        raise records.error(int(np.argmax(bad)), column, problem)
    return number.astype(np.intp)


def _refuse_repeats(records: Records, curve: Ints, number: Ints) -> None:
    kind, firsts = distinct_rows(curve, number)
    if len(firsts) < len(kind):
        again = int(np.argmax(firsts[kind] != np.arange(len(kind))))
        problem = (
            f"this participant's trial {number[again]} is already on line "
            f"{records.line(firsts[kind[again]])}"
        )
        hint = f"; if there are phases, {ADVICE.format('phase')}" * ("phase" not in records.roles)
        raise records.error(again, records.roles["trial"], problem + hint)


def _ranges(curve: Ints, values: Ints) -> tuple[Ints, Ints]:
    lowest, highest = np.full(curve.max() + 1, values.max()), np.zeros(curve.max() + 1, np.intp)
    np.minimum.at(lowest, curve, values)
    np.maximum.at(highest, curve, values)
    return lowest, highest


def _are_numbered(names: list[str]) -> bool:
    """Whether they differ only in a number, as 'day 1' and 'day 2' do."""
    return len({re.sub(r"[\d.]+", "0", name.casefold()) for name in names}) == 1
