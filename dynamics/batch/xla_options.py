"""Everything that leans on XLA's internals. None of it changes a result.

These are not stable interfaces, so each is tried on a tiny function before it is trusted.
"""

from __future__ import annotations

import warnings
from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple

import jax
import numpy as np
from jax.flatten_util import ravel_pytree

from ..util import Array
from ..util.jax_settings import own_settings

OPTIONS = {
    "xla_backend_optimization_level": 2,  # as quick to run as 3, and quicker to compile
    "xla_cpu_enable_fast_min_max": True,  # a lane with a NaN keeps it in its state anyway
    "xla_cpu_prefer_vector_width": 512,  # where the processor has such vectors
    # The other cores have jobs of their own.
    "xla_disable_hlo_passes": "cpu-parallel-task-assigner",
    "xla_cpu_multi_thread_eigen": False,
}
YNNPACK = "xla_cpu_experimental_ynn_fusion_type"
ONE_KERNEL = {"xla_cpu_small_call": "true", "inlineable": "false"}


class Pretransposed(NamedTuple):
    """C with a copy of Cᵀ, by which XLA multiplies faster than by a view."""

    matrix: Array
    T: Array

    @property
    def shape(self) -> tuple[int, int]:
        return self.matrix.shape

    def __matmul__(self, other: Array) -> Array:
        return self.matrix @ other


def on_gpu() -> bool:
    return jax.default_backend() != "cpu"


@cache
def compiler_options(fused: bool) -> dict[str, Any]:
    """Those that this XLA accepts."""
    # YNNPACK wins only at matrix products, and a fused kernel cannot call it.
    options = OPTIONS | {YNNPACK: "" if fused else "LIBRARY_FUSION_TYPE_INDIVIDUAL_DOT"}
    if _accepts(options):
        return options
    kept = {name: value for name, value in options.items() if _accepts({name: value})}
    _warn(f"the options {', '.join(sorted(options.keys() - kept.keys()))}")
    return kept


def _accepts(options: dict[str, Any]) -> bool:
    try:
        jax.jit(lambda x: x).lower(0.0).compile(options)
    except Exception:  # the kind of error is no more stable than the options are
        return False
    return True


def as_one_kernel(function: Callable[..., Any], *constants: Any) -> Callable[..., Any]:
    """Like `partial`, but with the mark of XLA's own SmallWhileLoopHoistingPass.

    Otherwise a step launches some eighty kernels, which on a small task doubles its cost.
    """
    from jax.experimental.xla_metadata import set_xla_metadata

    # Such a kernel must use all its arguments, so the constants travel as one.
    flat, unravel = ravel_pytree(constants)
    kernel = jax.jit(lambda flat, *rest: function(*unravel(flat), *rest))
    return lambda *rest: set_xla_metadata(kernel(flat, *rest), **ONE_KERNEL)


@cache
def can_fuse() -> bool:
    """Whether a marked call stays a call, and computes what it should."""
    x = np.arange(4, dtype="float32")
    try:
        with own_settings():
            probe = jax.jit(lambda x: as_one_kernel(lambda a, b: a * b.sum(), x)(x))
            compiled = probe.lower(x).compile(compiler_options(True))
            works = " call(" in (compiled.as_text() or "") and np.array_equal(compiled(x), 6 * x)
    except Exception:
        works = False
    if not works:
        _warn("fused kernels")
    return works and YNNPACK in compiler_options(True)


def _warn(what: str) -> None:
    warnings.warn(f"JAX {jax.__version__} lacks {what}, so sweeps may be slower", stacklevel=2)
