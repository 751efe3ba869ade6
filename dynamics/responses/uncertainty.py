"""Standard errors of a fit to responses, which allow for trials being clustered in people."""

from __future__ import annotations

import numpy as np

from ..util import Floats
from .likelihood import LAPSE, RATE
from .maximise import Estimate, Search

FEWEST_CLUSTERS = 5  # people; with fewer, their spread says too little
NO_LOSS = 0.02  # of log-likelihood: a rate of 0 or infinity that loses less fits as well
EXCLUDED = 1.92  # the loss of log-likelihood that 95% intervals allow


class Uncertainty:
    """Of the parameters at a maximum. The rates' is on the log scale.

    Rates that belong to one person are profiled out, which leaves a small matrix for the rest.
    """

    def __init__(self, search: Search, top: Estimate) -> None:
        self.search, self.top = search, top
        observed, fisher = search.curvatures(top), search.likelihood.information(top.outcomes)
        self.clusters = len(np.unique(search.likelihood.person))
        self.is_clustered = self.clusters >= FEWEST_CLUSTERS
        self.losses = self._losses_at_limits(self._per_rate(fisher[:, RATE, RATE]))
        self.rate_is_known = self.losses.min(axis=0) > NO_LOSS
        self.at_limit = np.isclose(top.parameters[0], search.limits, rtol=1e-6, atol=0)

        shared = search.free & ~self.at_limit.any(axis=0)
        shared[RATE] = not search.individual and self.rate_is_known[0]
        shared[LAPSE] = search.free[LAPSE] and not self.at_limit[1, LAPSE]
        expected, self.is_known = self._profiled(fisher)[0], shared.copy()
        self.is_known[shared] = _estimable(expected[np.ix_(shared, shared)], search.units[shared])
        H, self.leverage, self.own_variance = self._profiled(observed)
        if not _is_positive(H[np.ix_(self.is_known, self.is_known)]) or self.at_limit[0, LAPSE]:
            H, self.leverage, self.own_variance = self._profiled(fisher)
        units = np.outer(search.units, search.units) * np.outer(shared, shared)
        self.inverse = units * np.linalg.pinv(H * units, rtol=1e-9, hermitian=True)
        self.gradients = top.gradients - self.leverage * top.gradients[:, :1]
        self.covariance = self.inverse
        if self.is_clustered:  # the sandwich
            influences = (self.gradients - self.gradients.mean(axis=0)) @ self.inverse
            self.covariance = influences.T @ influences * self.clusters / (self.clusters - 1)

    def _per_rate(self, by_person: Floats) -> Floats:
        return by_person if self.search.individual else by_person.sum(keepdims=True)

    def _losses_at_limits(self, information: Floats) -> Floats:
        """The log-likelihood that each rate would lose as 0, above what it would as infinity."""
        if information.min() > 100:
            return np.full((2, len(information)), np.inf)
        search, top = self.search, self.top
        heights = (search.heights(top.parameters, RATE, end) for end in search.limits[:, RATE])
        return np.array([self._per_rate(top.log_likelihoods - each) for each in heights])

    def _profiled(self, blocks: Floats) -> tuple[Floats, Floats, Floats]:
        """The shared parameters' curvature, how each rate follows them, and its own variance."""
        own = blocks[:, RATE, RATE]
        follows = self.search.individual & self.rate_is_known & (own > 1e-9)
        variance = np.divide(1, own, out=np.zeros(len(own)), where=follows)
        leverage = blocks[:, RATE] * variance[:, None]
        return blocks.sum(axis=0) - leverage.T @ blocks[:, RATE], leverage, variance

    def newton_step(self) -> Floats:
        step = np.tile(self.inverse @ self.gradients.sum(axis=0), (len(self.gradients), 1))
        step[:, RATE] += self.own_variance * self.top.gradients[:, RATE] - self.leverage @ step[0]
        return step

    @property
    def errors(self) -> Floats:
        """Of the shared parameters."""
        return np.where(self.is_known, np.sqrt(np.diag(self.covariance).clip(0)), np.nan)

    @property
    def rate_errors(self) -> Floats:
        """A person is a single cluster, so their own rate's error takes trials as independent."""
        if not self.search.individual:
            return self.errors[:1]
        inherited = ((self.leverage @ self.covariance) * self.leverage).sum(axis=1)
        return np.where(self.own_variance > 0, np.sqrt(self.own_variance + inherited), np.nan)

    @property
    def degrees(self) -> float:
        """Of freedom, for Student's t."""
        return self.clusters - 1 if self.is_clustered else 1e9

    def ratio_test(self, gain: float, tested: np.ndarray) -> tuple[float, int, float]:
        """χ², its degrees and its p-value: a likelihood ratio with Rao and Scott's correction."""
        from scipy.special import fdtrc

        block, effect = np.ix_(*[tested & self.is_known] * 2), 1.0
        if count := len(block[0]):
            effect = np.trace(np.linalg.solve(self.inverse[block], self.covariance[block])) / count
        chi_square, degrees = 2 * max(gain, 0) / max(effect, 1e-9), int(tested.sum())
        return chi_square, degrees, float(fdtrc(degrees, self.degrees, chi_square / degrees))


def _estimable(information: Floats, units: Floats) -> np.ndarray:
    """Which parameters take no part in a change that leaves every response's chance alone."""
    values, vectors = np.linalg.eigh(information * np.outer(units, units))
    return (vectors[:, values < max(1e-9 * values.max(initial=0), 1e-6)] ** 2).sum(axis=1) < 1e-4


def _is_positive(matrix: Floats) -> bool:
    return bool((np.linalg.eigvalsh(matrix) > 0).all())
