"""Integrating many learners at once."""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from ..model import MaxEnt, Model, model_of
from ..solvers import Curves, in_parts, output_times
from ..tasks import Starts, Task
from ..util import Array, Floats, Workers, checks
from .follower import Follower
from .tuning import choose_engine

FEW_TIMES = 8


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
    engine = choose_engine(model, len(rows), compiled)
    return Ensemble(
        model, rows.copy(), Follower(model.compact, model.scale, engine, reported), executor
    )


class Ensemble(Curves):
    """`Curves` that stay as the lanes left them until the weights are asked for.

    Writing out many states costs more than finding them. So a large job at many times keeps only
    its log-odds, and is followed again if more is wanted.
    """

    def __init__(self, model: Model, starts: Floats, follower: Follower, executor: Workers) -> None:
        vars(self).update(times=follower.times, model=model, _starts=starts, _follower=follower)
        is_large = len(self.times) > FEW_TIMES and follower.engine and follower.engine.compiled
        is_linear = model.task.test.pair_count and not (model.flow.hidden or model.flow.floor)
        if is_large and is_linear and executor is None:
            d = follower.coordinates.measure(model.measure("log_odds")).d  # type: ignore[union-attr]
            vars(self)["log_odds"] = self._followed(None, d[None])[..., 0]
        else:
            vars(self)["_paths"] = self._followed(executor, None)

    _starts: Floats
    _follower: Follower

    def _followed(self, executor: Workers, readout: Floats | None) -> Floats:
        return self._follower.follow(self.model.states(self._starts), readout, executor)

    @cached_property
    def _paths(self) -> Floats:
        return self._followed(None, None)

    @cached_property
    def weights(self) -> Floats:
        """Each is its start, plus a linear function of how far its lane has moved."""
        model, starts, coordinates = self.model, self._starts, self._follower.coordinates
        checks.affordable(starts.size * len(self.times), "this ensemble's weights")
        moves = self._paths - coordinates.from_states(model.states(starts).T).T[:, None]
        if coordinates.back is None and model.basis is None:
            weights = model.moved(moves)
        else:
            weights = np.tensordot(
                moves, model.moved(coordinates.states(np.eye(moves.shape[2])).T), 1
            )
        weights[:, self.times == 0] = 0
        weights += starts[:, None]
        return weights if model.flow.floor is None else np.maximum(weights, 0, out=weights)

    def _read(self, read: Callable[[Floats], Array]) -> Floats:
        return in_parts(self.model, self._paths, read, self._follower.coordinates.states)

    def __repr__(self) -> str:
        return f"Curves(times=<{self.times.shape} array>, starts={len(self._starts)})"
