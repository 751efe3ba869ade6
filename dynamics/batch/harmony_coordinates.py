"""The coordinates in which lanes step fastest. They do not change the trajectory.

With few candidates, ḣ = CᵀC (p⁺ − p) takes one matrix product where the weights take two.
"""

from __future__ import annotations

from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from ..model import Flow, LogOdds, Measure, Model, linear_production
from ..util import Array, Floats, is_sparse

MAX_CONDITION = 1e4  # rounding in the harmonies reaches the weights magnified by this


class _Identity:
    def __matmul__(self, harmonies: Array) -> Array:
        return harmonies


class HarmonyScores(NamedTuple):
    """Stands for C in Equation 1 when the state is the harmonies, which then need no computing."""

    gram: Array  # CᵀC

    @property
    def T(self) -> _Identity:
        return _Identity()

    @property
    def shape(self) -> tuple[int, int]:
        return self.gram.shape

    def __matmul__(self, error: Array) -> Array:
        return self.gram @ error


class Coordinates(NamedTuple):
    """A model's flow as lanes step it, with the maps from its states and back."""

    flow: Flow
    forth: Floats | None = None  # None where the state stays as it is
    back: Floats | None = None
    condition: float = 1.0  # how far the way back may magnify rounding
    least_gain: float = 1.0  # the least that it multiplies a length by

    def from_states(self, states: Floats) -> Floats:
        return states if self.forth is None else self.forth @ states

    def states(self, lanes: Floats) -> Floats:
        """Up to directions that change no probability."""
        return lanes if self.back is None else self.back @ lanes

    def to_states(self, lanes: Floats, origins: Floats) -> Floats:
        if self.back is None:
            return lanes
        return origins + self.back @ (lanes - self.from_states(origins))

    def measure(self, measure: Measure) -> Measure:
        """The same measure, as a function of these coordinates."""
        if self.back is None:
            return measure
        if isinstance(measure, LogOdds):
            return measure._replace(d=measure.d @ self.back)
        items = measure.items._replace(scores=measure.items.scores @ self.back)
        return measure._replace(items=items)


_CHOSEN: WeakKeyDictionary[Model, Coordinates] = WeakKeyDictionary()


def lane_coordinates(model: Model) -> Coordinates:
    if model not in _CHOSEN:
        _CHOSEN[model] = _choose(model)
    return _CHOSEN[model]


def _choose(model: Model) -> Coordinates:
    flow = model.compact
    r, n = flow.scores.shape
    if model.task.test.held_out or not model.plain or is_sparse(flow.scores) or n > 1.25 * r + 1:
        return Coordinates(flow)
    sizes = np.linalg.svd(flow.scores, compute_uv=False)
    least = sizes[sizes >= sizes[0] * 1e-14].min()
    if least <= sizes[0] / MAX_CONDITION:
        return Coordinates(flow)
    forth = np.ascontiguousarray(flow.scores.T)
    in_harmonies = flow._replace(scores=HarmonyScores(forth @ flow.scores))
    back = np.linalg.pinv(forth, rtol=1e-14)
    return Coordinates(in_harmonies, forth, back, sizes[0] / least, 1 / sizes[0])


def lane_measure(model: Model, name: str) -> Any:
    """A measure as lanes read it, from the series of their steps."""
    coordinates, measure = lane_coordinates(model), model.measure(name)
    if name == "production" and not is_sparse(model.compact.scores):
        return linear_production(model.layout, coordinates.flow, measure.gain)
    return coordinates.measure(measure)
