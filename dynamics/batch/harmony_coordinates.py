"""The coordinates in which lanes step fastest. They do not change the trajectory."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from ..model import Flow, LogOdds, Measure
from ..util import Floats

MAX_CONDITION = 1e4  # rounding in the harmonies reaches the weights magnified by this


class Packing(NamedTuple):
    flow: Flow
    rough: Flow  # the same with a cheaper measure of speed, which serves for judging errors
    into: Floats | None = None  # from the model's states to this flow's
    condition: float = 1.0  # how far unpacking may magnify rounding

    def pack(self, states: Floats) -> Floats:
        return states if self.into is None else self.into @ states

    def unpack(self, packed: Floats, origins: Floats) -> Floats:
        if self.flow.metric is None:
            return packed
        return origins + self.flow.metric @ (packed - self.pack(origins))

    def measure(self, measure: Measure) -> Measure:
        """The same measure, as a function of the packed state."""
        metric = self.flow.metric
        if metric is None:
            return measure
        if isinstance(measure, LogOdds):
            return measure._replace(d=measure.d @ metric)
        items = measure.items._replace(scores=measure.items.scores @ metric)
        return measure._replace(items=items)


def packing(flow: Flow, held_out: bool) -> Packing:
    r, n = flow.scores.shape
    if held_out or flow.stiffness is not None or flow.floor is not None or n > 1.25 * r + 1:
        return Packing(flow, flow)
    # With few candidates, ḣ = CᵀC (p⁺ − p) takes one matrix product where the weights take two.
    sizes = np.linalg.svd(flow.scores, compute_uv=False)
    least = sizes[sizes >= sizes[0] * 1e-14].min()
    if least <= sizes[0] / MAX_CONDITION:
        return Packing(flow, flow)
    into = np.ascontiguousarray(flow.scores.T)
    packed = flow._replace(scores=into @ flow.scores, metric=np.linalg.pinv(into, rtol=1e-14))
    return Packing(
        packed, packed._replace(metric=np.full(n, sizes[0] ** -2)), into, sizes[0] / least
    )
