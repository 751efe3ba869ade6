"""Bounds on how quickly a learner converges, with no integration.

Any weights u give a bound. These take the best over points on the way from the start to the
optimum, and along the ray on which an infinite optimum is approached.
"""

from __future__ import annotations

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike

from ..fitting import equilibrium
from ..model import MaxEnt, model_of
from ..solvers import read_flow
from ..tasks import Start, Task
from ..util import Floats, Result, checks, norms
from .smoothness import require_certifiable


@dataclass(frozen=True, eq=False, repr=False)
class Convergence(Result):
    """Bounds on one learner's progress: `likelihood_gap`, `speed` and `earliest_time`.

    Attributes
    ----------
    distance
        From the start to the equilibrium; infinite if that is.
    initial_speed
        ‖g(0)‖.

    Examples
    --------
    >>> import dynamics as dy
    >>> task = dy.examples.four_candidates()
    >>> print(dy.convergence(task).speed(100).round(3))
    0.056
    """

    distance: float
    initial_speed: float
    _distances: Floats = field(repr=False)  # from the start to each u
    _shortfalls: Floats = field(repr=False)  # L* − L(u)
    _speeds: Floats = field(repr=False)
    _model_start: tuple = field(repr=False)

    def likelihood_gap(self, t: ArrayLike) -> Floats:
        """At most this far, per token, below the best log-likelihood (less any penalty) at `t`."""
        return _least(self._shortfalls, self._distances**2 / 2, t)

    def speed(self, t: ArrayLike) -> Floats:
        """‖g‖ is at most this at `t`."""
        return _least(self._speeds, self._distances, t)

    def earliest_time(self, log_odds: ArrayLike) -> Floats:
        """E[λ] cannot reach `log_odds` before this."""
        model, start = self._model_start
        measure = model.measure("log_odds")
        rise = np.maximum(checks.numbers(log_odds, "log_odds") - measure.d @ start, 0)
        ceiling = measure.gain * self.initial_speed
        return (rise / ceiling if ceiling else np.where(rise > 0, np.inf, 0.0))[()]


def _least(levels: Floats, costs: Floats, t: ArrayLike) -> Floats:
    times = checks.numbers(t, "t")
    if (times < 0).any():
        raise ValueError(f"t must be zero or more; found {times.min():g}")
    return (levels + costs / np.maximum(times, 1e-200)[..., None]).min(axis=-1)


def convergence(task: Task, start: Start = None, *, learner: MaxEnt | None = None) -> Convergence:
    """Bounds on how quickly a learner converges, with no integration.

    Parameters
    ----------
    task
        What is to be learned.
    start
        The weights at t = 0: an array, or a mapping from constraint names with the rest 0.
    learner
        Any prior or floor. The default is the poster's learner, which has neither.

    Returns
    -------
    Convergence
        They are finite even where the optimum is not.

    Notes
    -----
    For any weights u, L(u) − L(w(t)) ≤ ‖w(0) − u‖² / (2t). The best u on the way to the optimum is
    used.

    Examples
    --------
    >>> import dynamics as dy
    >>> task = dy.examples.four_candidates()
    >>> print(dy.convergence(task).likelihood_gap(100).round(3))
    0.091
    """
    model = model_of(task, learner, reduce=False).euclidean
    require_certifiable(model, "bounds on convergence")
    origin, best = model.start(start), equilibrium(task, start, learner=learner)
    base, reach = best.finite_part, np.zeros(1)
    if not best.finite:
        reach = np.append(np.geomspace(0.01, 1e5, 141), 0) / max(model.scale.extent, 1e-12)
        if model.plain:  # begin the ray level with the start
            base = base + best.escape * (best.escape @ (origin - base))
            reach = np.concatenate([-reach[100::-4], reach])
    fractions = np.linspace(0, 1, 41 if best.finite else 5)[1:, None, None]

    def measured(points: Floats) -> Floats:
        heights, speeds = read_flow(
            model, points, lambda at: np.array([model.compact.objective(at), norms(at.velocity[0])])
        ).T
        return np.array([heights, speeds, np.linalg.norm((points - origin) / model.unit, axis=1)])

    parts = np.array_split(reach[:, None], 1 + len(reach) * len(origin) // 100_000)
    points = (np.vstack([*(origin + fractions * (base + x * best.escape - origin))]) for x in parts)
    heights, speeds, distances = np.hstack([measured(origin[None]), *map(measured, points)])
    return Convergence(
        distance=float(model.distance(best.finite_part - origin)) if best.finite else np.inf,
        initial_speed=float(speeds[0]),
        _distances=distances,
        _shortfalls=np.maximum(best.objective - heights, 0),
        _speeds=speeds,
        _model_start=(model, model.states(origin)),
    )
