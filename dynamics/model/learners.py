"""Kinds of learner. Only `MaxEnt` has a flow; all of them can be simulated."""

from __future__ import annotations

import sys
from collections.abc import Mapping
from copy import deepcopy
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from ..tasks import Task, is_named
from ..util import Array, Floats, checks, is_traced


@dataclass(frozen=True)
class GaussianPrior:
    """The penalty Σ (w − mean)² / (2 sd²), against the log-likelihood of all the tokens.

    Parameters
    ----------
    mean, sd
        One number, one for each constraint, or a mapping from names. Constraints that a mapping
        leaves out get mean 0, and no penalty.

    Examples
    --------
    >>> import dynamics as dy
    >>> task = dy.Task.from_violations([[0], [1]], training=[10, 0])
    >>> dy.equilibrium(task, learner=dy.MaxEnt(dy.GaussianPrior(0, 1))).weights.round(3)
    array([1.634])
    """

    mean: ArrayLike | Mapping[str, float] = 0.0
    sd: ArrayLike | Mapping[str, float] = 1.0

    def __post_init__(self) -> None:
        if is_traced([self.mean, self.sd]):  # `solve` is being differentiated
            return
        for name in "mean", "sd":
            object.__setattr__(self, name, _kept(getattr(self, name)))
        mean, sd = (list(x.values()) if isinstance(x, Mapping) else x for x in (self.mean, self.sd))
        checks.numbers(mean, "the prior's mean", checks.MAX_MAGNITUDE)
        if (checks.numbers(sd, "the prior's sd") < 1e-6).any():
            raise ValueError(f"the prior's sd must be positive, at least 1e-06; found {self.sd}")

    def pull(self, task: Task) -> tuple[Floats, Floats]:
        """Each constraint's mean, and its stiffness 1 / (sd² N)."""
        sd = per_constraint(task, self.sd, "the prior's sd", np.inf)
        return per_constraint(task, self.mean, "the prior's mean", 0.0), sd**-2 / task.tokens


def _kept(value: Any) -> Any:
    """A copy, since results are read lazily and the caller may reuse an array."""
    return value if is_traced(value) else dict(value) if is_named(value) else deepcopy(value)


def per_constraint(task: Task, values: Any, what: str, rest: float) -> Array:
    """From one number, one for each constraint, or a mapping that leaves the others at `rest`."""
    count, xp = len(task.constraints), sys.modules["jax.numpy"] if is_traced(values) else np
    if is_named(values):
        if xp is np:
            return task.by_constraint(values, what, rest)
        given = {task.constraint_index(name): value for name, value in values.items()}
        values = [given.get(i, rest) for i in range(count)]
    if (values := xp.asarray(values) * 1.0).shape not in ((), (count,)):
        raise ValueError(
            f"{what} needs one number, or one for each of {count} constraints; "
            f"found shape {values.shape}"
        )
    return values * xp.ones(count, values.dtype)


@dataclass(frozen=True)
class MaxEnt:
    """The Delta rule on a MaxEnt grammar. The default is the poster's learner.

    Parameters
    ----------
    prior
        A pull on the weights.
    nonnegative
        Whether a floor holds the weights at 0 or above.
    plasticity
        Each weight's own learning rate ρ, so that ẇ = ρ g: one number, an array, or a mapping with
        the rest 1. A weight with 0 never moves. The default is a Praat grammar's own, or 1.

    Examples
    --------
    >>> import dynamics as dy
    >>> task = dy.examples.four_candidates()
    >>> learner = dy.MaxEnt(nonnegative=True)
    >>> dy.integrate(task, times=[5], learner=learner).weights[0, 2:]
    array([0., 0.])
    """

    prior: GaussianPrior | None = None
    nonnegative: bool = False
    plasticity: ArrayLike | Mapping[str, float] | None = None

    def rates(self, task: Task) -> Array | None:
        """Each constraint's plasticity, or None if all are 1."""
        given = self.plasticity
        given = task.source.plasticity if given is None and task.source else given
        if given is None:
            return None
        rho = per_constraint(task, given, "plasticity", 1.0)
        if is_traced(rho):
            return rho
        if not ((rho == 0) | ((rho >= 1e-8) & (rho <= 1e8))).all():
            raise ValueError(f"a plasticity must be 0, or from 1e-08 to 1e+08; found {given}")
        return None if (rho == 1).all() else rho

    def __post_init__(self) -> None:
        object.__setattr__(self, "plasticity", _kept(self.plasticity))
        if not isinstance(self.prior, GaussianPrior | None):
            raise ValueError(f"prior must be a GaussianPrior or None; found {self.prior!r}")


@dataclass(frozen=True)
class _Noisy:
    noise: float = 2.0
    nonnegative: bool = False

    def __post_init__(self) -> None:
        checks.positive(self.noise, "noise", or_zero=True)


class NoisyHG(_Noisy):
    """Noisy Harmonic Grammar: the best harmony wins, under weights plus noise.

    Parameters
    ----------
    noise
        The sd of the Gaussian evaluation noise. With none, this is HG-GLA.
    nonnegative
        Whether weights are clipped at 0 after each update.

    Examples
    --------
    >>> import dynamics as dy
    >>> task = dy.examples.four_candidates()
    >>> dy.simulate(task, learner=dy.NoisyHG(), updates=50, runs=3).accuracy.shape
    (3, 51)
    """


class StochasticOT(_Noisy):
    """The Gradual Learning Algorithm, on a strict ranking by values plus noise.

    Parameters
    ----------
    noise
        The sd of the Gaussian evaluation noise.
    nonnegative
        Whether ranking values are clipped at 0 after each update.

    Examples
    --------
    >>> import dynamics as dy
    >>> task = dy.examples.four_candidates()
    >>> dy.simulate(task, learner=dy.StochasticOT(), updates=50).accuracy.shape
    (100, 51)
    """


Learner: TypeAlias = MaxEnt | NoisyHG | StochasticOT


def check_floor(task: Task, learner: Learner, weights: Floats) -> None:
    if learner.nonnegative and weights.min(initial=0) < 0:
        name = task.constraints[np.argmin(weights) % len(task.constraints)]
        raise ValueError(
            f"a non-negative learner cannot start below 0; '{name}' is at {weights.min():g}"
        )
