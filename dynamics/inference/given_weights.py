"""Weights from wherever a user has them, and what they leave open if some are infinite."""

from __future__ import annotations

import os
from collections.abc import Sequence
from typing import TypeAlias

import numpy as np

from ..files import stored_weights
from ..fitting import Equilibrium, settled_by
from ..solvers import Curves
from ..tasks import Start, is_named, match_constraints
from ..util import FilePath, Floats, Ints, checks

WeightSource: TypeAlias = Start | Equilibrium | Curves | FilePath


class GivenWeights:
    """``finite_part + s * escape`` as s grows. From `Curves`, there is a row for each time."""

    def __init__(self, weights: WeightSource) -> None:
        self.stored_limit = None
        if isinstance(weights, str | os.PathLike):
            weights, self.stored_limit = stored_weights(weights)
        self.fit = weights if isinstance(weights, Equilibrium) else None
        self.aliases: list[tuple[str, ...]] = []  # none, if the weights go by position
        if isinstance(weights, Equilibrium):
            self.aliases = weights.model.task.aliases
            self.finite_part, self.escape = weights.finite_part, weights.escape
            return
        if isinstance(weights, Curves):
            self.aliases, weights = weights.task.aliases, weights.weights
        elif is_named(weights):
            named = dict(weights)  # type: ignore[arg-type]
            self.aliases, weights = [(str(name),) for name in named], [*named.values()]
        values = np.asarray(weights)
        is_infinite = np.isinf(values) if values.dtype.kind == "f" else np.zeros(values.shape, bool)
        self.finite_part = checks.numbers(
            np.where(is_infinite, 0, values), "weights", checks.MAX_MAGNITUDE
        )
        self.escape = (
            np.sign(values * is_infinite) if is_infinite.any() else np.zeros(values.shape[-1:])
        )
        if self.stored_limit is not None:
            self.finite_part, self.escape = self.stored_limit

    def places(self, wanted: Sequence[Sequence[str]]) -> Ints:
        """Of the weight for each of a tableau's constraints, or −1."""
        if self.aliases:
            return match_constraints(self.aliases, wanted)
        if self.finite_part.shape[-1:] != (len(wanted),):
            raise ValueError(
                f"weights needs {len(wanted)} entries, one per constraint; "
                f"found shape {self.finite_part.shape}"
            )
        return np.arange(len(wanted))

    @property
    def leaves_choices(self) -> bool:
        return bool(self.escape.any()) or (self.fit is not None and not self.fit.unique)

    def settles(self, leads: Floats, is_level: np.ndarray) -> np.ndarray:
        """As `settled_by` does for a fit."""
        if self.fit is not None:
            return settled_by(self.fit, leads, is_level)
        # Without the data, only the signs of the infinite weights can be relied on.
        return (leads * self.escape[:, None]).min(axis=0) >= 0
