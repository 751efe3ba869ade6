"""Order of acquisition: when the learner's outputs for each input come to match the data."""

from __future__ import annotations

from dataclasses import dataclass, field

import numpy as np

from dynamics.fitting import Equilibrium, equilibrium
from dynamics.model import Model, runs_of
from dynamics.solvers import Trajectory
from dynamics.util import Columns, Floats, Ints, Tabular, checks, places_of

from .crossings import crossings, form_probabilities, sampling_times

LEAST_DIP = 1e-6
FAR = 1e6  # along a direction of escape, where every preference has settled


@dataclass(frozen=True, eq=False, repr=False)
class Acquisition(Tabular):
    """When each input that trains is learned, in that order.

    Attributes
    ----------
    inputs
        Their names.
    time, lasting_time
        When the overlap first reaches the criterion, and from when it stays there. They are
        infinite if that is not within the run.
    limit, reachable
        The overlap where learning ends, and whether that meets the criterion. If not, the model
        itself cannot match this input's data.
    dip, dip_time
        The deepest fall that is later made good, and when its bottom is. They are 0 and NaN if
        there is none.
    criterion
        As given.
    times, overlaps
        The curves, as times by inputs.

    Examples
    --------
    >>> import dynamics as dy, phase as ph
    >>> task = dy.examples.dutch_syllables()
    >>> ph.acquisition(dy.integrate(task, [10, 10, 10, 10, 0])).inputs[:2]
    ['CV', 'CVC']
    """

    inputs: list[str] = field(repr=False)
    time: Floats
    lasting_time: Floats
    limit: Floats
    reachable: np.ndarray
    dip: Floats
    dip_time: Floats
    criterion: float
    times: Floats = field(repr=False)
    overlaps: Floats = field(repr=False)

    def columns(self) -> Columns:
        names = "time", "dip", "dip_time", "lasting_time", "limit", "reachable"
        return {"input": self.inputs} | {name: getattr(self, name) for name in names}


def acquisition(run: Trajectory, criterion: float = 0.9) -> Acquisition:
    """When each input is learned, and whether its curve is U-shaped.

    Parameters
    ----------
    run
        A trajectory from `integrate`.
    criterion
        The overlap that counts as learned.

    Returns
    -------
    Acquisition
        In order of time.

    Notes
    -----
    An input's overlap is Σ min(predicted, observed) over its outputs. With one attested output,
    that is the output's probability. With 28, 2 and 0 tokens, a learner who says only the rare form
    scores 0.07.

    For a word list or a table of stimuli, each word that trains takes an input's place. Its curve
    is the chance that it is preferred to an unattested string of its length.

    Examples
    --------
    >>> import dynamics as dy, phase as ph
    >>> task = dy.examples.dutch_syllables()
    >>> ph.acquisition(dy.integrate(task, [10, 10, 10, 10, 0])).time[:2].round()
    array([ 0., 14.])
    """
    if not 0 < checks.positive(criterion, "criterion") < 1:
        raise ValueError(f"criterion must be between 0 and 1; found {criterion}")
    task, times = run.task, sampling_times(run)
    best = equilibrium(task, run.path.start, learner=run.model.learner)
    curves_of = _preferences if task.is_phonotactic else _overlaps
    labels, overlaps, limit = curves_of(run.model, run.path(times), best)

    def crossed(steps: Ints, wanted: np.ndarray, otherwise: Floats) -> Floats:
        chosen = np.flatnonzero(wanted)
        otherwise[chosen] = crossings(
            times, steps[chosen], lambda k: overlaps[k, chosen] - criterion
        )
        return otherwise

    met = overlaps >= criterion
    first = crossed(met.argmax(axis=0) - 1, met.any(axis=0) & ~met[0], np.where(met[0], 0, np.inf))
    last_short, always = len(times) - 1 - met[::-1].argmin(axis=0), met.all(axis=0)
    lasting = crossed(last_short, met[-1] & ~always, np.where(always, 0, np.inf))
    reachable = limit >= criterion
    lasting[~reachable] = np.inf

    rim = np.minimum(np.maximum.accumulate(overlaps), np.maximum.accumulate(overlaps[::-1])[::-1])
    dip = (rim - overlaps).max(axis=0)
    dip_time = np.where(dip > LEAST_DIP, times[(rim - overlaps).argmax(axis=0)], np.nan)
    order = np.argsort(first, kind="stable")
    each = (x[order] for x in (first, lasting, limit, reachable, dip * (dip > LEAST_DIP), dip_time))
    names = [labels[x] for x in order]
    return Acquisition(names, *each, criterion, times, overlaps[:, order])  # type: ignore[call-arg, arg-type]


def _overlaps(model: Model, weights: Floats, best: Equilibrium) -> tuple[list[str], Floats, Floats]:
    """The inputs that train, their curves, and their limits."""
    task, (p, firsts) = model.task, form_probabilities(model, weights)
    final = np.bincount(task.forms, best.probabilities)[task.forms[firsts]]
    observed, inputs = best.observed[firsts], runs_of(task.input_index[firsts])
    trains = np.flatnonzero(np.isfinite(observed[inputs.firsts]))
    overlaps = np.add.reduceat(np.minimum(p, observed, out=p), inputs.firsts, axis=1)[:, trains]
    limit = np.add.reduceat(np.minimum(final, observed), inputs.firsts)[trains]
    return [str(task.input_names[x]) for x in trains], overlaps, limit


def _preferences(
    model: Model, weights: Floats, best: Equilibrium
) -> tuple[list[str], Floats, Floats]:
    """The same for words. One that has no unattested rival is right from the start."""
    layout, far = model.layout, best.finite_part + FAR * best.escape
    flow, points = layout.flow, np.vstack([weights, far])
    words, found = np.flatnonzero(flow.training[:, 0]), []
    for x, own in places_of(flow.inputs.member_of[words]).items():
        unattested = (flow.inputs.member_of == x) & (flow.training[:, 0] == 0)
        rivals, copies = np.unique(layout.twins[unattested], return_counts=True)
        kinds, kind = np.unique(layout.twins[words[own]], return_inverse=True)
        checks.affordable(len(points) * len(rivals), "these words' curves")
        against = points @ flow.scores[:, rivals] / 2
        leans = [
            np.tanh(h[:, None] - against) @ copies for h in (points @ flow.scores[:, kinds] / 2).T
        ]
        found.append(
            (0.5 + np.array(leans) / (2 * copies.sum()) if rivals.size else np.ones_like(leans))[
                kind
            ]
        )
    curves = np.vstack(found).T
    return [model.task.candidates[j] for j in layout.order[words]], curves[:-1], curves[-1]
