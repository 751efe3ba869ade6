"""Whether the likelihood has a finite maximum, decided by a linear programme.

It has none exactly when some direction keeps each input's attested candidates level with one
another, raises no other candidate above them, and sinks at least one.
"""

import numpy as np

from .arrays import Array, Floats, norms
from .checks import SolverError
from .flow import Flow
from .geometry import complement, span

ZERO = 1e-10


def flat_directions(flow: Flow, differences: Array) -> Floats:
    """Orthonormal columns that are orthogonal to `differences`, and that no prior holds."""
    m = flow.scores.shape[0]
    loose = np.arange(m) if flow.stiffness is None else np.flatnonzero(flow.stiffness[:, 0] == 0)
    if not loose.size:
        return np.zeros((m, 0))
    inner = complement(span(differences[loose])) if differences.shape[1] else np.eye(len(loose))
    directions = np.zeros((m, inner.shape[1]))
    directions[loose] = inner
    return directions


def escape_direction(flow: Flow, attested: np.ndarray) -> Floats | None:
    """The unit direction in which the weights grow without limit, or None.

    Of all that would do, this is the one with the widest margin, which the flow itself takes.
    """
    if flow.stiffness is not None and flow.stiffness.all():
        return None
    leaders = np.lexsort((~attested, flow.inputs.member_of))[flow.inputs.firsts]
    relative = flow.scores - flow.scores[:, leaders[flow.inputs.member_of]]
    level = flat_directions(flow, relative[:, np.flatnonzero(attested)])
    rivals = relative[:, np.flatnonzero(~attested & (flow.mass[:, 0] > 0))]
    margins = -(rivals.T @ level)
    margins = margins[np.linalg.norm(margins, axis=1) > ZERO * norms(rivals)]
    if not margins.size:
        return None
    margins = np.unique(margins, axis=0)
    walls = level[np.linalg.norm(level, axis=1) > ZERO] if flow.floor is not None else level[:0]
    sinks = can_be_positive(margins, walls)
    if not sinks.any():
        return None
    margins /= np.abs(margins).max()
    direction = level @ _shortest(np.vstack([margins, walls]), np.pad(sinks, (0, len(walls))))
    direction /= np.linalg.norm(direction)
    return np.where(np.abs(direction) > 1e-9, direction, 0.0)


def can_be_positive(rows: Floats, walls: Floats) -> np.ndarray:
    """Which of ``rows @ z`` can be positive with none of them, or ``walls @ z``, negative."""
    from scipy import optimize, sparse

    both = np.vstack([rows, walls])
    both = np.where(np.abs(both) > 1e-13 * np.abs(both).max(axis=1, keepdims=True), both, 0)
    count, size = rows.shape
    found = optimize.linprog(
        np.concatenate([np.zeros(size), -np.ones(count)]),
        A_ub=sparse.hstack(
            [
                -both / np.linalg.norm(both, axis=1, keepdims=True),
                sparse.eye_array(len(both), count),
            ]
        ),
        b_ub=np.zeros(len(both)),
        bounds=[(None, None)] * size + [(0, 1)] * count,
    )
    if not found.success:
        raise SolverError(f"could not decide whether the optimum is finite: {found.message}")
    return found.x[size:] > 0.5


def _shortest(rows: Floats, least: np.ndarray) -> Floats:
    """The direction of the shortest z with ``rows @ z >= least`` (Lawson and Hanson's method)."""
    from scipy.optimize import nnls

    target = np.zeros(rows.shape[1] + 1)
    target[-1] = 1
    # The allowance keeps the problem feasible where rounding has bent an equality.
    system = np.vstack([rows.T, least - 1e-12])
    return system[:-1] @ nnls(system, target, maxiter=30 * sum(rows.shape))[0]
