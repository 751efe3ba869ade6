"""Climbing the objective by Newton's method, with damping and with the floor.

The flow must be in natural units. Under a weak prior the last steps follow a pull far below the
rounding of a plain gradient or of the objective, so a second climb uses an accurate gradient.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple, TypeAlias

import numpy as np

from ..model import Expansion, Flow, curvature, curvature_root, is_wide
from ..util import EPS, Array, Floats, SolverError, checks, is_sparse
from .units import score_ranges

MAX_ITERATIONS, MAX_PIVOTS = 1000, 60
RIDGE = 1e-12  # of H's diagonal: a smaller curvature is lost in the rounding of H
LAST_STEP = 1e-8  # in harmonies; the error after it is a thousand times less
COARSE = 2.0**25  # products of multiples of 1 / COARSE, and their sums up to 4, are exact


_Gradient: TypeAlias = Callable[[Expansion], tuple[Floats, Floats]]  # with its rounding


class _Point(NamedTuple):
    at: Expansion
    height: float
    gradient: Floats
    noise: Floats  # the gradient's rounding

    @property
    def weights(self) -> Floats:
        return self.at.weights[:, 0]


def maximise(flow: Flow, weights: Floats) -> Expansion:
    """A maximum, to rounding. Without hidden structure every maximum is the greatest."""
    top, hessian = _climb(flow, weights, _plain_gradient)
    if not hessian.is_firm():
        top = _climb(flow, top.weights, _accurate_gradient(flow))[0]
    return top.at


def _climb(flow: Flow, weights: Floats, gradient: _Gradient) -> tuple[_Point, _Hessian]:
    def visit(weights: Floats) -> _Point:
        at = flow.at((weights if flow.floor is None else np.maximum(weights, 0))[:, None])
        return _Point(at, flow.objective(at)[0], *gradient(at))

    ranges = score_ranges(flow.scores)
    pulled = flow.stiffness() > 0
    here, damping, hessian, heights = visit(weights), 0.1, None, []
    for _ in range(MAX_ITERATIONS):
        hessian = hessian or _Hessian(flow, here.at)
        # Damping in proportion to each slope limits each weight's step, whatever its units.
        step = _step(flow, here, hessian, damping * ranges * np.abs(here.gradient))
        if step is None:
            damping = max(8 * damping, 1e-3)
            continue
        trial, slope = visit(here.weights + step), here.gradient @ step
        size = max(np.abs(step @ flow.scores).max(), np.abs(step[pulled]).max(initial=0))
        if damping < 1 and (size < LAST_STEP or abs(slope) <= here.noise @ np.abs(step)):
            here = trial
        heights.append(here.height)
        # With hidden structure the top may be at infinity, and steps towards it never shrink.
        creeping = flow.hidden and len(heights) > 30 and here.height - heights[-30] < 1e-8
        if here is trial or creeping:
            nearby = map(visit, _off_saddle(flow, here))
            if not (higher := [x for x in nearby if x.height > here.height + 1e-10]):
                return here, hessian
            here, hessian, damping, heights = higher[0], None, 0.1, []
        elif _is_higher(trial, here):
            # On an exponential tail Newton's step is too short, and the slope after it says so.
            if trial.gradient @ step > slope / 4:
                farther = visit(trial.weights + step)
                trial = farther if _is_higher(farther, trial) else trial
            here, damping = trial, max(damping / 8, 1e-2 if flow.hidden else 0)
            hessian = hessian if size < 1e-3 and not flow.hidden else None  # it hardly changed
        elif (damping := max(8 * damping, 1e-3)) > 1e20:
            break
    if (speed := np.abs(here.at.velocity[0]).max()) < 1e-9 and flow.hidden:
        return here, _Hessian(flow, here.at)  # on a curved ridge that is level to nine digits
    raise SolverError(f"Newton's method stalled with a gradient of {speed:.3g}; try a prior")


def _is_higher(trial: _Point, here: _Point) -> bool:
    """Near the top the objective is flat to rounding, and only the slopes show progress."""
    if abs(trial.height - here.height) > 1e-12 * (1 + abs(here.height)):
        return trial.height > here.height
    rounding = 4 * EPS * np.abs(here.at.velocity[0][:, 0]) @ (1 + np.abs(here.weights))
    return bool((trial.gradient + here.gradient) @ (trial.weights - here.weights) >= -rounding)


def _plain_gradient(at: Expansion) -> tuple[Floats, Floats]:
    return at.gradient[0][:, 0], np.full(len(at.weights), 4 * EPS)


def _accurate_gradient(flow: Flow) -> _Gradient:
    """Equation 1 with its rounding cut by `COARSE`, by splitting both factors (Ozaki's scheme).

    Errors in p do no harm: they push only in directions that the data hold firmly.
    """
    coarse_scores = _coarse(flow.scores)
    fine_scores, sizes = flow.scores - coarse_scores, abs(flow.scores)

    def gradient(at: Expansion) -> tuple[Floats, Floats]:
        error = flow.error(at.choices, at.parses)[:, 0]
        coarse = _coarse(error)
        total = coarse_scores @ coarse
        if flow.prior is not None:
            total += flow.prior.pull(at.weights)[:, 0]
        total += flow.scores @ (error - coarse) + fine_scores @ coarse
        return total, 4 * EPS / COARSE * (sizes @ np.abs(error))

    return gradient


def _coarse(array: Array) -> Array:
    scaled = array * COARSE
    return (scaled.rint() if is_sparse(array) else np.rint(scaled)) * (1 / COARSE)


class _Hessian:
    """H at one point: as a matrix or, where that is too large or too rough, as BᵀB + a diagonal."""

    def __init__(self, flow: Flow, at: Expansion) -> None:
        m, n = flow.scores.shape
        pull = flow.stiffness()
        self.matrix: Floats | None = None
        if not is_wide(flow) or flow.hidden:
            checks.affordable(4 * m * m, "fitting this task")
            H = curvature(flow, at)
            self.matrix = _made_positive(H) if flow.hidden else H
            diagonal = np.abs(np.diag(self.matrix))
            self.ridge = RIDGE * diagonal * (pull < RIDGE * diagonal)
            faint = ((pull > 0) & (self.ridge > 0)).any()
            if not faint or flow.hidden or m * n > 5e7:
                return
        root, self.matrix = curvature_root(flow, at), None
        self.root = np.asarray(np.linalg.qr(root, mode="r")) if n > m else root
        self.ridge = pull + (root**2).sum(axis=0) * np.where(pull > 0, RIDGE**2, RIDGE)

    def is_firm(self) -> bool:
        """Whether a plain gradient's rounding moves the top by less than about 1e-9."""
        return self.matrix is not None and np.linalg.eigvalsh(self.matrix)[0] > 1e-7

    def times(self, step: Floats) -> Floats:
        own = self.root.T @ (self.root @ step) if self.matrix is None else self.matrix @ step
        return own + self.ridge * step

    def solve(self, slopes: Floats, damping: Floats, free: np.ndarray) -> Floats:
        """(H + damping)⁻¹ `slopes`, among the `free` weights."""
        # A weight that changes nothing has no scale, and a tiny one would magnify rounding.
        is_idle = (self.ridge == 0) & (slopes == 0) & (self.matrix is None)
        diagonal = np.where(is_idle, 1.0, np.maximum(self.ridge + damping, 1e-200))[free]
        if self.matrix is not None:
            matrix = self.matrix[np.ix_(free, free)] + np.diag(diagonal)
            size = np.abs(np.diag(matrix)) ** -0.5
            return size * np.linalg.solve(matrix * size * size[:, None], size * slopes[free])
        size = diagonal**-0.5
        _, values, vectors = np.linalg.svd(self.root[:, free] * size, full_matrices=False)
        along = vectors @ (scaled := size * slopes[free])
        rest = scaled - along @ vectors
        return size * (rest + (along / (1 + values**2) - vectors @ rest) @ vectors)


def _made_positive(matrix: Floats) -> Floats:
    """With its eigenvalues' signs dropped, so that Newton's step goes uphill."""
    size = np.sqrt(np.abs(matrix).max(axis=0)).clip(1e-100)
    values, vectors = np.linalg.eigh(matrix / size / size[:, None])
    vectors *= size[:, None]
    return vectors * np.abs(values) @ vectors.T


def _step(flow: Flow, here: _Point, hessian: _Hessian, damping: Floats) -> Floats | None:
    """To the top of the damped quadratic model, within the floor; None if rounding hides it.

    This is Júdice and Pires's block pivoting: every weight that is wrongly held or free changes
    sides at once or, while that does not lessen their number, only the last one.
    """
    weights, gradient = here.weights, here.gradient
    if flow.floor is None:
        return hessian.solve(gradient, damping, np.ones(len(weights), bool))
    held, fewest, grace = (weights == 0) & (gradient <= 0), np.inf, 0
    for _ in range(MAX_PIVOTS):
        step = -weights * held
        step[~held] = hessian.solve(gradient - hessian.times(step), damping, ~held)
        rising = gradient - hessian.times(step) - damping * step > here.noise
        if not (wrong := np.flatnonzero(np.where(held, rising, weights + step < 0))).size:
            return step
        fewest, grace = (len(wrong), 3) if len(wrong) < fewest else (fewest, grace - 1)
        held[wrong if grace > 0 else wrong[-1]] ^= True
    return None


def _off_saddle(flow: Flow, here: _Point) -> list[Floats]:
    """Points nearby that may be higher. Symmetric parses can balance a learner on a saddle."""
    if not flow.hidden:
        return []
    moves = (flow.floor is None) | (here.weights > 0) | (here.gradient > -1e-12)
    values, vectors = np.linalg.eigh(curvature(flow, here.at) * np.outer(moves, moves))
    lengths = (0.1, -0.1, 0.01, -0.01) if values[0] < -1e-8 else ()
    return [here.weights + length * vectors[:, 0] for length in lengths]
