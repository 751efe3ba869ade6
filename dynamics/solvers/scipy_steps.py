"""SciPy's solvers as a source of steps for one trajectory."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import numpy as np

from ..util import Floats, SolverError, checks
from .steps import Leg, Piece, Work

METHODS = ("LSODA", "DOP853", "RK45", "RK23", "Radau", "BDF")


def scipy_steps(leg: Leg, method: str | type, work: Work) -> Iterator[Piece]:
    from scipy import integrate

    def rhs(t: float, y: Floats) -> Floats:
        work.evaluations += 1
        return leg.system.rhs(t, y)

    def jacobian(t: float, y: Floats) -> Floats:
        work.jacobians += 1
        return leg.system.jacobian(t, y)

    options: dict[str, Any] = {"first_step": min(leg.length, leg.first_step)}
    kind = (
        getattr(integrate, checks.one_of(method, METHODS, "method"))
        if isinstance(method, str)
        else method
    )
    if not issubclass(kind, integrate.OdeSolver):
        raise ValueError(f"a class for method must be one of SciPy's solvers; found {method!r}")
    if issubclass(kind, integrate.LSODA | integrate.Radau | integrate.BDF):
        options["jac"] = jacobian
    solver = kind(rhs, 0.0, leg.state, leg.length, rtol=leg.rtol, atol=leg.atol, **options)
    while solver.status == "running":
        try:
            message = solver.step()
        except UserWarning as warning:  # LSODA warns as it fails, which a user can make an error
            message = str(warning)
        if message or not np.isfinite(solver.y).all():
            cause = message or "its state is not finite"
            raise SolverError(
                f"{kind.__name__} failed ({cause}); try a wider tolerance, or no method="
            )
        yield Piece(solver.t, solver.dense_output())
