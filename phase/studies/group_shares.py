"""Comparing the share of abrupt curves between groups, which may have people in common."""

from __future__ import annotations

from dataclasses import dataclass, fields
from math import erfc
from typing import Any

import numpy as np

from dynamics.util import Columns, Floats, Ints, Tabular

from ..sweeps import wilson_interval


@dataclass(frozen=True, eq=False, repr=False)
class GroupShares(Tabular):
    """The share of abrupt curves, with a row for each group.

    Attributes
    ----------
    group, curves, abrupt
        Its label, and two counts.
    share, low, high
        With Wilson's 95% interval, widened where a person has several curves in the group.
    difference, difference_low, difference_high, p_value
        From the first group, with Newcombe's 95% interval and a two-sided score test.
    predicted
        The share of a fitted learner's curves that are judged abrupt; NaN without a fit.

    Examples
    --------
    >>> import dynamics as dy, phase as ph
    >>> study = dy.simulate_responses([dy.examples.shj(1), dy.examples.shj(4)], people=5)
    >>> ph.judge_responses(study).compare().curves
    array([5, 5])
    """

    group: list[Any]
    curves: Ints
    abrupt: Ints
    share: Floats
    low: Floats
    high: Floats
    difference: Floats
    difference_low: Floats
    difference_high: Floats
    p_value: Floats
    predicted: Floats

    def columns(self) -> Columns:
        return {f.name: getattr(self, f.name) for f in fields(self)}


def group_shares(
    groups: dict[Any, Ints], person: Ints, abrupt: np.ndarray, expected: Floats
) -> GroupShares:
    def influences(curves: Ints, centre: float) -> Floats:
        """Each person's part in a share's distance from `centre`."""
        return np.bincount(person[curves], abrupt[curves] - centre, person.max() + 1) / len(curves)

    def estimate(curves: Ints) -> tuple[float, float, float]:
        share, size = abrupt[curves].mean(), float(len(np.unique(person[curves])))
        if variance := (influences(curves, share) ** 2).sum():
            size = min(share * (1 - share) / variance, len(curves))
        return share, *wilson_interval(share * size, size)

    def against(curves: Ints, first: Ints) -> tuple[float, ...]:
        (a, a_low, a_high), (b, b_low, b_high) = estimate(curves), estimate(first)
        u, v, pooled = influences(curves, a), influences(first, b), abrupt[[*curves, *first]].mean()
        correlation = u @ v / (np.linalg.norm(u) * np.linalg.norm(v) or 1)
        down, up = (
            np.sqrt(max(x * x + y * y - 2 * correlation * x * y, 0))
            for x, y in ((a - a_low, b_high - b), (a_high - a, b - b_low))
        )
        z = (a - b) / (np.linalg.norm(influences(curves, pooled) - influences(first, pooled)) or 1)
        return a - b, a - b - down, a - b + up, erfc(abs(z) / 2**0.5)

    first, *others = members = [*groups.values()]
    differences = [(np.nan,) * 4, *(against(curves, first) for curves in others)]
    columns: list[Any] = [*np.transpose([*map(estimate, members)]), *np.transpose(differences)]
    columns.append(np.array([expected[curves].mean() for curves in members]))
    counts = np.array([(len(curves), abrupt[curves].sum()) for curves in members])
    return GroupShares([*groups], counts[:, 0], counts[:, 1], *columns)
