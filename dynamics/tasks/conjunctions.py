"""Constraints from stimulus features: one for each conjunction of feature values."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from itertools import combinations, product
from typing import Any, TypeAlias

import numpy as np

from ..util import Array, checks

SMALL = 2_000_000  # scores; up to here dense arrays are quicker, however many zeros they hold
MAX_CONSTRAINTS = 20_000

Conjunction: TypeAlias = tuple[tuple[str, str], ...]  # features with their values


def conjunction_name(conjunction: Conjunction) -> str:
    return f"[{' '.join(f'{feature}:{value}' for feature, value in conjunction)}]"


def conjunctions(
    stimuli: Any, max_order: int | None, features: Sequence[str] | None
) -> tuple[Array, list[Conjunction], list[str]]:
    """Scores (1 where a stimulus fits a conjunction), the conjunctions, and stimulus names."""
    if isinstance(stimuli, str | bytes | os.PathLike | Mapping):
        raise ValueError(
            f"stimuli must be rows of feature values or a data frame; found {stimuli!r:.40}. "
            "Read a file with pandas first"
        )
    if hasattr(stimuli, "columns"):
        features, stimuli = features or list(stimuli.columns), stimuli.to_numpy()
    rows = [list(row) if np.iterable(row) else [] for row in stimuli]
    if len({len(row) for row in rows}) != 1 or not rows[0]:
        raise ValueError("stimuli must be rows of feature values, all of one length")
    if any(value is None or value != value for row in rows for value in row):
        raise ValueError("feature values must not be missing; found None or NaN")
    table = np.array([[str(value) for value in row] for row in rows])
    width = table.shape[1]
    names = [f"F{k + 1}" for k in range(width)] if features is None else list(features)
    if len(names) != width:
        raise ValueError(f"features needs {width} names; found {len(names)}")
    order = width if max_order is None else min(width, checks.whole(max_order, "max_order"))
    values, codes = zip(*(np.unique(x, return_inverse=True) for x in table.T), strict=True)

    per_order = np.ones(1)
    for options in values:
        per_order = np.convolve(per_order, [1, len(options)])[: order + 1]
    if per_order.sum() > MAX_CONSTRAINTS:
        raise ValueError(
            f"these features give {per_order.sum():.3g} conjunctions and the limit is "
            f"{MAX_CONSTRAINTS:,}; lower max_order (--max-order)"
        )
    subsets = [c for size in range(order + 1) for c in combinations(range(width), size)]
    checks.affordable(3 * len(subsets) * len(table), "these stimuli's scores")
    # A stimulus fits exactly one conjunction over each set of features.
    fitted, constraints = np.empty((len(table), len(subsets)), np.int32), list[Conjunction]()
    for k, chosen in enumerate(subsets):
        place = np.ravel_multi_index([codes[f] for f in chosen], [len(values[f]) for f in chosen])
        fitted[:, k] = len(constraints) + place
        constraints += product(*([(str(names[f]), str(v)) for v in values[f]] for f in chosen))
    joint = "" if np.char.str_len(table).max() == 1 else " "
    return _indicators(fitted, len(constraints)), constraints, [joint.join(row) for row in table]


def _indicators(fitted: np.ndarray, count: int) -> Array:
    """Constraints by stimuli, from each stimulus's constraints. Only a small one is dense."""
    if count * len(fitted) <= SMALL:
        scores = np.zeros((count, len(fitted)))
        np.put_along_axis(scores, fitted.T, 1, axis=0)
        return scores
    from scipy import sparse

    firsts = np.arange(len(fitted) + 1) * fitted.shape[1]
    return sparse.csc_array((np.ones(fitted.size), fitted.ravel(), firsts), (count, len(fitted)))
