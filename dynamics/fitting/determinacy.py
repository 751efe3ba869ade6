"""Which differences of harmony the data settle, when many weights fit them equally well."""

from __future__ import annotations

import numpy as np

from ..util import Floats, norms, numbered, span
from .cones import POSITIVE, Cone
from .equilibrium import Equilibrium
from .infinite_optimum import leaders_among, survivors
from .neutral import ON_FLOOR, unpenalised
from .units import natural_units, rescaled


def settled_by(fit: Equilibrium, leads: Floats, is_level: np.ndarray) -> np.ndarray:
    """Whether each column of `leads`, a difference of scores, has one limit in all the best fits.

    That is a finite limit where `is_level`, and otherwise +∞.
    """
    units = natural_units(fit.model.flow)
    flow = rescaled(fit.model.flow, units)
    loose, trains = unpenalised(flow), flow.mass[:, 0] > 0
    survives = survivors(fit.model.layout.flow, fit.escape)[0]
    behind = flow.scores[loose][:, leaders_among(survives, flow.inputs)] - flow.scores[loose]
    level = span(behind[:, np.flatnonzero(trains & survives)])
    sunk = behind[:, np.flatnonzero(trains & ~survives)]

    leads = (leads * (fit.model.unit / units)[:, None])[loose]
    free = leads - level @ (level.T @ leads)
    settled = norms(free) <= 1e-9 * norms(leads)
    open_ = np.flatnonzero(~settled)
    directions = np.vstack([free[:, open_] / norms(free[:, open_]), is_level[open_]])
    kind = numbered(column.tobytes() for column in directions.T.round(9) + 0.0)
    has_floor = flow.floor is not None
    nearby = Cone(level, has_floor & (fit.weights[loose] <= ON_FLOOR))
    escapes = Cone(level, np.full(len(loose), has_floor))

    def holds(column: Floats) -> bool:
        lead, is_finite = column[:-1], column[-1]
        if not is_finite:
            return bool(lead @ escapes.best(-lead, sunk) > -POSITIVE)
        return bool(nearby.floored.any()) and all(
            x @ nearby.best(x, sunk[:, :0]) < POSITIVE for x in (lead, -lead)
        )

    verdicts = [holds(directions[:, k]) for k in np.unique(kind, return_index=True)[1]]
    settled[open_] = np.array(verdicts, bool)[kind]
    return settled
