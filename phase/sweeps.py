"""Peaks from many starts."""

from collections.abc import Callable
from dataclasses import dataclass, field, fields
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dynamics import checks
from dynamics.arrays import Floats, Ints
from dynamics.engine import Engine, choose_engine, unfinished
from dynamics.lanes import Lanes, Problem, unpacked
from dynamics.learners import MaxEnt
from dynamics.model import Gauge, model_of
from dynamics.parallel import run_jobs
from dynamics.tables import Columns, Tabular, named_columns
from dynamics.task import Task

from .lookout import Lookout, Notes
from .peaks import Peak, search_one, summit_from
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
    end = horizon(gauge, until)
    found = {name: np.empty(len(rows), bool if name in FLAGS else float) for name in FIELDS}

    def store(where: Any, findings: dict[str, Any], finished: int) -> None:
        for name, values in findings.items():
            found[name][where] = values
        if progress is not None:
            progress(finished)

    def run_pass(work: Any, jobs: list[slice], parts: Any, places: Ints | None) -> list[Any]:
        """Stores each job's findings. Returns the unfinished lanes, and their places."""
        remains = []
        results = run_jobs(work, parts, executor, threads=len(jobs) > 1)
        for job, (findings, slow, lanes) in zip(jobs, results, strict=True):
            store(
                job if places is None else places[job], findings, len(findings["time"]) - len(slow)
            )
            remains.append((job.start + slow, lanes))
        slow, lanes = (np.concatenate(part, axis=-1) for part in zip(*remains, strict=True))
        return [lanes, slow if places is None else places[slow]]

    engine = choose_engine(model, len(rows), compiled, gauge.measure)
    left: Any = range(len(rows))
    lanes = None
    if engine is not None and len(rows):
        # Each job leaves its slowest lanes for a second pass, which runs them in full blocks.
        jobs = engine.jobs(len(rows))
        first = partial(_first_pass, gauge, engine, end, model.basis)
        lanes, left = run_pass(first, jobs, (rows[job] for job in jobs), None)
        if jobs := engine.jobs(len(left), shares=1):
            second = partial(_pass, gauge, engine, end, 0)
            lanes, left = run_pass(second, jobs, [lanes[:, job].copy() for job in jobs], left)

    # What lanes cannot finish is stiff, and goes to an implicit solver.
    rest = (
        (model.states(rows[k]), None if lanes is None else lanes[:, i]) for i, k in enumerate(left)
    )
    peaks = run_jobs(partial(_alone, gauge, engine, end), rest, executor, threads=False)
    for k, findings in zip(left, peaks, strict=True):
        store(k, findings, 1)
    return Sweep(**found, measure=measure, starts=rows.copy(), task=task)


def _first_pass(
    gauge: Gauge, engine: Engine, until: float, basis: Floats | None, starts: Floats
) -> tuple[dict[str, Any], Ints, Floats]:
    states = np.ascontiguousarray(starts.T) if basis is None else basis.T @ starts.T
    first, zeros = opening(gauge, states), np.zeros(len(starts))
    best = np.maximum(first.rate, 0)
    done = settled(gauge.measure.gain, first.speed, best, first.margin) & gauge.flow.concave
    notes = Notes(
        margin=first.margin,
        rate=best,
        time=zeros,
        value=first.value,
        low=first.value,
        lowest=first.value,
        landing=zeros - 1,
        last_landing=zeros - 1,
        certified=done,
    )
    lanes = Lanes(engine.packing.pack(states), zeros, ~done, notes)
    spare = min(engine.width, len(starts) // 8)
    return _pass(gauge, engine, until, spare, np.vstack([*first, lanes.packed()]))


def _pass(
    gauge: Gauge, engine: Engine, until: float, spare: int, rows: Floats
) -> tuple[dict[str, Any], Ints, Floats]:
    """Findings for lanes packed under their openings; which are unfinished; and their rows."""
    flow, head = engine.packing.flow, len(Opening._fields)
    lookout = Lookout(engine.packing.measure(gauge.measure), flow.floor, np.bool_(flow.concave))
    packed = engine.run(Problem(flow, gauge.scale, until, lookout), rows[head:], spare=spare)
    slow = unfinished(packed, flow)
    return judge(gauge, Opening(*rows[:head]), _summit(unpacked(packed, flow))), slow, rows[:, slow]


def _summit(lanes: Lanes) -> Summit:
    notes = Notes(*lanes.notes)
    return Summit(
        time=notes.time,
        rate=notes.rate,
        value=notes.value,
        low=np.where(notes.time > 0, notes.low, notes.lowest),
        on_jump=abs(notes.landing - notes.time) <= 1e-7 * notes.time,
        until=lanes.time,
        certified=notes.certified,
    )


def _alone(
    gauge: Gauge, engine: Engine | None, until: float, job: tuple[Floats, Floats | None]
) -> dict[str, Any]:
    """One search, from where its lane left off if it had one."""
    origin, column = job
    if engine is None or column is None or not np.isfinite(column).all():
        return search_one(gauge, origin, until)
    head = len(Opening._fields)
    first, lane = Opening(*column[:head]), unpacked(column[head:], engine.packing.flow)
    known, lowest = _summit(lane), Notes(*lane.notes).lowest
    bar = first._replace(rate=known.rate if known.time else first.rate)
    later = summit_from(
        gauge, engine.packing.unpack(lane.state, origin), bar, until - lane.time, lane.time
    )
    climbing = known.time == lane.time
    if later.rate > known.rate + first.margin * (not climbing):
        known = later._replace(time=lane.time + later.time, low=min(lowest, later.low))
    elif not known.time:
        known = known._replace(low=min(lowest, later.low))
    ended = lane.time + later.until if later.certified else until
    return judge(gauge, first, known._replace(until=ended, certified=later.certified))
