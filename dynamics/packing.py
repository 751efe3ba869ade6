"""The coordinates in which lanes step fastest. They do not change the trajectory."""

from typing import NamedTuple

import numpy as np

from .arrays import Floats
from .flow import Flow
from .measures import LogOdds, Measure
from .model import Model

MAX_CONDITION = 1e4  # rounding in the harmonies reaches the weights magnified by this


class Packing(NamedTuple):
    flow: Flow
    into: Floats | None = None  # from the model's states to this flow's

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
        items = measure.items._replace(scores=metric.T @ measure.items.scores)
        return measure._replace(items=items)


def packing(model: Model) -> Packing:
    flow, held_out = model.compact, model.task.test.held_out
    r, n = flow.scores.shape
    if held_out or flow.stiffness is not None or flow.floor is not None or n > 1.25 * r + 1:
        return Packing(flow)
    # With few candidates, ḣ = CᵀC (p⁺ − p) takes one matrix product where the weights take two.
    sizes = np.linalg.svd(flow.scores, compute_uv=False)
    if ((sizes < sizes[0] / MAX_CONDITION) & (sizes > sizes[0] * 1e-14)).any():
        return Packing(flow)
    into = np.ascontiguousarray(flow.scores.T)
    metric = np.linalg.pinv(into, rtol=1e-14)
    return Packing(flow._replace(scores=into @ flow.scores, metric=metric), into)
