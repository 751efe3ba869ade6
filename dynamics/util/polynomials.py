"""Polynomials as lists of coefficients from the constant term up, on NumPy or JAX."""

from __future__ import annotations

from collections.abc import Sequence

from .arrays import Array, namespace


def polynomial(coefficients: Sequence[Array], x: Array) -> Array:
    """Horner's rule, from the constant term up."""
    value = coefficients[-1]
    for coefficient in coefficients[-2::-1]:
        value = value * x + coefficient
    return value


def derivative(coefficients: Sequence[Array]) -> list[Array]:
    return [k * term for k, term in enumerate(coefficients) if k]


def antiderivative(constant: Array, coefficients: Sequence[Array]) -> list[Array]:
    return [constant, *(term * (1 / (k + 1)) for k, term in enumerate(coefficients))]


def inverse_step(sizes: list[Array], allowed: Array, order: int) -> Array:
    """1 / the step at which a series' last term is `allowed`, from its last two terms' sizes."""
    xp = namespace(allowed)
    # The last term can vanish by chance, so the one before it has a say too.
    before, last = sizes[-2] / (50 * allowed), sizes[-1] / allowed
    return xp.exp(xp.maximum(xp.log(before) * (1 / (order - 1)), xp.log(last) * (1 / order)))
