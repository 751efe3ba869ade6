"""The flow in weight space, as an ODE solver calls it."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from ..util import Array, Floats
from .curvature import Modes, curvature, curvature_root, is_wide
from .equation import Flow


class WeightSpace(NamedTuple):
    """ẇ = g, with Jacobian −H."""

    flow: Flow

    def velocity(self, weights: Array) -> Array:
        return self.flow.at(weights).velocity[0]

    def rhs(self, t: Any, y: Array, args: Any = None) -> Array:
        return self.velocity(y[:, None])[:, 0]

    def jacobian(self, t: Any, y: Array, args: Any = None) -> Array:
        H = self.flow.plastic(curvature(self.flow, at := self.flow.at(y[:, None])))
        return -H if at.free is None else -H * at.free

    def modes(self, weights: Floats) -> Modes:
        flow, at = self.flow, self.flow.at(weights)
        free = flow.plastic(np.ones_like(weights) if at.free is None else at.free)  # 0 or 1
        if not is_wide(flow):
            rates, vectors = np.linalg.eigh(curvature(flow, at) * free * free.T)
            return Modes(rates.clip(0), vectors, vectors)
        vectors, sizes, _ = np.linalg.svd(curvature_root(flow, at).T * free, full_matrices=False)
        pull = flow.stiffness().max()
        return Modes(sizes**2 + pull, vectors, vectors, pull)
