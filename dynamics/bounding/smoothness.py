"""The constants in the bounds: how steep the objective can be, and how fast that can change."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ..model import Flow, Model
from ..util import Array, Floats, dense, squared_norms

CELLS_AT_ONCE = 20_000_000


class Smoothness(NamedTuple):
    beta: float  # ‖H‖ ≤ β, with the prior's part
    lipschitz: float  # ‖H(w) − H(w′)‖ ≤ M ‖w − w′‖
    diameter: float  # R, the greatest over the inputs that train
    spread: float  # ‖C̃‖₂², likewise
    stiffness: float  # the prior's greatest 1 / (σ² N)


def require_certifiable(model: Model, what: str) -> None:
    if not model.flow.certifiable:
        raise ValueError(
            f"{what} cannot be given: hidden structure makes the objective non-concave"
        )


def smoothness(model: Model) -> Smoothness:
    flow = model.flow
    mass, diameter, spread = map(np.concatenate, zip(*_by_input(flow), strict=True))
    beta = np.minimum(diameter**2 / 4, spread / 2)
    lipschitz = np.minimum(diameter * beta, diameter**3 / (6 * np.sqrt(3)))
    stiffness = flow.stiffness().max()
    found = mass @ beta + stiffness, mass @ lipschitz, diameter.max(), spread.max(), stiffness
    return Smoothness(*map(float, found))


def _by_input(flow: Flow) -> Iterator[tuple[Floats, Floats, Floats]]:
    """q, R and ‖C̃‖₂² for the inputs that train, a batch of one size at a time."""
    m, n = flow.scores.shape
    firsts = flow.inputs.firsts
    sizes, trains = np.diff(firsts, append=n), flow.mass[firsts, 0] > 0
    for size in np.unique(sizes[trains]):
        chosen = firsts[trains & (sizes == size)]
        batch = CELLS_AT_ONCE // (size * max(size, m))
        if not batch:
            for first in chosen:
                yield flow.mass[first], *_one_large(flow.scores[:, first : first + size])
            continue
        for part in np.array_split(chosen, -(-len(chosen) // batch)):
            columns = dense(flow.scores[:, (part[:, None] + np.arange(size)).ravel()])
            block = columns.T.reshape(len(part), size, m)
            block = block - block.mean(axis=1, keepdims=True)
            gram = block @ block.mT
            lengths = np.einsum("xii->xi", gram)
            farthest = (lengths[:, :, None] + lengths[:, None] - 2 * gram).max(axis=(1, 2))
            spread = np.linalg.eigvalsh(gram if size <= m else block.mT @ block)[:, -1]
            yield flow.mass[part, 0], np.sqrt(farthest), spread.clip(0)


def _one_large(columns: Array) -> tuple[Floats, Floats]:
    """Too many pairs to measure, so R is bounded by twice the greatest distance from the mean."""
    n = columns.shape[1]
    mean = columns.sum(axis=1) / n
    radius = np.sqrt((squared_norms(columns) - 2 * (columns.T @ mean) + mean @ mean).max())
    scatter = dense(columns @ columns.T) - n * np.outer(mean, mean)
    return np.array([2 * radius]), np.linalg.eigvalsh(scatter)[-1:]
