"""The steps that a solver leaves behind."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

import numpy as np

from ..model import Replicator, WeightSpace
from ..util import Floats

System: TypeAlias = WeightSpace | Replicator


@dataclass
class Work:
    """The solver's running totals."""

    steps: int = 0
    evaluations: int = 0
    jacobians: int = 0


class Leg(NamedTuple):
    """A smooth problem for a solver, with time counted from 0."""

    system: System
    state: Floats
    length: float
    rtol: float
    atol: float
    first_step: float


class Piece(NamedTuple):
    """One step of a leg, as a solver reports it."""

    end: float
    interpolant: Callable[[Floats], Floats]  # from times to columns of states
    nodes: int = 8  # how many points show all that the interpolant does


class Step(NamedTuple):
    """One step of a trajectory. Calling it gives the states at some times, as columns."""

    start: float
    end: float
    piece: Piece
    origin: float  # when its leg began
    rtol: float
    atol: float
    system: System  # smooth throughout the step

    def __call__(self, times: Floats) -> Floats:
        states = self.piece.interpolant(times - self.origin)
        floor = self.system.flow.floor
        return states if floor is None else states * floor.free

    @property
    def final_state(self) -> Floats:
        return self(np.array([self.end]))[:, 0]


def sample(steps: Sequence[Step], times: Floats) -> Floats:
    """The states at increasing `times`, as columns."""
    if len(steps) == 1:
        return steps[0](times)
    owner = np.searchsorted([step.end for step in steps[:-1]], times)
    owners, firsts = np.unique(owner, return_index=True)
    parts = zip(owners, np.split(times, firsts[1:]), strict=True)
    return np.hstack([steps[k](part) for k, part in parts])
