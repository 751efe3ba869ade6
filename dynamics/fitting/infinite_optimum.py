"""Whether the likelihood has a finite maximum and, if not, which way the weights escape.

It has none exactly when some direction keeps each input's attested candidates level with one
another, raises no other candidate above them, and sinks at least one.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from ..model import Flow, Groups
from ..util import Array, Floats, Ints, dense, norms, side_by_side, span
from .cones import Cone
from .neutral import unpenalised

MOST_WALLS = 500  # floored weights; more would make too large a square matrix


class Escape(NamedTuple):
    direction: Floats
    survives: np.ndarray  # which candidates keep some probability


def find_escape(flow: Flow, attested: np.ndarray, mobility: Floats) -> Escape | None:
    """None if the optimum is finite. `flow` is in natural units.

    Of all the directions that would do, this has the widest margin, as the learner's own has.
    """
    loose, inputs = unpenalised(flow), flow.inputs
    if not loose.size:
        return None
    scores = flow.scores[loose]
    behind = scores[:, leaders_among(attested, inputs)] - scores
    trains = flow.mass[:, 0] > 0
    rivals = np.flatnonzero(~attested & trains)
    level = span(behind[:, np.flatnonzero(attested)])
    if level.shape[1] == len(loose):
        return None
    cone, sinks = Cone(level, np.full(len(loose), flow.floor is not None)), np.zeros_like(attested)
    sinks[rivals] = cone.can_be_positive(behind[:, rivals])
    if not sinks.any():
        return None

    margins, level = behind[:, np.flatnonzero(sinks)], behind[:, np.flatnonzero(trains & ~sinks)]
    moves = np.arange(len(loose))
    if flow.floor is not None:
        moves = np.flatnonzero(_off_the_floor(margins, span(level), mobility[loose]))
    direction = np.zeros(len(mobility))
    direction[loose[moves]] = _widest_margin(
        dense(margins[moves]), span(level[moves]), mobility[loose[moves]], flow.floor is not None
    )
    # An input that does not train has no attested candidate, so the direction picks its winners.
    return Escape(direction, np.where(trains, ~sinks, survivors(flow, direction)[0]))


def _widest_margin(margins: Floats, level: Floats, mobility: Floats, floor: bool) -> Floats:
    """The shortest z in the user's units with ``z @ margins >= 1``, orthogonal to `level`."""
    rows, least = margins.T * mobility, np.ones(margins.shape[1])
    if floor and len(mobility) <= MOST_WALLS:
        rows, least = np.vstack([rows, np.eye(len(mobility))]), np.pad(least, (0, len(mobility)))
    stretched = np.linalg.qr(level * mobility[:, None])[0]
    z = mobility * _least_distance(rows - rows @ stretched @ stretched.T, least)
    z -= level @ (level.T @ z)
    return np.where((z if floor else np.abs(z)) > 1e-10 * np.abs(z).max(), z, 0) / np.abs(z).max()


def _least_distance(rows: Floats, least: Floats) -> Floats:
    """The shortest z with ``rows @ z >= least`` (Lawson and Hanson's method)."""
    from scipy.optimize import nnls

    sizes = norms(rows.T)
    rows, least = rows / sizes[:, None], least / sizes
    system = np.vstack([rows.T, least / least.max()])
    target = np.zeros(len(system))
    target[-1] = 1
    binding = nnls(system, target, maxiter=30 * sum(rows.shape))[0] > 0
    return np.linalg.lstsq(rows[binding], least[binding], rcond=1e-10)[0]  # to twice the digits


def _off_the_floor(margins: Array, level: Floats, mobility: Floats) -> np.ndarray:
    """Which weights can escape from a floor or, if they are very many, which ones do."""
    from scipy.optimize import minimize

    if (m := len(mobility)) <= MOST_WALLS:
        cone = Cone(level, np.ones(m, bool))
        return cone.can_be_positive(side_by_side(margins, np.eye(m)))[-m:]
    # The dual of `_widest_margin`'s problem has no unknown for a weight.
    columns = np.hstack([dense(margins) / norms(margins).max(), level]) * mobility[:, None]
    least = np.pad(np.ones(margins.shape[1]), (0, level.shape[1]))

    def dual(y: Floats) -> tuple[float, Floats]:
        z = np.maximum(columns @ y, 0)
        return z @ z / 2 - least @ y, z @ columns - least

    bounds = [(0 if needed else None, None) for needed in least]
    y = minimize(dual, least, jac=True, bounds=bounds, method="L-BFGS-B", tol=1e-15).x
    return (z := columns @ y) > 1e-7 * z.max()


def survivors(flow: Flow, direction: Floats) -> tuple[np.ndarray, Ints]:
    """Which candidates keep some probability far along `direction`; and for each, one that does."""
    inputs, heights = flow.inputs, (direction @ flow.scores)[:, None]
    gaps = (inputs.spread(inputs.max(heights)) - heights)[:, 0]
    rounding = 1e-9 * inputs.spread(inputs.max((np.abs(direction) @ abs(flow.scores))[:, None]))
    survives = gaps <= rounding[:, 0]
    return survives, leaders_among(survives, inputs)


def leaders_among(chosen: np.ndarray, inputs: Groups) -> Ints:
    """For each candidate, the first of its input that is `chosen`."""
    return np.lexsort((~chosen, inputs.member_of))[inputs.firsts][inputs.member_of]
