"""Small tools that serve NumPy arrays, JAX arrays and SciPy's sparse arrays alike."""

from __future__ import annotations

import sys
from collections import defaultdict
from collections.abc import Iterable
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = Any  # NumPy's or JAX's; for scores, also SciPy's sparse kind
Floats: TypeAlias = NDArray[Any]  # of float64, which NumPy's stubs often lose track of
Ints: TypeAlias = NDArray[np.intp]

Z_95 = 1.959963984540054  # the normal quantile of a 95% interval
EPS = float(np.finfo(float).eps)


def namespace(array: Array) -> Any:
    """``numpy`` or ``jax.numpy``, whichever `array` belongs to."""
    return np if isinstance(array, np.ndarray | list | tuple) else array.__array_namespace__()


def is_traced(values: Any) -> bool:
    """Whether JAX is following any of these through `jit`, `vmap` or `grad`."""
    jax = sys.modules.get("jax")
    return bool(jax and any(isinstance(x, jax.core.Tracer) for x in jax.tree.leaves(values)))


def is_sparse(matrix: Array) -> bool:
    return hasattr(matrix, "tocsr")  # asking SciPy would cost its import


def dense(matrix: Array) -> Array:
    return matrix.toarray() if is_sparse(matrix) else matrix


def side_by_side(left: Array, right: Floats) -> Array:
    if not right.size:
        return left
    if is_sparse(left):
        from scipy import sparse

        return sparse.hstack([left, sparse.csc_array(right)], format="csc")
    return np.hstack([left, right])


def squared_norms(columns: Array) -> Array:
    return (columns * columns).sum(axis=0)


def norms(columns: Array) -> Array:
    return squared_norms(columns) ** 0.5


def numbered(labels: Iterable[Any]) -> Ints:
    """0, 1, 2, ... for the distinct labels, in order of first appearance."""
    seen: dict[Any, int] = {}
    return np.array([seen.setdefault(label, len(seen)) for label in labels], dtype=np.intp)


def distinct_rows(*columns: Array) -> tuple[Ints, Ints]:
    """For columns of whole numbers: each row's kind, in sorted order, and each kind's first row."""
    kind = np.zeros(len(columns[0]), np.intp)
    for column in columns:
        if kind.max(initial=0) > 2**31:
            kind = np.unique(kind, return_inverse=True)[1]
        low = column.min(initial=0)
        kind = kind * (column.max(initial=0) - low + 1) + (column - low)
    _, firsts, kind = np.unique(kind, return_index=True, return_inverse=True)
    return kind, firsts


def places_of(labels: Ints) -> dict[int, list[int]]:
    """Where each label occurs."""
    places = defaultdict(list)
    for k, each in enumerate(labels.tolist()):
        places[each].append(k)
    return places


def padded(array: Array) -> Array:
    """With zeros on the last axis up to a round length, so that like sizes share compiled code."""
    count = array.shape[-1]
    spare = np.zeros((*array.shape[:-1], -count % 2 ** max(count.bit_length() - 3, 0)), int)
    return np.concatenate([array, spare], axis=-1)


def frozen(array: Array) -> Array:
    """Cached results depend on a task's arrays, so these must not change."""
    (array.data if is_sparse(array) else array).setflags(write=False)
    return array
