"""What a learner is doing while its learning curve stands still."""

from __future__ import annotations

from dataclasses import dataclass, field

import numpy as np

from dynamics.model import LogOdds, MaxEnt, layout_of
from dynamics.solvers import by_candidate, integrate
from dynamics.tasks import Start, Task
from dynamics.util import Columns, Floats, Tabular, named_columns

from ..peaks import Peak, find_peak, viewing_time


@dataclass(frozen=True, eq=False, repr=False)
class Anatomy(Tabular):
    """One trajectory taken apart. Arrays have time as their first axis.

    Attributes
    ----------
    times, log_odds, rate
        The learning curve.
    speed, alignment
        ‖g‖, and the cosine of its angle to the test's direction d.
    shares
        Each constraint's d_i g_i. They sum to the rate.
    probabilities, gains
        Each candidate's p and dp/dt.
    distance, shed
        To the learner that started at zero, and the part of that which is gone by the peak.

    Examples
    --------
    >>> import dynamics as dy, phase as ph
    >>> task = dy.examples.four_candidates()
    >>> print(ph.anatomy(task).summary())
    The rate never rises above its initial value, so there is no stagnation.
    """

    times: Floats
    log_odds: Floats
    rate: Floats
    speed: Floats
    alignment: Floats
    shares: Floats
    probabilities: Floats
    gains: Floats
    distance: Floats
    shed: float
    peak: Peak = field(repr=False)
    task: Task = field(repr=False)

    def columns(self) -> Columns:
        names = ("log_odds", "rate", "speed", "alignment", "distance")
        table = {"time": self.times} | {name: getattr(self, name) for name in names}
        return table | dict(named_columns("share", self.task.constraints, self.shares))

    def summary(self) -> str:
        if not self.peak.abrupt:
            return "The rate never rises above its initial value, so there is no stagnation."
        opening = (
            f"The weights start at speed {self.speed[0]:.3g}, with alignment "
            f"{self.alignment[0]:.2g} to the test."
        )
        if not self.distance[0]:
            return f"{opening} The start is zero, so nothing was inherited."
        return (
            f"{opening} By the peak at t = {self.peak.time:.4g}, {self.shed:.0%} of the "
            f"inherited distance of {self.distance[0]:.3g} has been shed."
        )


def anatomy(
    task: Task, start: Start = None, *, until: float | None = None, learner: MaxEnt | None = None
) -> Anatomy:
    """What a learner is doing while its learning curve stands still.

    Parameters
    ----------
    task
        What is to be learned.
    start
        The weights at t = 0: an array, or a mapping from constraint names with the rest 0.
    until
        How far to follow it. The default passes the peak.
    learner
        Any prior or floor. The default is the poster's learner, which has neither.

    Returns
    -------
    Anatomy
        Its speed, its alignment, who moves, and what it unlearns.

    Examples
    --------
    >>> import dynamics as dy, phase as ph
    >>> task = dy.examples.four_candidates()
    >>> round(ph.anatomy(task, [6, -6, 0, 0]).shed, 2)
    0.78
    """
    peak = find_peak(task, start, learner=learner)
    run = integrate(task, start, until=until or viewing_time(task, [peak]), learner=learner)
    model, g = run.model, run.velocity
    measure = model.measure("log_odds")
    if not isinstance(measure, LogOdds):
        raise ValueError("with hidden structure the test has no fixed direction to align with")
    d = model.slopes(measure.d)
    naive = integrate(task, times=run.times, learner=learner)
    distance, speed = (
        model.distance(run.weights - naive.weights),
        np.linalg.norm(g / model.unit, axis=1),
    )
    shed = np.nan
    if 0 < distance[0] < np.inf and np.isfinite(peak.time):
        both = [integrate(task, s, times=[peak.time], learner=learner) for s in (start, None)]
        shed = 1 - model.distance(both[0].weights[0] - both[1].weights[0]) / distance[0]
    ceiling = measure.gain * speed
    return Anatomy(
        times=run.times,
        log_odds=run.log_odds,
        rate=run.rate,
        speed=speed,
        alignment=run.rate
        / np.where(ceiling > 1e3 * measure.gain * model.scale.rounding(), ceiling, np.nan),
        shares=d * g,
        probabilities=run.probabilities,
        gains=by_candidate(model, run.weights, lambda rates: rates[layout_of(task).unsort], 1),
        distance=distance,
        shed=float(shed),
        peak=peak,
        task=task,
    )
