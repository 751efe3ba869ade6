"""A flow's Taylor series with its later terms in single precision, on JAX.

Those terms are most of the work, and add so little to a step that seven digits of them are enough.
"""

from __future__ import annotations

from copy import copy

import jax
import jax.numpy as jnp

from ..model import Expansion, Flow, Groups, Softmax, expand, extend
from ..util import Array
from .harmony_coordinates import HarmonyScores

DOUBLE = 5  # terms of the velocity that keep all their digits


def expand_in_mixed_precision(flow: Flow, weights: Array, order: int, unit: Array) -> Expansion:
    """Like `expand`. Time is counted in `unit` meanwhile, to keep the terms in range."""
    first = expand(flow, weights, DOUBLE - 1)
    # Time runs faster by the square of a factor on the scores, and harmonies have that square.
    factor = unit if isinstance(flow.scores, HarmonyScores) else unit**0.5
    prior = flow.prior and flow.prior._replace(stiffness=flow.prior.stiffness * unit)
    quick = flow._replace(scores=jax.tree.map(lambda C: C * factor, flow.scores), prior=prior)
    quick = jax.tree.map(_single, quick)

    def narrowed(series: list[Array], scale: Array) -> list[Array]:
        return _stored([_single(term * (scale * unit**k)) for k, term in enumerate(series)], unit)

    def continued(softmax: Softmax, within: Groups) -> Softmax:
        twin = copy(softmax)
        twin.within, twin.log_total_rate = within, []
        twin.terms, twin.growth = narrowed(softmax.terms, 1), narrowed(softmax.growth, unit)
        return twin

    velocity = narrowed(first.velocity, factor)
    choices = continued(first.choices, quick.inputs)
    parses = first.parses and continued(first.parses, quick.forms)
    later = extend(quick, Expansion(weights, velocity, velocity, choices, parses, None), order)
    series = first.velocity + [
        later.velocity[k].astype(float) * (1 / (factor * unit**k)) for k in range(DOUBLE, order + 1)
    ]
    return first._replace(velocity=series, gradient=series)


def _single(array: Array) -> Array:
    return array.astype("float32") if jnp.issubdtype(array.dtype, jnp.floating) else array


def _stored(arrays: list[Array], unit: Array) -> list[Array]:
    """The same arrays. XLA cannot see past the branch, so it stores them in single precision,
    where it would have converted them again at every use."""
    return jax.lax.cond(unit > 0, lambda: arrays, lambda: [jnp.zeros_like(a) for a in arrays])
