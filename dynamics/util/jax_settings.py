"""JAX's settings belong to the user's program, so ours hold only while our own code runs."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np


@contextmanager
def own_settings() -> Iterator[None]:
    with (
        jax.enable_x64(True),
        jax.numpy_rank_promotion("allow"),
        jax.numpy_dtype_promotion("standard"),
        jax.default_matmul_precision("highest"),  # or a GPU keeps three digits of a single
        jax.debug_nans(False),  # a lane that overflows is found, and solved another way
        jax.debug_infs(False),
        jax.transfer_guard("allow"),
    ):
        yield


def for_user(arrays: Any, dtype: Any) -> Any:
    """Copies of a task's arrays for the user's own JAX code, in the user's precision.

    JAX remembers how it converted a NumPy array, so ours must never enter a single-precision trace.
    """

    def convert(array: Any) -> Any:
        is_float = np.issubdtype(np.result_type(array), np.floating)
        return jnp.asarray(np.array(array, dtype if is_float else np.int32))

    return jax.tree.map(convert, arrays)
