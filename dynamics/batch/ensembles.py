"""Integrating many learners at once."""

from __future__ import annotations

from functools import partial

import numpy as np
from numpy.typing import ArrayLike

from ..model import Flow, MaxEnt, Scale, WeightSpace, model_of
from ..solvers import DEFAULT_ATOL, DEFAULT_RTOL, Curves, Stepper, Work, output_times, sample
from ..tasks import Starts, Task
from ..util import Floats, Ints, Workers, checks, run_jobs
from .euler_transform import euler_transform_for
from .scheduler import Engine, unfinished
from .taylor_step import Lanes, Problem, unpacked
from .tuning import choose_engine


def ensemble(
    task: Task,
    starts: Starts,
    *,
    times: ArrayLike | None = None,
    until: float | None = None,
    learner: MaxEnt | None = None,
    executor: Workers = None,
    compiled: bool | None = None,
) -> Curves:
    """Follow many learners through time at once.

    Parameters
    ----------
    task
        What is to be learned.
    starts
        One start in each row. A data frame goes by its column names.
    times, until
        The times to report, or the last of 201 even times (100 by default).
    learner
        Any prior or floor. The default is the poster's learner, which has neither.
    executor
        Any ``concurrent.futures.Executor``, or a Dask client. By default, all the cores here.
    compiled
        Whether to use JAX. By default it is used for large jobs only.

    Returns
    -------
    Curves
        With the starts as their first axis.

    Examples
    --------
    >>> import dynamics as dy
    >>> task = dy.examples.four_candidates()
    >>> dy.ensemble(task, [[0, 0, 0, 0], [6, -6, 0, 0]], times=[10]).accuracy.round(2)
    array([[0.89],
           [0.61]])
    """
    model = model_of(task, learner)
    rows, reported = model.starts(starts), output_times(times, until)
    checks.affordable(rows.size * len(reported), "this ensemble")
    engine = choose_engine(model, len(rows), compiled, outputs=len(reported))
    states = model.states(rows)
    jobs = engine.jobs(len(rows), 5) if engine else [slice(k, k + 1) for k in range(len(rows))]
    work = partial(_follow, model.compact, model.scale, engine, reported)
    threads = engine is not None and engine.threaded and len(jobs) > 1
    paths = run_jobs(work, (states[job] for job in jobs), executor, threads=threads)
    weights = np.empty((len(rows), len(reported), rows.shape[1]))
    for job, path in zip(jobs, paths, strict=True):
        weights[job] = model.weights(path, rows[job, None])
    return Curves(reported, weights, model)


def _follow(
    flow: Flow, scale: Scale, engine: Engine | None, times: Floats, states: Floats
) -> Floats:
    """States by start, time and dimension."""
    paths = np.repeat(states[:, None], len(times), axis=1)
    done = () if engine is None else _on_lanes(engine, scale, times, paths)
    later = times > 0
    for lane in np.setdiff1d(np.arange(len(states)), done) if later.any() else ():
        stepper = Stepper(WeightSpace(flow), scale, None, DEFAULT_RTOL, DEFAULT_ATOL, Work())
        solved = stepper.steps(states[lane], 0, times[-1])
        paths[lane, later] = sample(list(solved), times[later]).T
    return paths if flow.floor is None else np.maximum(paths, 0)


def _on_lanes(engine: Engine, scale: Scale, times: Floats, paths: Floats) -> Ints:
    """Fills in the paths that are not too stiff for lanes, and says which those are."""
    flow, going, origins = engine.coordinates.flow, np.arange(len(paths)), paths[:, 0].T.copy()
    metric = np.float64(engine.coordinates.least_gain)  # errors need only a rough length
    euler = euler_transform_for(engine.coordinates, scale, times, engine.compiled)
    rows = Lanes(
        engine.coordinates.from_states(origins), np.zeros(len(paths)), np.ones(len(paths)), ()
    ).packed()
    for k, gap in enumerate(np.diff(times, prepend=0.0)):
        if gap > 0:
            unpacked(rows, flow).live[:] = 1
            engine.run(Problem(flow, scale, float(times[k]), metric, None, euler), rows)
            if (stiff := unfinished(rows, flow)).size:
                going, rows, origins = (np.delete(x, stiff, -1) for x in (going, rows, origins))
        paths[going, k] = engine.coordinates.to_states(unpacked(rows, flow).state, origins).T
    return going
