"""Peaks from many starts."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, fields
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dynamics.batch import choose_engine, lane_measure
from dynamics.model import MaxEnt, Model, model_of
from dynamics.tasks import Starts, Task
from dynamics.util import Columns, Floats, Ints, Tabular, Workers, checks, named_columns, run_jobs

from ..peaks import Findings, Peak, horizon
from .jobs import Job, SweepWorker
from .proportions import Share

FIELDS = tuple(f.name for f in fields(Findings) if f.name != "measure")
FLAGS = ("abrupt", "certified", "recovery", "on_jump")


@dataclass(frozen=True, repr=False, eq=False)
class Sweep(Findings[Floats, NDArray[np.bool_]], Tabular):
    """The fields of a `Peak` as arrays, with an entry for each start. ``sweep[i]`` is a `Peak`.

    Attributes
    ----------
    starts, task
        What was swept.

    Examples
    --------
    >>> import dynamics as dy, phase as ph
    >>> task = dy.examples.four_candidates()
    >>> ph.sweep(task, [[0, 0, 0, 0], [6, -6, 0, 0]]).abrupt
    array([False,  True])
    """

    starts: Floats = field(repr=False)
    task: Task = field(repr=False)

    def __len__(self) -> int:
        return len(self.time)

    def __getitem__(self, row: int) -> Peak:
        return Peak(**{n: getattr(self, n)[row].item() for n in FIELDS}, measure=self.measure)

    def share(self, kind: str = "abrupt") -> Share:
        """The share of the starts that is of some kind.

        Those that are ``"abrupt"`` are a ``"recovery"`` or ``"without_fall"``. The last are
        ``"clear"`` if the rate at least doubles, and otherwise ``"slight"``. Or ``"certified"``.
        """
        without_fall, slight = self.abrupt & ~self.recovery, self.ratio < 2
        kinds = {
            "abrupt": self.abrupt,
            "recovery": self.recovery,
            "without_fall": without_fall,
            "clear": without_fall & ~slight,
            "slight": without_fall & slight,
            "certified": self.certified,
        }
        return Share(int(kinds[checks.one_of(kind, kinds, "kind")].sum()), len(self))

    def columns(self) -> Columns:
        found = {name: getattr(self, name) for name in FIELDS}
        return {**found, **named_columns("start", self.task.constraints, self.starts)}


def sweep(
    task: Task,
    starts: Starts,
    *,
    measure: str = "log_odds",
    learner: MaxEnt | None = None,
    until: float | None = None,
    executor: Workers = None,
    compiled: bool | None = None,
    progress: Callable[[int], object] | None = None,
) -> Sweep:
    """`find_peak` from many starts at once.

    Parameters
    ----------
    task
        What is to be learned.
    starts
        One start in each row. A data frame goes by its column names.
    measure
        ``"log_odds"``, ``"accuracy"`` or ``"production"``.
    learner
        Any prior or floor. The default is the poster's learner, which has neither.
    until
        As for `find_peak`.
    executor
        Any ``concurrent.futures.Executor``, or a Dask client. By default, all the cores here.
    compiled
        Whether to use JAX. By default it is used for large jobs only.
    progress
        Called with the number of starts just finished.

    Returns
    -------
    Sweep
        A peak's fields as arrays.

    Examples
    --------
    >>> import dynamics as dy, phase as ph
    >>> task = dy.examples.four_candidates()
    >>> print(ph.sweep(task, dy.noisy_starts(task, 3, 200)).share("abrupt"))
    31.0% (95% interval 25.0% to 37.7%)
    """
    options: dict[str, Any] = {"executor": executor, "compiled": compiled, "progress": progress}
    return sweep_part(model_of(task, learner), starts, [measure], until, **options)[0]


def sweep_part(
    model: Model,
    starts: Starts,
    measures: Sequence[str],
    until: float | None,
    *,
    whole_job: int | None = None,
    executor: Workers = None,
    compiled: bool | None = None,
    progress: Callable[[int], object] | None = None,
) -> list[Sweep]:
    """`sweep` for each measure from one integration, as a call among about `whole_job` starts."""
    measured, rows = [*map(model.measured, measures)], model.starts(starts)
    on_lanes = [lane_measure(model, name) for name in measures]
    engine = choose_engine(model, len(rows), compiled, measures=on_lanes, whole_job=whole_job)
    end = horizon(measured[0], until)
    worker = SweepWorker(measured, on_lanes, model.basis, model.stretch, end, engine)
    found = [
        {x: np.empty(len(rows), bool if x in FLAGS else float) for x in FIELDS} for _ in measures
    ]
    kept = np.empty_like(rows)

    def store(where: Any, findings: list[dict[str, Any]], finished: int) -> None:
        kept[where] = rows[where]  # a part at a time, so that no core waits for the copy
        for columns, own in zip(found, findings, strict=True):
            for name, values in own.items():
                columns[name][where] = values
        if progress is not None:
            progress(finished)

    def run_pass(places: Sequence[Any], lanes: Sequence[Floats | None]) -> tuple[Ints, Floats]:
        """Runs a job for each slice or list of rows. Returns those unfinished, and their lanes."""
        jobs = (Job(rows[where], each) for where, each in zip(places, lanes, strict=True))
        threads = worker.engine.threaded and len(places) > 1
        results = run_jobs(worker.on_lanes, jobs, executor, threads=threads)
        remains = []
        for where, (findings, slow, rest) in zip(places, results, strict=True):
            store(where, findings, len(findings[0]["time"]) - len(slow))
            remains.append((where.start + slow if isinstance(where, slice) else where[slow], rest))
        return np.concatenate([slow for slow, _ in remains]), np.hstack([r for _, r in remains])

    left: Any = range(len(rows))
    lanes = None
    if engine is not None and (parts := engine.jobs(len(rows))):
        left, lanes = run_pass(parts, [None] * len(parts))
        if parts := engine.jobs(len(left), least=3):
            left, lanes = run_pass([left[k] for k in parts], [lanes[:, k] for k in parts])

    # What lanes cannot finish is stiff, and goes to an implicit solver.
    rest = (Job(rows[k], None if lanes is None else lanes[:, i]) for i, k in enumerate(left))
    for k, findings in zip(
        left, run_jobs(worker.alone, rest, executor, threads=False), strict=True
    ):
        store(k, findings, 1)
    return [
        Sweep(**x, measure=name, starts=kept, task=model.task)
        for name, x in zip(measures, found, strict=True)
    ]
