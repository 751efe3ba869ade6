"""Stages: what the learner says for each input over time, and which weights decide it."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from dynamics.model import MaxEnt, runs_of
from dynamics.solvers import Trajectory
from dynamics.tasks import Start, Task
from dynamics.util import (
    Columns,
    Floats,
    Ints,
    Result,
    Tabular,
    counted,
    dense,
    listed,
    shortened,
    time_span,
)

from ..peaks import whole_run
from .crossings import crossings, form_probabilities, sampling_times

CLEAR_LEAD = 1e-6  # of one probability over another, as a share: less may be a tie in the limit


@dataclass(frozen=True, repr=False)
class Change(Result):
    """A moment at which the likeliest output for an input changes.

    Attributes
    ----------
    time, input
        When, and for which.
    before, after
        The outputs. Those that tie are joined by ``~``.
    winners, losers
        The constraints that prefer `after`, and `before`, each with its margin in violations. Their
        weighted sums cross at this moment.

    Examples
    --------
    >>> import dynamics as dy, phase as ph
    >>> task = dy.examples.dutch_syllables()
    >>> change = ph.stages(task, [100, 100, 100, 100, 0])[-1]
    >>> change.winners, change.losers
    ({'Faith': 1.0}, {'*ComplexOnset': 1.0})
    """

    time: float
    input: str
    before: str
    after: str
    winners: dict[str, float]
    losers: dict[str, float]


@dataclass(frozen=True, eq=False, repr=False)
class Stages(Tabular):
    """What a learner says over time: a sequence of `Change`, a table, and a page when printed.

    Attributes
    ----------
    first
        The likeliest output for each input as learning begins.
    changes
        In time order.

    Examples
    --------
    >>> import dynamics as dy, phase as ph
    >>> task = dy.examples.dutch_syllables()
    >>> ph.stages(task, [100, 100, 100, 100, 0]).said_at(100)["CCVC"]
    'CVC'
    """

    first: dict[str, str]
    changes: list[Change]

    def __iter__(self) -> Iterator[Change]:
        return iter(self.changes)

    def __len__(self) -> int:
        return len(self.changes)

    def __getitem__(self, index: int) -> Change:
        return self.changes[index]

    def said_at(self, t: float) -> dict[str, str]:
        """The likeliest output for each input at time `t`."""
        return self.first | {change.input: change.after for change in self if change.time <= t}

    def columns(self) -> Columns:
        return {
            "time": np.array([*np.zeros(len(self.first)), *(change.time for change in self)]),
            "input": [*self.first, *(change.input for change in self)],
            "before": [""] * len(self.first) + [change.before for change in self],
            "after": [*self.first.values(), *(change.after for change in self)],
            "cause": [""] * len(self.first) + [cause([change]) for change in self],
        }

    def alike(self, most: int) -> list[list[Change]]:
        """The changes in about `most` sets that have one cause, in time order."""
        for key in _exact_cause, _constraints, _leading_winner:
            sets = defaultdict(list)
            for change in self:
                sets[key(change)].append(change)
            if len(sets) <= most:
                break
        return [*sets.values()]

    def lines(self, most: int = 20, learning_rate: float | None = None) -> list[str]:
        """A line for each set of changes; of too many, for the `most` largest."""
        sets = self.alike(most)
        shown = sorted(sorted(sets, key=len, reverse=True)[:most], key=lambda x: x[0].time)
        lines = []
        for changes in shown:
            times = time_span(changes[0].time, changes[-1].time, learning_rate)
            said = (f"{self._of(c.input)}→ {shortened(c.after)}" for c in changes)
            opening = f"{times}, {cause(changes)}: "
            lines.append(opening + listed(said, len(changes), 97 - len(opening)))
        if left := len(self) - sum(map(len, shown)):
            lines.append(f"and {counted(left, 'other change')}")
        return lines

    def opening(self, width: int = 80) -> str:
        """What the learner says at first."""
        outputs = Counter(self.first.values())
        if len(outputs) == 1:
            return shortened(next(iter(outputs)), 60) + " for every input" * (len(self.first) > 1)
        said = (
            f"{self._of(x)}{'→ ' * (len(self.first) > 1)}{shortened(output)}"
            for x, output in self.first.items()
        )
        return listed(said, len(self.first), width)

    def _of(self, name: str) -> str:
        return f"{shortened(name)} " if len(self.first) > 1 else ""

    def __repr__(self) -> str:
        return "\n".join([f"At first: {self.opening()}", *self.lines()])


def _exact_cause(change: Change) -> tuple[Any, ...]:
    return *_constraints(change), f"{change.time:.3g}"


def _constraints(change: Change) -> tuple[Any, ...]:
    return tuple(change.winners), tuple(change.losers)


def _leading_winner(change: Change) -> tuple[Any, ...]:
    return (next(iter(change.winners), ""),)


def cause(changes: Sequence[Change]) -> str:
    """Which weights cross, in words."""
    one = changes[0]
    exact = len({*map(_exact_cause, changes)}) == 1
    unit = min([*one.winners.values(), *one.losers.values()], default=1)

    def total(side: dict[str, float]) -> str:
        times = (f"{x / unit:.3g} × " * (exact and x > 1.001 * unit) for x in side.values())
        terms = [factor + shortened(name, 16) for factor, name in zip(times, side, strict=True)]
        return " + ".join(terms[:2]) + " + …" * (len(terms) > 2)

    if not (one.winners or one.losers):
        return "the parses' shares shift"
    if len({*map(_constraints, changes)}) > 1:
        return (
            f"{shortened(_leading_winner(one)[0], 16)} passes its rivals"
            if one.winners
            else "weights pass 0"
        )
    if one.winners and one.losers:
        return f"{total(one.winners)} passes {total(one.losers)}"
    return (
        f"{total(one.winners)} rises above 0"
        if one.winners
        else f"{total(one.losers)} falls below 0"
    )


def stages(
    task: Task, start: Start = None, *, learner: MaxEnt | None = None, until: float | None = None
) -> Stages:
    """When each input's likeliest output changes, to what, and which weights cross.

    Parameters
    ----------
    task
        What is to be learned.
    start
        The weights at t = 0: an array, or a mapping from constraint names with the rest 0.
    learner
        Any prior or floor. The default is the poster's learner, which has neither.
    until
        How far to look. By default, until learning is long over.

    Returns
    -------
    Stages
        With hidden structure, the outputs are overt forms.

    Examples
    --------
    >>> import dynamics as dy, phase as ph
    >>> task = dy.examples.dutch_syllables()
    >>> ph.stages(task, [100, 100, 100, 100, 0])
    At first: CV for every input
    t = 81.4, Faith passes *Coda: ...
    t = 149, Faith passes Onset: ...
    """
    return stages_of(whole_run(task, start, learner, until))


def stages_of(run: Trajectory) -> Stages:
    """Within the span of a finished run."""
    task, times = run.task, sampling_times(run)
    p, firsts = form_probabilities(run.model, run.path(times))
    inputs = runs_of(task.input_index[firsts])
    outputs = [str((task.overt or task.candidates)[j]) for j in firsts]

    def likeliest(k: int) -> Ints:
        top = np.maximum.reduceat(p[k], inputs.firsts)[inputs.member_of]
        places = np.where(p[k] >= top * (1 - CLEAR_LEAD / 1000), np.arange(len(top)), len(top))
        return np.minimum.reduceat(places, inputs.firsts)

    def name(form: int, k: int) -> str:
        """With any that are level with it at that time."""
        x = inputs.member_of[form]
        rivals = np.arange(inputs.firsts[x], np.searchsorted(inputs.member_of, x, "right"))
        level = rivals[np.abs(p[k, rivals] - p[k, form]) <= CLEAR_LEAD / 1000 * p[k, form]]
        return " ~ ".join(dict.fromkeys(outputs[j] for j in level[:4]))

    # A tie at the start is broken at once, so the first stage is whatever comes out of it.
    opening = min(1, len(times) - 1)
    leader = likeliest(opening)
    said, ahead, events = [name(form, opening) for form in leader], 0 * leader + opening, []
    first = dict(zip(map(str, task.input_names), said, strict=True))
    for k in range(opening + 1, len(times)):
        best = likeliest(k)
        ahead[best == leader] = k
        for x in np.flatnonzero(p[k, best] > p[k, leader] * (1 + CLEAR_LEAD)):
            still = np.flatnonzero(p[ahead[x] : k, leader[x]] >= p[ahead[x] : k, best[x]])
            events.append((ahead[x] + still.max(initial=0), leader[x], best[x], k))
            leader[x], ahead[x] = best[x], k
    steps, old, new, seen = np.array(events, int).reshape(-1, 4).T
    when = crossings(
        times, steps, lambda k: np.log(p[k, new].clip(1e-300) / p[k, old].clip(1e-300))
    )

    changes, weights = [], run.path(when)
    for e in np.argsort([float(f"{t:.5g}") for t in when], kind="stable"):
        x = inputs.member_of[new[e]]
        before, said[x] = said[x], name(new[e], seen[e])
        sides = _deciding(task, weights[e], firsts[old[e]], firsts[new[e]])
        changes.append(Change(float(when[e]), str(task.input_names[x]), before, said[x], *sides))
    return Stages(first, changes)


def _deciding(
    task: Task, weights: Floats, old: int, new: int
) -> tuple[dict[str, float], dict[str, float]]:
    """The constraints that prefer the new output, and the old, with margins, heaviest first."""

    def best_parse(j: int) -> Floats:
        parses = dense(
            task.scores[:, np.flatnonzero(task.forms == task.forms[j]) if task.hidden else [j]]
        )
        return parses[:, np.argmax(weights @ parses)]

    margins = best_parse(new) - best_parse(old)
    order = np.argsort(-np.abs(margins * weights).round(6), kind="stable")
    winners, losers = (
        {task.constraints[i]: float(abs(margins[i])) for i in order if sign * margins[i] > 0}
        for sign in (1, -1)
    )
    return winners, losers
