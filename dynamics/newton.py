"""Climbing the objective by Newton's method, with damping and with the floor."""

import numpy as np

from .arrays import Floats, norms
from .checks import SolverError
from .flow import Expansion, Flow
from .model import Scale

MAX_ITERATIONS = 1000


def climb(flow: Flow, scale: Scale, weights: Floats) -> Floats:
    """A maximum, to rounding. Without hidden structure every maximum is the greatest."""
    at, damping = flow.expand(weights[:, None]), 0.1
    height, curvature = flow.objective(at)[0], None
    for _ in range(MAX_ITERATIONS):
        speed = float(norms(at.velocity[0])[0])
        if curvature is None:
            curvature = np.linalg.eigh(flow.curvature(at))
        target = at.weights[:, 0]
        if speed > scale.rounding():
            target = _step(flow, at, *curvature, damping * speed, scale.rounding() / 4)
        trial = flow.expand(target[:, None])
        gain = flow.objective(trial)[0] - height
        # Near the top the objective is flat to rounding, and only the gradient shows progress.
        flat = abs(gain) <= 1e-14 * (1 + abs(height))
        if (gain > 0 and not flat) or (flat and norms(trial.velocity[0])[0] < 0.9 * speed):
            at, height, curvature, damping = trial, height + gain, None, damping / 8
        elif not flat:
            damping = max(8 * damping, 1e-3)
        elif (uphill := _off_saddle(flow, at, height)) is not None:
            at, height, curvature, damping = uphill, flow.objective(uphill)[0], None, 0.1
        elif speed <= 1e-9 * scale.extent + 100 * scale.least_speed(at.weights)[0]:
            return at.weights[:, 0]
        else:
            break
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


def _off_saddle(flow: Flow, at: Expansion, height: float) -> Expansion | None:
    """A higher point nearby. Symmetric parses can balance a learner on a saddle."""
    if flow.forms is None:
        return None
    moves = np.ones(len(at.weights), bool)
    if at.free is not None:
        moves = at.free[:, 0] | (at.gradient[0][:, 0] > -1e-12)
    values, vectors = np.linalg.eigh(flow.curvature(at) * np.outer(moves, moves))
    for length in (0.1, -0.1, 0.01, -0.01) if values[0] < -1e-8 else ():
        point = at.weights + length * vectors[:, :1]
        trial = flow.expand(point if flow.floor is None else np.maximum(point, 0))
        if flow.objective(trial)[0] > height + 1e-13:
            return trial
    return None
