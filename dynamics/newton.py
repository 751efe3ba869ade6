"""Climbing the objective by Newton's method, with damping and with the floor."""

import numpy as np

from .arrays import Floats, norms
from .checks import SolverError
from .flow import Expansion, Flow
from .model import Scale

MAX_ITERATIONS = 1000


def climb(flow: Flow, scale: Scale, weights: Floats) -> Expansion:
    """A maximum, to rounding. Without hidden structure every maximum is the greatest."""

    def visit(point: Floats) -> tuple[Expansion, float]:
        there = flow.expand(point if flow.floor is None else np.maximum(point, 0))
        return there, flow.objective(there)[0]

    (at, height), damping, curvature = visit(weights[:, None]), 0.1, None
    for _ in range(MAX_ITERATIONS):
        speed = float(norms(at.velocity[0])[0])
        trial, reached = at, height
        if speed > scale.rounding():
            curvature = curvature or np.linalg.eigh(flow.curvature(at))
            target = _step(flow, at, *curvature, damping * speed, scale.rounding() / 4)
            trial, reached = visit(target[:, None])
        # Near the top the objective is flat to rounding, and only the gradient shows progress.
        flat = abs(reached - height) <= 1e-14 * (1 + abs(height))
        if norms(trial.velocity[0])[0] < 0.9 * speed if flat else reached > height:
            # On an exponential tail Newton's step is too short, and the slope after it says so.
            step = trial.weights - at.weights
            if np.vdot(step, trial.velocity[0]) > np.vdot(step, at.velocity[0]) / 4:
                farther = visit(trial.weights + step)
                trial, reached = farther if farther[1] > reached + 1e-12 else (trial, reached)
            at, height, curvature, damping = trial, reached, None, damping / 8
        elif not flat or speed > 1e-10 * scale.extent + 100 * scale.least_speed(at.weights)[0]:
            damping = max(8 * damping, 1e-3)
            if damping > 1e20:
                break
        elif higher := [x for x in map(visit, _off_saddle(flow, at)) if x[1] > height + 1e-13]:
            (at, height), curvature, damping = higher[0], None, 0.1
        else:
            return at
    raise SolverError(f"Newton's method stalled with a gradient of {speed:.3g}")


def _step(
    flow: Flow, at: Expansion, values: Floats, vectors: Floats, damping: float, noise: float
) -> Floats:
    """The top of the damped quadratic model, within the floor."""
    weights, slopes = at.weights[:, 0], at.gradient[0][:, 0] @ vectors
    slopes[np.abs(slopes) < noise] = 0  # or rounding would push along the neutral directions
    stiffness = np.abs(values) + max(damping, 1e-15 * np.abs(values).max())
    target = weights + vectors @ (slopes / stiffness)
    if flow.floor is None or target.min() >= 0:
        return target
    from scipy.optimize import nnls

    root = np.sqrt(stiffness)[:, None] * vectors.T
    wanted = root @ weights + slopes / np.sqrt(stiffness)
    support = nnls(root, wanted, maxiter=50 * len(weights))[0] > 0
    # Solving again for the change, and not for the weights, keeps the last digits.
    change = -weights * ~support
    model = root.T @ root[:, support]
    change[support] = np.linalg.solve(model[support], at.gradient[0][support, 0] - change @ model)
    return np.maximum(weights + change, 0)


def _off_saddle(flow: Flow, at: Expansion) -> list[Floats]:
    """Points nearby that may be higher. Symmetric parses can balance a learner on a saddle."""
    if flow.forms is None:
        return []
    moves = np.ones(len(at.weights), bool)
    if at.free is not None:
        moves = at.free[:, 0] | (at.gradient[0][:, 0] > -1e-12)
    values, vectors = np.linalg.eigh(flow.curvature(at) * np.outer(moves, moves))
    lengths = (0.1, -0.1, 0.01, -0.01) if values[0] < -1e-8 else ()
    return [at.weights + length * vectors[:, :1] for length in lengths]
