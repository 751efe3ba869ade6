"""A flow in units in which every constraint's scores are about 1.

A fit must not depend on the units of a constraint, and tolerances only mean something in these.
"""

from __future__ import annotations

import numpy as np

from ..model import Flow, Prior
from ..util import Array, Floats, dense

MOST_DISPARITY = 1e4  # of units, where the user's own metric must be honoured to working precision


def score_ranges(scores: Array) -> Floats:
    """Each constraint's largest score in size, or 1 if it has none."""
    largest = np.maximum(dense(scores.max(axis=1)), -dense(scores.min(axis=1)))
    return np.where(largest > 0, largest, 1.0)


def natural_units(flow: Flow) -> Floats:
    """Powers of two, so that dividing by them is exact, and keeps constraints dependent."""
    return np.ldexp(1.0, np.frexp(score_ranges(flow.scores))[1])


def rescaled(flow: Flow, units: Floats) -> Flow:
    """The same objective, as a function of weights × `units`."""
    column = units[:, None]
    scores = flow.scores * (1 / column)
    flow = flow._replace(scores=scores.tocsc() if hasattr(scores, "tocsc") else scores)
    if flow.prior is None:
        return flow
    return flow._replace(prior=Prior(flow.prior.mean * column, flow.prior.stiffness / column**2))


def mobility(units: Floats) -> Floats:
    """How far each rescaled weight moves for a unit of the user's distance, the greatest being 1.

    The flow takes the shortest way in the user's units, so this decides among equally good fits.
    """
    return np.maximum(units / units.max(), 1 / MOST_DISPARITY)
