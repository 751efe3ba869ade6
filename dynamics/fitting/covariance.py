"""The covariance of a fit's weights: the inverse of N H, plus the prior's 1 / σ².

Flows here are in natural units, and per token.
"""

from __future__ import annotations

import numpy as np

from ..model import Flow, curvature, curvature_root, is_wide
from ..util import Floats, checks, squared_norms
from .cones import Cone
from .neutral import ON_FLOOR, effective_changes, unpenalised


def variances(flow: Flow, weights: Floats, is_infinite: np.ndarray) -> tuple[Floats, np.ndarray]:
    """Each weight's, times N, or NaN if it has none; and which weights are held by the floor.

    Weights that are infinite or not unique still vary, and that widens the others' errors.
    """
    loose, held = unpenalised(flow), (flow.floor is not None) & ~is_infinite & (weights <= ON_FLOOR)
    if held[loose].any() and (level := effective_changes(flow, loose)).shape[1] < len(loose):
        lifts = Cone(level, held[loose]).can_be_positive(np.eye(len(loose))[:, held[loose]])
        held[loose[held[loose]][lifts]] = False  # equally good fits have them above 0
    loose, pulled = loose[~held[loose]], np.flatnonzero(~held & (flow.stiffness() > 0))
    effective = effective_changes(flow, loose)
    is_unique = np.ones(len(weights), bool)
    is_unique[loose] = squared_norms(effective.T) > 1 - 1e-9
    found, wanted = np.full(len(weights), np.nan), is_unique & ~held & ~is_infinite
    if not wanted.any():
        return found, held
    at = flow.at(weights[:, None])
    if is_wide(flow) and not loose.size and not flow.hidden:  # by Woodbury's identity
        spread = flow.stiffness()[pulled] ** -0.5
        _, values, vectors = np.linalg.svd(curvature_root(flow, at)[:, pulled] * spread, False)
        found[pulled] = spread**2 * (1 - values**2 / (1 + values**2) @ vectors**2)
        return found, held
    checks.affordable(4 * len(weights) ** 2, "the standard errors of this fit")
    directions = np.zeros((len(weights), len(pulled) + effective.shape[1]))
    directions[pulled, np.arange(len(pulled))], directions[loose, len(pulled) :] = 1, effective
    H = directions.T @ curvature(flow, at) @ directions
    size = np.abs(np.diag(H)).clip(1e-300) ** -0.5
    values, vectors = np.linalg.eigh(H * size * size[:, None])
    # Hidden structure can level the likelihood in directions that do change probabilities.
    modes, is_flat = (directions * size) @ vectors, values < (1e-7 if flow.hidden else 1e-14)
    wanted &= squared_norms(modes[:, is_flat].T) <= 1e-8 * squared_norms(modes.T)
    found[wanted] = (modes[:, ~is_flat] ** 2 @ (1 / values[~is_flat]))[wanted]
    return found, held
