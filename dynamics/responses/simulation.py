"""An experiment on simulated people."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import chain
from math import ceil
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..discrete import noisy_measures, simulate
from ..model import Learner, MaxEnt, model_of
from ..solvers import Curves, integrate
from ..tasks import Seed, Start, Starts, Task, is_named
from ..util import Floats, checks, dense, numbered, places_of
from .classification import Stimuli
from .joint_weights import JointWeights
from .study import ALL_OTHERS, WHOLE_TEST, Study, criterion_reached

MAX_RESPONSES = 20_000_000


def simulate_responses(
    task: Task | Sequence[Task],
    start: Start | Starts = None,
    *,
    people: int | None = None,
    trials: int | ArrayLike = 100,
    learner: Learner | None = None,
    learning_rate: ArrayLike = 0.1,
    lapse: float = 0.0,
    carry_over: float = 1.0,
    stop_after: int | None = None,
    classify: bool = False,
    sampled: bool = False,
    seed: Seed = 0,
) -> Study:
    """Right and wrong answers from any learner, in the form that `read_responses` gives.

    Parameters
    ----------
    task
        One task, or one for each phase.
    start
        One for everybody, or a row for each person. The default is zeros.
    people
        How many. The default is one for each start or rate that is given, or else 20.
    trials
        How many in each phase, with an update after each. For tests in blocks, give instead the
        number of updates that comes before each trial.
    learner
        `MaxEnt`, `NoisyHG` or `StochasticOT`. The default is the poster's learner.
    learning_rate
        One for everybody, or one for each person.
    lapse, carry_over
        As in `fit_responses`.
    stop_after
        A phase ends after this many right answers in a row.
    classify
        Sort the stimuli of a task from features into legal (1) and illegal (0), in shuffled blocks.
        Otherwise each trial is a forced choice from the task's test.
    sampled
        Whether MaxEnt updates on sampled tokens, as the other learners do, or follows the ODE.
    seed
        Of the random numbers.

    Returns
    -------
    Study
        With participants, phases and trials numbered from 1.

    Examples
    --------
    >>> import dynamics as dy
    >>> task = dy.examples.four_candidates()
    >>> dy.simulate_responses(task, [6, -6, 0, 0], people=5, trials=[0, 0, 100, 100, 200, 200])
    Study(people=5, curves=5, responses=30)
    """
    given = [task] if isinstance(task, Task) else [*task]
    if not given or not all(isinstance(each, Task) for each in given):
        raise ValueError("task must be a Task, or a list with one for each phase")
    tasks, features = _as_classification(given) if classify else (given, {})
    joint, rng, learner = JointWeights(tasks), np.random.default_rng(seed), learner or MaxEnt()
    origins, rates = _population(joint, start, learning_rate, people)
    updates = _schedule(trials, len(rates) * len(tasks))
    lapse = checks.positive(lapse, "lapse", or_zero=True, limit=1)
    carry_over = float(checks.numbers(carry_over, "carry_over", 10))
    stop_after = stop_after if stop_after is None else checks.whole(stop_after, "stop_after")
    shape = len(rates), len(tasks), len(updates)
    correct, right = np.empty(shape, bool), np.full(shape, WHOLE_TEST)
    now, lengths = origins.copy(), np.empty(shape[:2], np.intp)
    for k, (each, places) in enumerate(zip(tasks, joint.places, strict=True)):
        questions, asked = [each], np.zeros((len(rates), len(updates)), np.intp)
        if classify:
            answers = np.flatnonzero(each.frequencies)
            questions = [each.with_test([(j, j ^ 1)]) for j in answers.tolist()]
            blocks = rng.random((len(rates), ceil(len(updates) / len(answers)), len(answers)))
            asked = blocks.argsort().reshape(len(rates), -1)[:, : len(updates)]
            right[:, k] = answers[asked]
        draws, moments = rng.random(asked.shape), np.union1d(updates, updates + 1)
        alike = numbered(row.tobytes() for row in np.column_stack([rates, now[:, places]]))
        for members in places_of(alike).values():
            first = members[0]
            how = (
                learner,
                rates[first],
                moments,
                len(members) if sampled or not isinstance(learner, MaxEnt) else None,
            )
            weights = _weights(each, now[first, places], *how, rng)
            tested = weights[:, np.searchsorted(moments, updates)]
            chances = np.array([_accuracy(q, learner, tested) for q in questions])
            runs = np.arange(len(members)) % len(weights)
            chance = chances[asked[members], runs[:, None], np.arange(len(updates))]
            correct[members, k] = draws[members] < (1 - lapse) * chance + lapse / 2
            lengths[members, k] = criterion_reached(correct[members, k], stop_after)
            last = np.searchsorted(moments, updates[lengths[members, k] - 1] + 1)
            now[np.array(members)[:, None], places] = weights[runs, last]
        now = origins + carry_over * (now - origins)

    person, phase, trial = kept = np.nonzero(np.arange(len(updates)) < lengths[..., None])
    table = {"participant": person + 1, "phase": phase + 1, "trial": trial + 1}
    table |= {"updates": updates[trial]} | {
        name: x[right[kept] // 2] for name, x in features.items()
    }
    table |= {"category": right[kept] % 2} if classify else {}
    curves = np.indices(shape[:2]).reshape(2, -1)
    return Study(
        table=table | {"correct": correct[kept].astype(int)},
        curve=person * len(tasks) + phase,
        participant=curves[0] + 1,
        phase=curves[1] + 1,
        tasks=tuple(tasks),
        task_index=curves[1],
        ends=updates[lengths.ravel() - 1] + 1,
        right=right[kept],
        wrong=np.full(len(person), ALL_OTHERS),
        remarks=("simulated",),
    )


def _population(
    joint: JointWeights, start: Any, learning_rate: ArrayLike, people: int | None
) -> tuple[Floats, Floats]:
    """Each person's start and rate."""
    if hasattr(start, "columns"):
        start = [row for _, row in start.iterrows()]
    is_one = start is None or is_named(start) or not len(start) or np.isscalar(start[0])
    origins = np.array([*map(joint.weights, [start] if is_one else start)])
    rates = np.ravel([checks.positive(x, "learning_rate") for x in np.ravel(learning_rate)])
    counts = {len(origins), len(rates)} - {1} | (
        {checks.whole(people, "people")} if people is not None else set()
    )
    if len(counts) > 1:
        raise ValueError(f"the starts, the rates and people disagree on how many: {sorted(counts)}")
    count = counts.pop() if counts else 20
    checks.affordable(2 * count * origins.shape[1], "these people's weights")
    return origins.repeat(count // len(origins), axis=0), np.resize(rates, count)


def _schedule(trials: Any, curves: int) -> Floats:
    """The updates before each trial."""
    count = len(trials) if np.ndim(trials) else checks.whole(trials, "trials")
    if count * curves > MAX_RESPONSES:
        raise ValueError(f"the limit is {MAX_RESPONSES:,} responses; found {count * curves:,}")
    return checks.moments(trials, "trials") if np.ndim(trials) else np.arange(float(count))


def _as_classification(tasks: list[Task]) -> tuple[list[Task], dict[str, np.ndarray]]:
    """The tasks with two categories, and each feature's value in each stimulus."""
    described = []
    for task in tasks:
        single = [(i, c[0]) for i, c in enumerate(task.conjunctions) if len(c) == 1]
        if not single or len(task.input_names) > 1:
            raise ValueError("classify= needs tasks that were made from features, such as shj(4)")
        fits = dense(task.scores[[i for i, _ in single]]).T
        described.append([dict(single[i][1] for i in np.flatnonzero(row)) for row in fits])
    names = [*described[0][0]]
    if any(each[0].keys() != {*names} for each in described):
        raise ValueError("classify= needs the same features in every phase")
    rows = [[tuple(x[name] for name in names) for x in each] for each in described]
    place = {row: k for k, row in enumerate(sorted({*chain(*rows)}))}
    stimuli, found = Stimuli([*place], names, max(map(len, tasks[0].conjunctions))), []
    for task, own in zip(tasks, rows, strict=True):
        answers = np.full(len(place), -1)
        answers[[place[row] for row in own]] = task.frequencies > 0
        found.append(stimuli.task(("0", "1"), answers))
    return found, dict(zip(names, np.array([*place], object).T, strict=True))


def _weights(
    task: Task,
    start: Floats,
    learner: Learner,
    rate: float,
    moments: Floats,
    runs: int | None,
    rng: np.random.Generator,
) -> Floats:
    """By run and moment. With no number of `runs`, the ODE's one."""
    if runs is None:
        assert isinstance(learner, MaxEnt)
        return integrate(task, start, times=rate * moments, learner=learner).weights[None]
    last = int(moments[-1])
    options: dict[str, Any] = {"updates": last, "saves": last + 1, "seed": int(rng.integers(2**63))}
    found = simulate(task, start, learner=learner, learning_rate=rate, runs=runs, **options)
    return found.weights[:, moments.astype(np.intp)]


def _accuracy(task: Task, learner: Learner, weights: Floats) -> Floats:
    if isinstance(learner, MaxEnt):
        return Curves(np.empty(0), weights, model_of(task, reduce=False)).accuracy
    return noisy_measures(task, learner, weights)[1]
