"""The discrete learners' loop, compiled by JAX."""

from __future__ import annotations

from typing import Any

import jax
import numpy as np

from ..util import Array, Floats
from ..util.jax_settings import own_settings
from .update_rules import Draws, Rule, update


@jax.jit
def _repeat(
    rule: Rule, rate: Array, weights: Array, draws: Draws, first: Array, last: Array
) -> Array:
    return jax.lax.fori_loop(first, last, lambda k, w: update(rule, rate, w, draws, k), weights)


def repeat(rule: Rule, rate: float, weights: Floats, draws: Draws, first: int, last: int) -> Floats:
    with own_settings():
        return np.asarray(_repeat(rule, rate, weights, draws, first, last))


def resident(arrays: Any) -> Any:
    """Copied to the device once, for use in many calls."""
    with own_settings():
        return jax.device_put(arrays)
