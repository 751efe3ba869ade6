"""H = Cov_p(c): minus the Jacobian of Equation 1, and minus the Hessian of its objective."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from ..util import Array, dense, is_sparse, namespace
from .equation import Expansion, Flow
from .softmax import Softmax


class Modes(NamedTuple):
    """How a small disturbance decays: all that an implicit solver needs of the Jacobian."""

    rates: Array
    vectors: Array  # in columns
    duals: Array  # likewise: ``duals.T @ x`` are the amounts of the vectors in x
    other_rate: float = 0.0  # in every remaining direction


def curvature(flow: Flow, at: Expansion) -> Array:
    """H, for a single lane."""
    H = _covariance(flow.scores, at.choices, flow.mass)
    if at.parses is not None:
        H = H - _covariance(flow.scores, at.parses, flow.training)
    return H if flow.prior is None else H + namespace(H).diag(flow.stiffness())


def curvature_root(flow: Flow, at: Expansion) -> Array:
    """B, candidates by constraints, where H = BᵀB but for a prior or hidden structure.

    It is smaller than H if the candidates are few, and keeps digits that H loses.
    """
    return (flow.mass * at.choices.p) ** 0.5 * at.choices.deviations(flow.scores)


def is_wide(flow: Flow) -> bool:
    """Whether the root is much the smaller."""
    return flow.scores.shape[0] > max(flow.scores.shape[1], 100)


def _covariance(scores: Array, softmax: Softmax, mass: Array) -> Array:
    """Σ q_x Cov_x(c)."""
    p, within = softmax.terms[0], softmax.within
    weighted = scores * (mass * p).T
    if is_sparse(scores):
        from scipy import sparse

        places = np.arange(len(p)), within.member_of
        totals = (weighted @ sparse.csr_array((np.ones(len(p)), places))).T
    else:
        totals = within.sum(weighted.T)
    means = totals * (1 / within.max(mass).clip(1e-150))
    return dense(weighted @ scores.T - totals.T @ means)
