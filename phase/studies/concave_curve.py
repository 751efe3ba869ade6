"""The likeliest concave, rising curve of proportion correct.

Every such curve is a mixture of 0, of 1 and of ramps from 0 to 1, so this is a mixture's maximum
likelihood, found by Wang's (2007) constrained Newton method.
"""

from __future__ import annotations

import numpy as np

from dynamics.util import Floats

MOST_KNEES = 48


def concave_curve(times: Floats, correct: Floats) -> tuple[Floats, Floats]:
    """The corners of that curve, for `numpy.interp`. It is level after the last."""
    from scipy.optimize import nnls

    moments, place = np.unique(times, return_inverse=True)
    picked = np.linspace(0, 1, MOST_KNEES) ** 1.5 * (len(moments) - 1)
    knees = moments[np.unique(np.ceil(picked).astype(int))]
    ramps = np.minimum((moments[:, None] - knees[0]) / (knees[1:] - knees[0]), 1)
    parts = np.column_stack([0 * moments, 0 * moments + 1, ramps])
    counts = np.concatenate([np.bincount(place, correct), np.bincount(place, 1 - correct)])
    chances, counts = np.vstack([parts, 1 - parts])[counts > 0], counts[counts > 0] / len(times)

    def height(shares: Floats) -> float:
        return counts @ np.log((chances @ shares).clip(1e-300))

    shares = np.pad([0.5, 0.5], (0, len(knees) - 1))
    for _ in range(100):
        ratios = chances / (chances @ shares)[:, None]
        if (counts @ ratios).max() < 1 + 1e-3 / len(times):  # that bounds what is still to gain
            break
        system = np.vstack([np.sqrt(counts)[:, None] * (ratios - 2), np.ones(len(shares))])
        goal = nnls(system, np.arange(len(system)) == len(counts), maxiter=50 * len(shares))[0]
        steps = (shares + (goal / goal.sum() - shares) / 2**k for k in range(30))
        shares = next((x for x in steps if height(x) > height(shares)), shares)
    return knees, (parts @ shares)[np.searchsorted(moments, knees)].clip(0, 1)
