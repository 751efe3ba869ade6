"""Finding the parameters under which a study's responses are likeliest."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

import numpy as np

from ..util import Floats, SolverError
from .likelihood import RATE, Likelihood, Outcomes

CLOSE = 0.01  # standard errors from the top, where Newton's method takes over
LEAST_LAPSE = 1e-10
MOST_CARRY_OVER = 3.0
MOST_HARMONY = 60.0  # that the start may gain along one direction
ROUNDS = 30


class Estimate(NamedTuple):
    parameters: Floats  # a row for each person; only the rates may differ
    outcomes: Outcomes
    log_likelihoods: Floats  # each person's
    gradients: Floats  # likewise

    @property
    def total(self) -> float:
        return float(self.log_likelihoods.sum())


class Search:
    """The search for one set of `free` parameters, with one rate or an `individual` one."""

    def __init__(self, likelihood: Likelihood, free: np.ndarray, individual: bool) -> None:
        self.likelihood, self.free, self.individual = likelihood, free, individual
        # From a rate that learns nothing in the whole study, to one that learns all in a trial.
        slowest = 1e-4 / likelihood.study.ends.max()
        rates = np.log(np.array([slowest, 1e5]) / likelihood.steepness)
        self.along_units = 1 / np.where(likelihood.reach > 1e-12, likelihood.reach, 1)
        shared = np.outer([MOST_CARRY_OVER, *MOST_HARMONY * self.along_units], [-1, 1])
        self.limits = np.vstack([rates, [LEAST_LAPSE, 0.999], shared]).T
        self.units = np.array([1, 0.2, 0.5, *self.along_units])  # of a modest change

    def visit(self, parameters: Floats) -> Estimate:
        outcomes = self.likelihood.outcomes(parameters, self.free)
        return Estimate(parameters, outcomes, *self.likelihood.scores(outcomes))

    def heights(self, parameters: Floats, column: int, value: Any) -> Floats:
        """Each person's log-likelihood with one parameter changed."""
        changed = parameters.copy()
        changed[:, column] = value
        return self.likelihood.scores(self.likelihood.outcomes(changed, self.free & False))[0]

    def with_best_rates(self, parameters: Floats, options: Iterable[Any]) -> Floats:
        """The likelihood can have several maxima, so a climb begins from the best of a grid."""
        rates = np.array([np.broadcast_to(x, len(parameters)) for x in options])
        rates = rates.clip(*self.limits[:, RATE])
        heights = np.array([self.heights(parameters, RATE, row) for row in rates])
        best = heights.argmax(axis=0) if self.individual else heights.sum(axis=1).argmax()
        return np.column_stack([rates[best, np.arange(len(parameters))], parameters[:, 1:]])

    def off_zero(self, parameters: Floats, column: int) -> Floats:
        """The best of some starts along a direction. By symmetry, 0 may have no slope."""
        options = []
        for size in 0.5, -0.5, 2, -2, 6, -6, 15, -15:
            moved = parameters.copy()
            moved[:, column] = size * self.units[column]
            for faster in 0, 1, 2:
                rates = (parameters[:, RATE] + faster).clip(*self.limits[:, RATE])
                height = self.heights(moved, RATE, rates).sum().round(4)
                options.append((height, np.column_stack([rates, moved[:, 1:]])))
        return max(options, key=lambda option: option[0])[1]

    def best(self, parameters: Floats) -> Estimate:
        found = self._climb(self.visit(parameters))
        if self.individual:
            grid = [
                found.parameters[:, RATE],
                *np.linspace(self.limits[0, RATE], self.limits[1, RATE], 30),
            ]
            parameters = self.with_best_rates(found.parameters, grid)
            found = self._climb(self.visit(parameters))
        return found

    def _packed(self, by_person: Floats, pool: Callable[..., Floats]) -> Floats:
        """One entry for each parameter that is searched."""
        shared = pool(by_person, axis=0)
        return np.append(
            by_person[:, RATE] if self.individual else shared[RATE], shared[1:][self.free[1:]]
        )

    def _climb(self, here: Estimate) -> Estimate:
        """L-BFGS-B, in units of the standard errors. Those are renewed as it goes."""
        for _ in range(ROUNDS):
            before, (here, slope) = here.total, self._one_round(here)
            if slope < 2 * CLOSE or here.total - before < 1e-5:
                return here
        raise SolverError("the fit did not converge; try fewer free parameters")

    def _one_round(self, start: Estimate) -> tuple[Estimate, float]:
        from scipy.optimize import minimize

        rows, shared = start.parameters.shape, 1 + np.flatnonzero(self.free[1:])
        fisher = np.einsum("pii->pi", self.likelihood.information(start.outcomes))
        units, low, high = (
            self._packed(np.broadcast_to(x, rows), np.max) for x in (self.units, *self.limits)
        )
        scale = (self._packed(fisher, np.sum) + units**-2.0) ** -0.5
        origin, best = self._packed(start.parameters, np.max), [start]

        def loss(z: Floats) -> tuple[float, Floats]:
            x, parameters = (origin + scale * z).clip(low, high), start.parameters.copy()
            parameters[:, RATE], parameters[:, shared] = np.split(x, [len(x) - len(shared)])
            point = self.visit(parameters) if z.any() else start
            best[0] = max(best[0], point, key=lambda each: each.total)
            return -point.total, -scale * self._packed(point.gradients, np.sum).clip(-1e12, 1e12)

        # Far from the top, these units would mislead, and a wild start is slow to follow.
        reach = np.minimum(3 * units, [origin - low, high - origin]) / scale
        options = {"gtol": CLOSE, "ftol": 1e-12, "maxiter": 25, "maxcor": 25, "maxls": 10}
        bounds = np.column_stack([-reach[0], reach[1]])
        minimize(loss, 0 * origin, jac=True, method="L-BFGS-B", bounds=bounds, options=options)
        x, slopes = (
            self._packed(best[0].parameters, np.max),
            self._packed(best[0].gradients, np.sum),
        )
        return best[0], np.abs(((x + scale**2 * slopes).clip(low, high) - x) / scale).max()

    def curvatures(self, top: Estimate) -> Floats:
        """Minus each person's Hessian, from differences of the exact gradient."""
        H = np.zeros((*top.parameters.shape, len(self.free)))
        for k in np.flatnonzero(self.free):
            step = 1e-4 * self.units[k] * (np.arange(len(self.free)) == k)
            H[:, k] = (top.gradients - self.visit(top.parameters + step).gradients) / step[k]
        return (H + H.transpose(0, 2, 1)) / 2
