"""Changes of the weights that leave the objective as it is. Flows here are in natural units."""

from __future__ import annotations

import numpy as np

from ..model import Flow
from ..util import Floats, Ints, complement, span, squared_norms
from .cones import POSITIVE, Cone

ON_FLOOR = 1e-9


def unpenalised(flow: Flow) -> Ints:
    """The weights that no prior holds."""
    return np.flatnonzero(flow.stiffness() == 0)


def effective_changes(flow: Flow, among: Ints) -> Floats:
    """Orthonormal columns: the changes of these weights that move a probability in training."""
    return span(flow.scores[among][:, np.flatnonzero(flow.mass[:, 0])])


def neutral_directions(flow: Flow) -> Floats:
    """Columns that span all such changes."""
    loose = unpenalised(flow)
    inner = complement(effective_changes(flow, loose))
    directions = np.zeros((flow.scores.shape[0], inner.shape[1]))
    directions[loose] = inner
    return directions


def nearest_equivalent(flow: Flow, weights: Floats, origin: Floats, mobility: Floats) -> Floats:
    """Of the weights that fit as well, those nearest to `origin`: where its learner ends."""
    loose = unpenalised(flow)
    effective = effective_changes(flow, loose)
    if effective.shape[1] == len(loose):
        return weights
    moved, mobility = (weights - origin)[loose], mobility[loose]
    needed = np.linalg.lstsq(effective.T * mobility, effective.T @ moved)[0] * mobility
    change, weights = needed - moved, weights.copy()
    weights[loose] += change - effective @ (effective.T @ change)
    return weights


def equivalent_change(flow: Flow, weights: Floats) -> Floats | None:
    """One change that moves a finite weight and keeps above any floor, or None if there is none.

    Infinite `weights` may move freely.
    """
    loose, change = unpenalised(flow), np.zeros(len(weights))
    floored = (flow.floor is not None) & (weights <= ON_FLOOR)
    inside = loose[~floored[loose]]
    effective = effective_changes(flow, inside)
    freedom = (1 - squared_norms(effective.T)) * np.isfinite(weights[inside])
    if freedom.max(initial=0) > 1e-9:
        freest = np.argmax(freedom.round(6))
        change[inside] = (np.arange(len(inside)) == freest) - effective @ effective[freest]
    elif floored[loose].any() and (level := effective_changes(flow, loose)).shape[1] < len(loose):
        lifted = floored[loose].astype(float)
        change[loose] = Cone(level, floored[loose]).best(lifted, np.empty((len(loose), 0)))
        if change[loose] @ lifted < POSITIVE:
            return None
    else:
        return None
    change[np.where(floored, change, np.abs(change)) < 1e-9 * np.abs(change).max()] = 0
    if flow.floor is None:
        return change
    # At most half way down, so that the change can be rounded for print and still keep above 0.
    return change / max(1, (-2 * change / np.maximum(weights, ON_FLOOR)).max())
