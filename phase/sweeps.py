"""Peaks from many starts."""

from collections.abc import Callable
from dataclasses import dataclass, field, fields
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dynamics import checks
from dynamics.arrays import Floats
from dynamics.engine import Engine, choose_engine, unfinished
from dynamics.lanes import Lanes, Problem, unpacked
from dynamics.learners import MaxEnt
from dynamics.measures import Accuracy, fits_lanes
from dynamics.model import Gauge, model_of
from dynamics.parallel import run_jobs
from dynamics.tables import Columns, Tabular, named_columns
from dynamics.task import Task

from .lookout import Lookout, Notes
from .peaks import Peak, search_one
from .shares import Share
from .verdicts import Findings, Opening, Summit, horizon, judge, opening, settled

FIELDS = tuple(f.name for f in fields(Findings) if f.name != "measure")
FLAGS = ("abrupt", "certified", "recovery", "on_jump")


@dataclass(frozen=True, repr=False, eq=False)
class Sweep(Findings[Floats, NDArray[np.bool_]], Tabular):
    """`find_peak`'s fields as arrays, with an entry for each start. ``sweep[i]`` is a `Peak`."""

    starts: Floats = field(repr=False)
    task: Task = field(repr=False)

    def __len__(self) -> int:
        return len(self.time)

    def __getitem__(self, row: int) -> Peak:
        return Peak(**{n: getattr(self, n)[row].item() for n in FIELDS}, measure=self.measure)

    def share(self, kind: str = "abrupt") -> Share:
        """The share that is ``"abrupt"``, ``"recovery"``, ``"without_fall"`` or ``"certified"``."""
        kinds = {
            "abrupt": self.abrupt,
            "recovery": self.recovery,
            "without_fall": self.abrupt & ~self.recovery,
            "certified": self.certified,
        }
        return Share(int(kinds[checks.one_of(kind, kinds, "kind")].sum()), len(self))

    def columns(self) -> Columns:
        found = {name: getattr(self, name) for name in FIELDS}
        return {**found, **named_columns("start", self.task.constraints, self.starts)}


def sweep(
    task: Task,
    starts: Any,
    *,
    measure: str = "log_odds",
    learner: MaxEnt | None = None,
    until: float | None = None,
    executor: Any = None,
    compiled: bool | None = None,
    progress: Callable[[int], Any] | None = None,
) -> Sweep:
    """`find_peak` from each row of `starts`.

    The work goes to all cores, or to `executor` (any ``concurrent.futures.Executor``, or a Dask
    client). `compiled` says whether to use JAX; by default it is used for large jobs only.
    `progress` is called with the number of starts just finished.
    """
    model = model_of(task, learner)
    gauge, rows = model.gauge(measure), model.starts(starts)
    end, report = horizon(gauge, until), progress or (lambda count: None)
    found = {name: np.empty(len(rows), bool if name in FLAGS else float) for name in FIELDS}

    def store(where: Any, findings: dict[str, Any]) -> None:
        for name, values in findings.items():
            found[name][where] = values

    pairs = len(gauge.measure.weight) if isinstance(gauge.measure, Accuracy) else 0
    engine = choose_engine(model, len(rows), compiled, pairs) if fits_lanes(gauge.measure) else None
    left = np.arange(len(rows))
    # Each job of the first pass leaves its slowest lanes, so that the second can run them
    # together in full blocks. What that leaves is stiff, and goes to an implicit solver.
    carried = None
    for _ in range(2):
        if engine is None or not left.size:
            break
        jobs = engine.jobs(len(left), shares=8 if carried is None else 1)
        if carried is None:
            work: Any = partial(_first_pass, gauge, engine, end, model.basis)
            parts = (rows[job] for job in jobs)
        else:
            work, parts = partial(_pass, gauge, engine, end, 0), iter([carried[:, j] for j in jobs])
        results, remains = run_jobs(work, parts, executor, threads=len(jobs) > 1), []
        for job, (findings, slow, lanes) in zip(jobs, results, strict=True):
            store(job if carried is None else left[job], findings)
            remains.append((left[job][slow], lanes))
            report(len(left[job]) - len(slow))
        left, carried = (np.concatenate(part, axis=-1) for part in zip(*remains, strict=True))

    alone = partial(search_one, gauge, until=end)
    peaks = run_jobs(alone, (model.states(rows[k]) for k in left), executor, threads=False)
    for k, findings in zip(left, peaks, strict=True):
        store(k, findings)
        report(1)
    return Sweep(**found, measure=measure, starts=rows.copy(), task=task)


def _first_pass(
    gauge: Gauge, engine: Engine, until: float, basis: Floats | None, starts: Floats
) -> tuple[dict[str, Any], Any, Floats]:
    states = np.ascontiguousarray(starts.T) if basis is None else basis.T @ starts.T
    first, zeros = opening(gauge, states), np.zeros(len(starts))
    best = np.maximum(first.rate, 0)
    done = settled(gauge.measure.gain, first.speed, best, first.margin) & (gauge.flow.forms is None)
    notes = Notes(first.margin, best, zeros, *[first.value] * 3, zeros - 1, zeros - 1, zeros + done)
    rows = np.vstack(
        [*first, Lanes(engine.packing.pack(states), zeros, 1.0 - done, notes).packed()]
    )
    return _pass(gauge, engine, until, min(engine.width, len(starts) // 8), rows)


def _pass(
    gauge: Gauge, engine: Engine, until: float, spare: int, rows: Floats
) -> tuple[dict[str, Any], Any, Floats]:
    """Findings for lanes packed under their openings; which are unfinished; and their rows."""
    flow, head = engine.packing.flow, len(Opening._fields)
    lookout = Lookout(
        engine.packing.measure(gauge.measure), flow.floor, np.bool_(flow.forms is None)
    )
    packed = engine.run(Problem(flow, gauge.scale, until, lookout), rows[head:], spare=spare)
    lanes = unpacked(packed, flow)
    notes = Notes(*lanes.notes)
    on_jump = abs(notes.landing - notes.time) <= 1e-7 * notes.time
    summit = Summit(
        notes.time, notes.rate, notes.value, notes.low, on_jump, lanes.time, notes.certified
    )
    summit = summit._replace(low=np.where(notes.time > 0, notes.low, notes.lowest))
    slow = unfinished(packed, flow)
    return judge(gauge, Opening(*rows[:head]), summit), slow, rows[:, slow]
