"""Constraints from stimulus features: one for each conjunction of feature values."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from itertools import combinations, product
from typing import Any, TypeAlias

import numpy as np

from ..util import Floats, checks

Conjunction: TypeAlias = tuple[tuple[str, str], ...]  # features with their values


def conjunction_name(conjunction: Conjunction) -> str:
    return f"[{' '.join(f'{feature}:{value}' for feature, value in conjunction)}]"


def conjunctions(
    stimuli: Any, max_order: int | None, features: Sequence[str] | None, limit: int
) -> tuple[Floats, list[Conjunction], list[str]]:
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
    values = [np.unique(column) for column in table.T]

    per_order = np.ones(1)
    for options in values:
        per_order = np.convolve(per_order, [1, len(options)])[: order + 1]
    if per_order.sum() > limit:
        raise ValueError(
            f"these features give {per_order.sum():.3g} conjunctions and the limit is "
            f"{limit:,}; lower max_order"
        )
    checks.affordable(per_order.sum() * len(table), "these stimuli's scores")

    scores, constraints = [], []
    for size in range(order + 1):
        for chosen in combinations(range(width), size):
            for wanted in product(*(values[k] for k in chosen)):
                scores.append((table[:, list(chosen)] == np.array(wanted, str)).all(axis=1))
                parts = zip(chosen, wanted, strict=True)
                constraints.append(tuple((str(names[k]), str(value)) for k, value in parts))
    joint = "" if np.char.str_len(table).max() == 1 else " "
    return np.array(scores, dtype=float), constraints, [joint.join(row) for row in table]
