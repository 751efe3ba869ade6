"""Reading a table of responses."""

from __future__ import annotations

import re
from collections.abc import Hashable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from ..files import ADVICE, Records, TableSource, key, label, opened, several
from ..model import model_of
from ..tasks import Names, Task
from ..util import Ints, checks, counted, distinct_rows, numbered, told_apart
from .classification import Stimuli
from .study import ALL_OTHERS, WHOLE_TEST, Study
from .trials import Trials, arrange

RESPONSE_ROLES = {
    "participant": {
        *("participant", "participantid", "subject", "subjectid", "subj", "person", "ppt", "pid"),
        *("participants", "subjects", "subjectnr", "sub"),
    },
    "trial": {"trial", "trials", "trialnumber", "trialnum", "trialno", "trialnr", "trialindex"},
    "correct": {"correct", "iscorrect", "corr", "accuracy", "acc"},
    "phase": {"phase"},
    "updates": {"updates"},
    "category": {"category", "correctcategory", "cat"},
    "input": {"input"},
    "right": {"right"},
    "wrong": {"wrong"},
}
_FEATURE = re.compile(r"(f|feat|feature|dim|dimension)\d+")


class _Questions(NamedTuple):
    """What was asked: each curve's task, and each record's items."""

    tasks: list[Task]
    task_index: Ints
    right: Ints
    wrong: Ints
    remark: str


def read_responses(
    source: TableSource,
    *,
    features: Sequence[str] | None = None,
    task: Task | Mapping[Hashable, Task] | None = None,
    columns: Mapping[str, str | int] | None = None,
    max_order: int | None = None,
    sheet: str | int | None = None,
) -> Study:
    """A study from a table with a trial on each row. docs/people.md has the rules.

    Parameters
    ----------
    source
        A text file, a workbook or a data frame. It has `participant`, `trial` and `correct`, and
        perhaps `phase` and `updates`. Other columns are kept, for grouping.
    features
        For classification: the columns that describe a stimulus, whose right answer is in
        `category`. By default those called f1, f2 and so on.
    task
        For forced choices: the task, or one for each phase by name. The columns `input`, `right`
        and `wrong` may say which pair was offered. Otherwise it was any pair of the task's test.
    columns
        From those names to the table's own.
    max_order
        For classification: the most features in one constraint. By default, all.
    sheet
        Of a workbook.

    Returns
    -------
    Study
        For `fit_responses` and `judge_responses`.

    Examples
    --------
    >>> import dynamics as dy, pandas as pd
    >>> trials = {"subject": 1, "trial": [1, 2, 3], "correct": ["no", "yes", "yes"]}
    >>> trials |= {"size": ["big", "small", "big"], "category": ["A", "B", "A"]}
    >>> study = dy.read_responses(pd.DataFrame(trials), features=["size"])
    >>> study.tasks[0].constraints[2:4]
    ('[size:big category:A]', '[size:big category:B]')
    """
    if task is not None and (features is not None or max_order is not None):
        raise ValueError("give features= for classification or task= for forced choices, not both")
    with opened(source, sheet) as grid:
        records = Records(grid, RESPONSE_ROLES, ("participant", "trial", "correct"), columns)
        words = {"correct", "right", "hit"}, {"incorrect", "wrong", "error"}
        correct = records.marks(records.roles["correct"], *words, blank=np.nan)
        trials = arrange(records)
        if task is None:
            asked = _classifications(records, trials, features, max_order)
        else:
            asked = _forced_choices(records, trials, task)
        if not (kept := trials.order[~np.isnan(correct[trials.order])]).size:
            raise records.error(0, records.roles["correct"], "no trial has a response")
        table = {
            "participant": trials.people.column(),
            "phase": trials.phases.column(),
            "trial": trials.number,
            "updates": trials.updates,
        }
        rest = {role: i for role, i in records.roles.items() if role not in (*table, "correct")}
        others = records.others()
        names = told_apart([*table, "correct", *rest, *map(records.header.name, others)])
        for name, i in zip(names[len(table) + 1 :], [*rest.values(), *others], strict=True):
            table[name] = records.labels(i, blanks=True, exact=name in rest).column()
    ends = np.zeros(len(asked.task_index))
    np.maximum.at(ends, trials.curve, trials.updates + 1)
    firsts, missed = trials.firsts, len(correct) - len(kept)
    return Study(
        table={name: x[kept] for name, x in table.items()} | {"correct": correct[kept].astype(int)},
        curve=trials.curve[kept],
        participant=table["participant"][firsts],
        phase=table["phase"][firsts],
        tasks=tuple(asked.tasks),
        task_index=asked.task_index,
        ends=ends,
        right=asked.right[kept],
        wrong=asked.wrong[kept],
        remarks=(asked.remark, *trials.remarks, *[counted(missed, "missed trial")] * (missed > 0)),
    )


def _feature_columns(records: Records, features: Sequence[str] | None) -> list[int]:
    header = records.header
    if features is not None:
        places = [*map(header.find, several(features))]
    else:
        places = [i for i in records.others() if _FEATURE.fullmatch(key(header.name(i)))]
    if not places:
        problem = (
            "name the columns of features with --features (features=), or give the task of a "
            "forced choice with --task (task=)"
        )
    elif "category" not in records.roles:
        problem = f"no column is called 'category'; {ADVICE.format('category')}"
    elif len({*places} & {*records.others()}) < len(places):
        problem = "each feature must be a column of its own, with no other role"
    else:
        return places
    raise records.grid.error(header.row, None, problem)


def _classifications(
    records: Records, trials: Trials, features: Sequence[str] | None, max_order: int | None
) -> _Questions:
    places, column = _feature_columns(records, features), records.roles.get("category", 0)
    values, names = (
        [records.labels(i).in_order() for i in places],
        [*map(records.header.name, places)],
    )
    stimulus, firsts = distinct_rows(*(x.codes for x in values))
    stimuli = Stimuli([[x.names[x.codes[k]] for x in values] for k in firsts], names, max_order)
    categories = records.labels(column, fold_letters=True).in_order()
    shown, first_shown = distinct_rows(trials.curve, stimulus)
    if (clash := categories.codes != categories.codes[first_shown[shown]]).any():
        k = int(np.argmax(clash))
        earlier = first_shown[shown[k]]
        problem = (
            f"the stimulus {stimuli.names[stimulus[k]]} has another category on line "
            f"{records.line(earlier)}, for the same participant and phase"
        )
        raise records.error(k, column, problem)

    phase = trials.phases.codes[trials.firsts]
    checks.affordable(len(phase) * len(firsts), "this study's tasks")
    answers = np.full((len(phase), len(firsts)), -1)
    answers[trials.curve, stimulus] = categories.codes
    tasks, task_index, known = list[Task](), np.empty(len(phase), np.intp), dict[bytes, int]()
    sizes = np.empty(len(phase), np.intp)
    for curve, row in enumerate(answers):
        offered = np.unique(row[row >= 0])
        if len(offered) < 2:  # too short a curve to show what else was on offer
            offered = np.unique(categories.codes[trials.phases.codes == phase[curve]])
        if len(offered) < 2:
            raise records.error(trials.firsts[curve], column, "this phase has only one category")
        row[row >= 0] = np.searchsorted(offered, row[row >= 0])
        if (look := row.tobytes() + offered.tobytes()) not in known:
            known[look] = len(tasks)
            tasks.append(stimuli.task(tuple(categories.names[c] for c in offered), row))
        task_index[curve], sizes[curve] = known[look], len(offered)
    right = stimulus * sizes[trials.curve] + answers[trials.curve, stimulus]
    remark = f"classification of {len(firsts):,} stimuli by {', '.join(names)}"
    return _Questions(tasks, task_index, right, np.full(len(right), ALL_OTHERS), remark)


def _forced_choices(
    records: Records, trials: Trials, task: Task | Mapping[Hashable, Task]
) -> _Questions:
    phases, roles = trials.phases, records.roles
    tasks = [task] * len(phases.names)
    if isinstance(task, Mapping):
        given = {label(str(name)).casefold(): each for name, each in task.items()}
        for k, name in enumerate(phases.names):
            if name.casefold() not in given:
                problem = f"phase '{name}' has no task; there are tasks for {', '.join(given)}"
                raise records.error(int(np.argmax(phases.codes == k)), roles.get("phase"), problem)
        tasks = [given[name.casefold()] for name in phases.names]
    checked = [model_of(each).task for each in tasks]  # type: ignore[arg-type]
    distinct, task_index = [*dict.fromkeys(checked)], numbered(checked)[phases.codes]
    items, remark = np.full((2, len(task_index)), WHOLE_TEST), "forced choices on the whole test"
    if ("right" in roles) != ("wrong" in roles):
        raise records.grid.error(records.header.row, None, "a pair needs both 'right' and 'wrong'")
    if "right" in roles:
        items, remark = _pairs(records, distinct, task_index), "forced choices on the listed pairs"
    return _Questions(distinct, task_index[trials.firsts], items[0], items[1], remark)


def _pairs(records: Records, tasks: list[Task], task_index: Ints) -> Ints:
    """Each record's right item, above its wrong one."""
    roles = [role for role in ("right", "wrong", "input") if role in records.roles]
    texts = [records.labels(records.roles[role], blanks=True, exact=True) for role in roles]
    kind, firsts = distinct_rows(task_index, *(x.codes for x in texts))
    found = np.full((2, len(firsts)), WHOLE_TEST)
    lookups = [
        Names([*map(label, t.candidates)], [label(str(x)) for x in t.inputs], t.overt)
        for t in tasks
    ]
    for k in np.sort(firsts):
        right, wrong, *given = (x.names[x.codes[k]] for x in texts)
        task, names = tasks[task_index[k]], lookups[task_index[k]]
        if not (right or wrong):
            continue
        new = [*task.test.held_out]
        is_placed = any(given) and len(task.input_names) > 1
        pair = [(given[0], x) if is_placed and x not in new else x for x in (right, wrong)]
        try:
            places = names.pairs([pair], task.forms, new)[0][:, 0]
        except ValueError as problem:
            raise records.error(k, None, str(problem)) from None
        if places[0] == places[1]:
            raise records.error(k, None, f"'{right}' is both right and wrong")
        held_out = task.forms.max() + 1 + places - len(task.forms)
        found[:, kind[k]] = np.where(
            places < len(task.forms), task.forms.take(places, mode="clip"), held_out
        )
    return found[:, kind]
