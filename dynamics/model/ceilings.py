"""How fast a chance can rise while the weights move at a given speed. See docs/theory.md."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from ..tasks import Side
from ..util import Array, Floats, Ints, dense, is_sparse, namespace
from .equation import Flow

MOST_SPECTRAL = 500  # dimensions or candidates, for a ceiling that takes a decomposition


class Ceiling(NamedTuple):
    """The rate is at most v × min(gain, slope v / (1 − drop v)), at speed v. It grows with v."""

    gain: Array
    slope: Array = 1e100
    drop: Array = 0.0

    def __call__(self, speed: Array) -> Array:
        xp = namespace(self.gain + speed)
        speed = xp.maximum(speed, 0)
        near_the_end = xp.minimum(speed, 1e6) * self.slope / xp.clip(1 - self.drop * speed, 1e-2, 1)
        return speed * xp.where(
            self.drop * speed < 0.99, xp.minimum(self.gain, near_the_end), self.gain
        )


def error_gains(flow: Flow) -> Floats | None:
    """Rows b with p⁺ − p = b·g for each candidate, if the constraints can give any distribution."""
    (m, n), inputs = flow.scores.shape, flow.inputs
    is_plain = flow.prior is None and flow.floor is None and flow.plasticity is None
    if not is_plain or flow.hidden or n > MOST_SPECTRAL or m < n - len(inputs.firsts):
        return None
    columns, sizes = dense(flow.scores).T, np.bincount(inputs.member_of)[:, None]
    centred = columns - inputs.spread(inputs.sum(columns) / sizes)
    left, values, right = np.linalg.svd(centred, full_matrices=False)
    rank = n - len(inputs.firsts)
    return (
        left[:, :rank] / values[:rank] @ right[:rank]
        if rank and values[rank - 1] > 1e-6 * values[0]
        else None
    )


def spectral_gain(scores: Array, right: Side, wrong: Side) -> float:
    """Only the pairs that are gaining raise the rate, each by at most Δc·g / 4.

    The mean of max(Δc·g, 0) is half that of |Δc·g| + Δc·g, which is at most (√λ + ‖d‖) ‖g‖ / 2.
    Here λ is the top eigenvalue of the mean of ΔcΔcᵀ, and d is the mean of Δc.
    """
    if scores.shape[0] > MOST_SPECTRAL:
        return np.inf
    moments, means = [], []
    for side in right, wrong:
        columns = scores[:, side.items]
        if is_sparse(columns) and scores.shape[0] * side.blocks[-1] > 10**7:
            return np.inf
        moments.append(dense((columns * side.weights) @ columns.T))
        means.append(_block_sums(columns * side.weights, side.blocks))
    across = means[0] / np.bincount(right.blocks, right.weights).clip(1e-300) @ means[1].T
    top = np.linalg.eigvalsh(moments[0] + moments[1] - across - across.T)[-1]
    rounding = 1e-12 * np.trace(moments[0] + moments[1])
    return (
        float(np.sqrt(max(top, 0) + rounding) + np.linalg.norm((means[0] - means[1]).sum(axis=1)))
        / 8
    )


def _block_sums(columns: Array, blocks: Ints) -> Floats:
    rows = (dense(columns[[k]])[0] for k in range(columns.shape[0]))
    return np.array([np.bincount(blocks, row) for row in rows])
