"""Kinds of learner. Only `MaxEnt` has a flow; all of them can be simulated."""

from __future__ import annotations

from collections.abc import Mapping
from copy import deepcopy
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np

from ..tasks import Task, is_named
from ..util import Floats, checks


@dataclass(frozen=True)
class GaussianPrior:
    """The penalty Σ (w − mean)² / (2 sd²), against the log-likelihood of all the tokens.

    Each field is one number, one per constraint, or a mapping from constraint names. Constraints
    that a mapping leaves out get mean 0, and no penalty.
    """

    mean: Any = 0.0
    sd: Any = 1.0

    def __post_init__(self) -> None:
        for name in "mean", "sd":  # results are read lazily, and the caller may reuse an array
            value = getattr(self, name)
            object.__setattr__(self, name, dict(value) if is_named(value) else deepcopy(value))
        mean, sd = (list(x.values()) if isinstance(x, Mapping) else x for x in (self.mean, self.sd))
        checks.numbers(mean, "the prior's mean", checks.MAX_MAGNITUDE)
        if (checks.numbers(sd, "the prior's sd") < 1e-6).any():
            raise ValueError(f"the prior's sd must be positive, at least 1e-06; found {self.sd}")

    def pull(self, task: Task) -> tuple[Floats, Floats]:
        """Each constraint's mean, and its stiffness 1 / (sd² N)."""

        def spread(values: Any, what: str, rest: float) -> Floats:
            if is_named(values):
                return task.by_constraint(values, what, rest)
            if np.shape(values) not in ((), (len(task.constraints),)):
                raise ValueError(
                    f"{what} needs one number, or one for each of {len(task.constraints)} "
                    f"constraints; found shape {np.shape(values)}"
                )
            return np.full(len(task.constraints), values, dtype=float)

        sd = spread(self.sd, "the prior's sd", np.inf)
        return spread(self.mean, "the prior's mean", 0.0), sd**-2 / task.tokens


@dataclass(frozen=True)
class MaxEnt:
    """The Delta rule on a MaxEnt grammar. The default is the poster's: no prior and no floor."""

    prior: GaussianPrior | None = None
    nonnegative: bool = False

    def __post_init__(self) -> None:
        if not isinstance(self.prior, GaussianPrior | None):
            raise ValueError(f"prior must be a GaussianPrior or None; found {self.prior!r}")


@dataclass(frozen=True)
class _Noisy:
    noise: float = 2.0
    nonnegative: bool = False

    def __post_init__(self) -> None:
        checks.positive(self.noise, "noise", or_zero=True)


class NoisyHG(_Noisy):
    """The best harmony wins, under weights plus Gaussian `noise`. With none, this is HG-GLA."""


class StochasticOT(_Noisy):
    """The GLA on a strict ranking by values plus Gaussian `noise`."""


Learner: TypeAlias = MaxEnt | NoisyHG | StochasticOT


def check_floor(task: Task, learner: Learner, weights: Floats) -> None:
    if learner.nonnegative and weights.min(initial=0) < 0:
        name = task.constraints[np.argmin(weights) % len(task.constraints)]
        raise ValueError(
            f"a non-negative learner cannot start below 0; '{name}' is at {weights.min():g}"
        )
