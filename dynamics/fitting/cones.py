"""Linear programmes over a cone of directions in weight space."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from ..util import Array, Floats, SolverError, dense, norms

ROWS_AT_ONCE = 100
POSITIVE = 1e-7  # of a unit margin in the unit box; HiGHS is asked to be feasible to 1e-9


class Cone(NamedTuple):
    """The z that are orthogonal to the columns of `level`, and not negative where `floored`."""

    level: Floats  # orthonormal
    floored: np.ndarray

    def best(self, objective: Floats, margins: Array) -> Floats:
        """The z in the unit box with the greatest `objective`, and ``z @ margins`` not negative.

        Few margins bind, so they enter only when broken, and their number hardly matters.
        """
        from scipy.optimize import linprog

        chosen = np.zeros(margins.shape[1], bool)
        while True:
            found = linprog(
                -objective,
                A_ub=-dense(margins[:, np.flatnonzero(chosen)]).T,
                b_ub=np.zeros(chosen.sum()),
                A_eq=self.level.T,
                b_eq=np.zeros(self.level.shape[1]),
                bounds=np.column_stack([self.floored - 1.0, np.ones(len(objective))]),
                options={"primal_feasibility_tolerance": 1e-9, "presolve": False},
            )
            if not found.success:
                raise SolverError(
                    f"could not decide whether the optimum is finite: {found.message}"
                )
            heights = np.where(chosen, 0, found.x @ margins)
            worst = np.argsort(heights)[: max(ROWS_AT_ONCE, chosen.sum() // 2)]
            if not (broken := worst[heights[worst] < -1e-9]).size:
                return found.x
            chosen[broken] = True

    def can_be_positive(self, margins: Array) -> np.ndarray:
        """Which columns of ``z @ margins`` can be positive, with none of them negative."""
        margins = margins * (1 / norms(margins).clip(1e-300))
        margins = margins.tocsc() if hasattr(margins, "tocsc") else margins
        positive = np.zeros(margins.shape[1], bool)
        while (rest := np.flatnonzero(~positive)).size:
            # Enough of an earlier z keeps its own margins positive, so they no longer constrain.
            undecided = margins[:, rest]
            found = self.best(undecided.sum(axis=1), undecided) @ undecided > POSITIVE
            if not found.any():
                break
            positive[rest[found]] = True
        return positive
