"""Reading a table of stimuli: their names, their features, and which are legal."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from ..tasks import Side, Source, Task
from ..util import Floats, distinct_rows, told_apart
from .cells import FileFormatError, Grid
from .header import SEARCHED
from .names import NOTE, ROLES, key
from .numerals import is_number
from .records import Records, label
from .sources import TableSource, opened, several

STIMULUS_ROLES = {
    "legal": {"legal", "islegal", "legality", "grammatical", "wellformed", "licit", "attested"},
    "count": {"count", "counts", "frequency", "freq", "tokens"},
    "name": {"name", "stimulus", "stimuli", "stim", "item", "word", "form"},
    "held_out": {"heldout", "holdout", "withheld"},
}
_LEGAL = {"legal", "grammatical", "good", "ok", "licit", "attested"}
_ILLEGAL = {"illegal", "ungrammatical", "bad", "*", "illicit", "unattested"}


class StimulusTableError(FileFormatError):
    """What was given as a tableau is a table of stimuli."""


def refuse_other_tables(grid: Grid) -> None:
    """By position, a table of stimuli or of trials could pass for a tableau."""
    for k, row in enumerate(grid.rows[:SEARCHED]):
        keys = [*map(key, row)]
        if not (ROLES["input"] | ROLES["candidate"]).isdisjoint(keys) or not any(keys[:2]):
            return
        if {"trial", "correct"} <= {*keys}:
            raise grid.error(
                k, None, "this is a table of trials; use the responses command, or read_responses"
            )
        first = [grid.cell(j, int(not keys[0])) for j in range(k + 1, min(k + 200, len(grid.rows)))]
        is_named = not STIMULUS_ROLES["name"].isdisjoint(keys[:2]) and len({*first}) == len(first)
        if not STIMULUS_ROLES["legal"].isdisjoint(keys) and (is_named or "legal" in keys):
            break
        if is_named and all(first) and not STIMULUS_ROLES["count"].isdisjoint(keys):
            break
    else:
        return
    raise StimulusTableError(
        f"line {grid.lines[k]}: this is a table of stimuli; use read_stimuli, or give layout= if "
        "it is a tableau"
    )


def read_stimuli(
    source: TableSource,
    *,
    legal: str = "legal",
    max_order: int | None = None,
    features: Sequence[str] | None = None,
    columns: Mapping[str, str | int] | None = None,
    drop: str | Iterable[str | int] = (),
    sheet: str | int | None = None,
) -> Task:
    """A task from a table of stimuli, with a constraint for each conjunction of feature values.

    Parameters
    ----------
    source
        A text file, a workbook or a data frame, with a stimulus on each row. A column `name` names
        them. Those marked in a column `held_out` are kept out of training, and make up the test.
    legal
        The column that marks the legal stimuli, or counts how often each is shown. Without one of
        that name, a column `count` or `frequency` serves.
    max_order
        The most features in one constraint. By default, all.
    features
        Their columns. By default every other column, except notes and labels.
    columns
        From `name`, `legal`, `count` and `held_out` to the table's own names.
    drop
        Columns to leave out.
    sheet
        Of a workbook.

    Returns
    -------
    Task
        Its test sets the legal stimuli against the illegal ones.

    Examples
    --------
    >>> import dynamics as dy, pandas as pd
    >>> table = {"name": ["pa", "ba", "pi", "bi"], "voice": [*"-+-+"], "high": [*"--++"]}
    >>> dy.read_stimuli(pd.DataFrame(table | {"legal": [1, 0, 1, 0]}), max_order=1).constraints
    ('[]', '[voice:+]', '[voice:-]', '[high:+]', '[high:-]')
    """
    given = {**({} if legal == "legal" else {"legal": legal}), **(columns or {})}
    with opened(source, sheet) as grid:
        records = Records(grid, STIMULUS_ROLES, (), given)
        roles, header = records.roles, records.header
        is_legal, counts, origin = _training(records)
        places, left_out = _features(records, features, drop)
        values = [records.labels(i) for i in places]
        rows = np.transpose([np.array(x.names)[x.codes] for x in values])
        names = records.labels(roles["name"], exact=True) if "name" in roles else None
        held = np.zeros(len(rows), bool)
        if "held_out" in roles:
            words = {"x", "test", "held out", "held-out", "novel"}, {"train", "training"}
            held = records.marks(roles["held_out"], *words, blank=0) > 0

        same, firsts = distinct_rows(*(x.codes for x in [names or values[0], *values]))
        for facts in is_legal, held:
            if (clash := facts != facts[firsts[same]]).any():
                k = int(np.argmax(clash))
                problem = (
                    f"this stimulus is marked otherwise on line {records.line(firsts[same[k]])}"
                )
                raise records.error(k, None, problem)
        kept, counts = np.sort(firsts), np.bincount(same, counts)[same]
        is_legal, held = is_legal[kept], held[kept]
        if not (counts[kept] * ~held).any():
            raise FileFormatError("no stimulus is legal and trains, so there is nothing to learn")
        named = (
            {}
            if names is None
            else {"candidates": told_apart([names.names[k] for k in names.codes[kept]])}
        )
        options: dict[str, Any] = {"max_order": max_order, "training": counts[kept], **named}
        if "legal" in roles and "count" in roles and is_legal.any() and not is_legal.all():
            options |= {"positive": is_legal * 1.0, "negative": ~is_legal * 1.0}
        task = Task.from_features(rows[kept], features=[*map(header.name, places)], **options)
        task = _holding_out(task, is_legal, held) if held.any() else task
    remark = f"features {', '.join(map(header.name, places))}"
    read = Source(origin, left_out=left_out, merged=len(rows) - len(kept), remarks=(remark,))
    return replace(task, layout="stimuli", source=read)


def _training(records: Records) -> tuple[np.ndarray, Floats, str]:
    """Which are legal, how often each is shown, and where that came from."""
    roles, column = records.roles, records.roles.get("legal", records.roles.get("count"))
    if column is None:
        problem = "no column is called 'legal' or 'count'; say which with --legal NAME (legal=)"
        raise records.grid.error(records.header.row, None, problem)
    cells = records.mapped(column, label)[1]
    if all(map(is_number, cells)) and not {*cells} <= {"1", "*", "", "-1"}:
        counts = records.amounts(column)
    else:  # a linguist may mark only the legal ones, or star only the others
        unmarked = float("*" in cells) if len({*cells}) == 2 else None
        counts = records.marks(column, _LEGAL | {"x"}, _ILLEGAL | {"-1"}, blank=unmarked)
    column = roles.get("count", column)
    shown = records.amounts(column, blank=True) if {"legal", "count"} <= {*roles} else counts
    return counts > 0, shown, records.header.title(column)


def _features(
    records: Records, features: Sequence[str] | None, drop: str | Iterable[str | int]
) -> tuple[list[int], dict[str, str]]:
    """Their columns, and why each of the others is left out."""
    header, left_out = records.header, {}
    chosen, dropped = ({*map(header.find, several(x))} for x in (features, drop))
    for i in records.others():
        distinct = len(records.mapped(i, str)[1])
        if i in dropped or (chosen and i not in chosen):
            left_out[i] = "dropped"
        elif not chosen and NOTE.fullmatch(key(header.name(i))):
            left_out[i] = "a note"
        elif not chosen and distinct == len(records.rows) > 3:  # it would only name the stimuli
            left_out[i] = "a label"
    if not (places := [i for i in records.others() if i not in left_out]):
        raise records.grid.error(
            header.row, None, "no column of features is left; name them with --features (features=)"
        )
    return places, {header.title(i): why for i, why in left_out.items()}


def _holding_out(task: Task, is_legal: np.ndarray, held: np.ndarray) -> Task:
    """The test is on the held-out stimuli. Where they lack a side, the others supply it."""
    right, wrong = (
        np.flatnonzero(x & held if (x & held).any() else x) for x in (is_legal, ~is_legal)
    )
    if not wrong.size:
        raise FileFormatError("no stimulus is illegal, so the held-out ones cannot be tested")
    task = task.with_test([(right[0], wrong[0])], held_out=np.flatnonzero(held))
    item = np.argsort(np.argsort(held, kind="stable"))  # those held out are numbered last
    sides = [Side(item[x], np.full(len(x), 1 / len(x)), 0 * x) for x in (right, wrong)]
    return replace(task, test=replace(task.test, right=sides[0], wrong=sides[1]))
