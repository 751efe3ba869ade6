"""Longer steps from the same Taylor series, by Euler's transformation.

A learner's curve is mostly made of decays, whose series in t are held back by how they blow up
in the past. Written in u = t / (ρ + t), the past is out of reach and the series holds about twice
as far, both while accuracy sets the step and once stability does.
"""

from __future__ import annotations

from collections.abc import Callable
from math import comb
from typing import NamedTuple

import numpy as np

from ..model import Scale
from ..util import Array, Floats, inverse_step, namespace, polynomial
from .harmony_coordinates import Coordinates

EULER_ORDER = 12  # of the velocity's series
HORIZON = 5.5  # ρ, in plain steps; any ρ is valid, and this one gives the longest steps
FURTHEST = 0.6  # in u, which is 1 at t = ∞
LEAST_SPAN = 20.0  # the steepness times the mean gap between outputs, from which long steps pay

# (t / ρ)ᵏ = Σₙ EULER[n, k] uⁿ
EULER = np.array(
    [
        [comb(n - 1, k - 1) if n * k else n == k for k in range(EULER_ORDER + 1)]
        for n in range(EULER_ORDER + 1)
    ],
    dtype=float,
)


class EulerTransform(NamedTuple):
    tolerance: float  # on the velocity's last term; the weights come out some ten times truer
    unit: float | None  # of time, if compiled code may take the later terms in single precision
    matrix: Array = EULER  # as a constant, XLA would redo its product for every dimension

    def step(
        self,
        speed: Callable[[Array], Array],
        path: list[Array],
        plain: Array,
        longest: Array,
        allowed: Array,
    ) -> tuple[Array, Array]:
        """The length of a step, from `plain` for the series in t, and the state after it."""
        xp, (state, *mean_velocity) = namespace(plain), path
        rho = HORIZON * plain + 1e-300

        def combined(shares: Array) -> Array:
            return polynomial([a * b for a, b in zip(shares, mean_velocity, strict=True)], rho)

        sizes = [speed(combined(row)) for row in EULER[-2:]]
        u = 1 / xp.maximum(
            inverse_step(sizes, allowed / (EULER_ORDER + 1), EULER_ORDER), 1 / FURTHEST
        )
        length = xp.minimum(rho * u / (1 - u), longest)
        u = length / (rho + length)
        return length, state + length * combined(
            self.matrix.T @ xp.stack([u**n for n in range(EULER_ORDER + 1)])
        )


def euler_transform_for(
    coordinates: Coordinates, scale: Scale, times: Floats, compiled: bool
) -> EulerTransform | None:
    """How best to reach `times`. There is no gain where kinks or outputs would cut steps short."""
    if coordinates.flow.floor is not None or scale.steepness * times[-1] < LEAST_SPAN * len(times):
        return None
    if not compiled:  # a small job can afford more digits
        return EulerTransform(2e-9, None)
    # Single precision holds the terms for steps of up to 100 units and rates of up to 2,000 a unit.
    unit = float(np.diff(times, prepend=0.0).max()) / 100
    return EulerTransform(
        2e-7, unit if scale.steepness * unit < 300 and coordinates.condition < 30 else None
    )
