"""Proportion correct over billions of pairs, in near-linear time.

The logistic function is smooth, so each harmony can be replaced by Lagrange weights on nearby
points of a regular grid. A sum over pairs is then a convolution on that grid.
"""

from __future__ import annotations

from math import factorial
from typing import NamedTuple

import numpy as np

from ..tasks import Side
from ..util import Floats

SPACING, POINTS = 1 / 16, 8  # together, an interpolation error of about 1e-12
FAR = 40.0  # the logistic function is 0 or 1 to rounding beyond this


class PairBlock(NamedTuple):
    """One block of the test: every right item against every wrong one."""

    right: Side
    wrong: Side

    def series(self, harmonies: Floats, rates: list[Floats]) -> Floats:
        """The block's share of the value, and of one or two Taylor terms of its rate."""
        lanes = zip(harmonies.T, *(rate.T for rate in rates), strict=True)
        return np.array([self._one_lane(*lane) for lane in lanes]).T

    def neighbouring_gaps(self, harmonies: Floats) -> Floats:
        """The differences of items that are neighbours in the first column's order of harmony.

        No pair can change sides unless some neighbours do, so these stand in for all the pairs.
        """
        h = harmonies[np.concatenate([self.right.items, self.wrong.items])]
        return np.diff(h[np.argsort(h[:, 0])], axis=0)

    def _one_lane(self, h: Floats, dh: Floats, ddh: Floats | None = None) -> list[float]:
        from scipy import fft, special

        items = np.concatenate([self.right.items, self.wrong.items])
        cells, lagrange = _interpolation(h[items])
        split = len(self.right.items)
        size = fft.next_fast_len(int(cells.max()) + 1, real=True)
        weights = np.concatenate([self.right.weights, self.wrong.weights])

        def on_grid(values: Floats | float) -> list[Floats]:
            shares = lagrange * (weights * values)
            sides = np.s_[:, :split], np.s_[:, split:]
            return [np.bincount(cells[s].ravel(), shares[s].ravel(), size) for s in sides]

        x = SPACING * fft.ifftshift(np.arange(-size, size))
        s = special.expit(x)
        bend = s * special.expit(-x)

        def smoothed(kernel: Floats, *wrongs: Floats) -> Floats:
            spectra = fft.rfft(kernel) * fft.rfft(wrongs, 2 * size)
            return fft.irfft(spectra)[:, :size] / self.right.weights.sum()

        slope = dh[items] - dh[items].mean()
        (a, b), (da, db) = on_grid(1.0), on_grid(slope)
        dda, ddb = (0 * a, 0 * b) if ddh is None else on_grid(ddh[items])
        bent, bent_d, bent_dd = smoothed(bend, b, db, ddb)
        series = [a @ smoothed(s, b)[0], da @ bent - a @ bent_d]
        if ddh is not None:
            square_a, square_b = on_grid(slope**2)
            twisted, twisted_d, twisted_square = smoothed(bend * (1 - 2 * s), b, db, square_b)
            turning = square_a @ twisted - 2 * da @ twisted_d + a @ twisted_square
            series.append(turning + dda @ bent - a @ bent_dd)
        return series


def _interpolation(h: Floats) -> tuple[np.ndarray, Floats]:
    """Each harmony's grid points and its Lagrange weights on them: points by items."""
    h = h - h.min()
    if h.max() > 25 * FAR:  # closing wide gaps changes no pair's outcome, and shortens the grid
        order = np.argsort(h)
        h[order] = np.cumsum(np.minimum(np.diff(h[order], prepend=0.0), FAR))
    cell, fraction = np.divmod(h / SPACING, 1)
    points = np.arange(POINTS)[:, None]
    gaps = fraction + (POINTS // 2 - 1) - points
    lagrange = np.ones_like(gaps)
    lagrange[1:] = np.cumprod(gaps[:-1], axis=0)
    lagrange[:-1] *= np.cumprod(gaps[:0:-1], axis=0)[::-1]
    scale = [(-1) ** (k + 1) * factorial(k) * factorial(POINTS - 1 - k) for k in range(POINTS)]
    return cell.astype(np.intp) + points, lagrange / np.array(scale)[:, None]
