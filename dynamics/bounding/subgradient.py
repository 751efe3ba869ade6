"""The velocity of a learner who always says a best candidate: the shortest supergradient."""

from __future__ import annotations

import numpy as np

from ..model import Groups
from ..util import Floats, Ints, SolverError

MAX_ROUNDS = 5000


def shortest_velocity(
    base: Floats, tied: Floats, inputs: Groups, held: Ints, noise: float
) -> Floats:
    """The shortest vector in `base` − Σ conv(each input's `tied` columns) + a push up on `held`.

    That set has a vertex for every way to break the ties. Wolfe's method keeps only a few, and
    adds the one that lies farthest against the vector so far, until none shortens it.
    """
    if not (tied.size or held.size):
        return base
    from scipy.optimize import nnls

    def vertex(velocity: Floats) -> Floats:
        fitness = velocity @ tied
        return (
            base - tied[:, np.lexsort((-fitness, inputs.member_of))[inputs.firsts]].sum(axis=1)
            if tied.size
            else base
        )

    pushes = np.zeros((len(base) + 1, len(held)))
    pushes[held, np.arange(len(held))] = 1
    vertices = vertex(base)[:, None]
    size = max(float(np.linalg.norm(vertices)), noise)
    target, shortest = np.arange(len(base) + 1.0) == len(base), np.inf
    for _ in range(MAX_ROUNDS):
        # With a row of ones, non-negative least squares gives the convex weights up to a factor.
        columns = np.hstack([np.vstack([vertices / size, np.ones(vertices.shape[1])]), pushes])
        amounts = nnls(columns, target, maxiter=100 * sum(columns.shape))[0]
        *velocity, total = columns @ amounts
        velocity = size / total * np.array(velocity)
        speed, new = float(np.linalg.norm(velocity)), vertex(velocity)
        if speed <= noise or speed >= shortest or velocity @ (velocity - new) <= noise * speed:
            return velocity
        vertices, shortest = (
            np.column_stack([vertices[:, amounts[: vertices.shape[1]] > 0], new]),
            speed,
        )
    raise SolverError("could not find the velocity among so many tied candidates")
