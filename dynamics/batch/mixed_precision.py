"""Carrying a Taylor series on in single precision, on JAX.

Its later terms are most of the work, and add so little that seven digits of them are enough.
"""

from __future__ import annotations

from copy import copy
from typing import Any

import jax
import jax.numpy as jnp

from ..model import Flow, Groups, Softmax
from ..util import Array


def narrow(
    flow: Flow, choices: Softmax, parses: Softmax | None, arrays: list[Array]
) -> tuple[Any, ...]:
    flow, is_true = jax.tree.map(_single, flow), arrays[0][0] != -1

    def stored(series: list[Array]) -> list[Array]:
        """XLA cannot see past the branch, so it converts these once, and not at every use."""
        series = [*map(_single, series)]
        return jax.lax.cond(is_true, lambda: series, lambda: [*map(jnp.zeros_like, series)])

    def continued(softmax: Softmax, within: Groups) -> Softmax:
        twin = copy(softmax)
        twin.within, twin.log_total_rate = within, []
        twin.terms, twin.growth = stored(softmax.terms), stored(softmax.growth)
        return twin

    return (
        flow,
        continued(choices, flow.inputs),
        parses and continued(parses, flow.forms),
        stored(arrays),
    )


def _single(array: Array) -> Array:
    return array.astype("float32") if jnp.issubdtype(array.dtype, jnp.floating) else array
