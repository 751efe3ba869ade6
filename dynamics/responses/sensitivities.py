"""Many learners' weights, each at times of its own, together with their derivatives.

A *jet* has the weights in its first row. Any second row is their derivative with respect to the log
of the learning rate, u̇ = g − Hu, and the others follow a change of the start, u̇ = −Hu.
"""

from __future__ import annotations

from math import ceil

import numpy as np
from numpy.polynomial.chebyshev import chebvander

from ..model import Flow, extend
from ..util import Floats, Ints, SolverError, chebyshev, checks

TOLERANCE = 1e-8
PANEL_NODES, PANEL_WIDTH = 12, 0.8  # of the interpolant, in log time
MOST_PANELS = 4096


def follow_jets(flow: Flow, steepness: float, origins: Floats, lane: Ints, times: Floats) -> Floats:
    """The jet of each `lane` at its time. `flow` has a column of training for each lane.

    Learning slows down like 1 / t, so all lanes are solved together in log time, from 0 to 1.
    """
    from scipy import sparse

    logs, spans = np.log1p(steepness * times), np.full(len(origins), 1e-9)
    np.maximum.at(spans, lane, logs)
    series = _series(_System(flow, steepness, spans, origins.shape), origins)
    panels = series.shape[1]
    where = logs / spans[lane] * panels
    panel = np.minimum(where.astype(np.intp), panels - 1)
    basis = chebvander(2 * (where - panel) - 1, PANEL_NODES - 1)
    terms = (lane * panels + panel)[:, None] * PANEL_NODES + np.arange(PANEL_NODES)
    series = series.reshape(-1, origins[0].size)
    rows = basis.ravel(), terms.ravel(), PANEL_NODES * np.arange(len(lane) + 1)
    picking = sparse.csr_array(rows, (len(lane), len(series)))
    return (picking @ series).reshape(len(lane), *origins.shape[1:])


class _System:
    """The lanes as one ODE, whose Jacobian is banded."""

    def __init__(self, flow: Flow, steepness: float, spans: Floats, shape: tuple[int, ...]) -> None:
        self.flow, self.steepness, self.spans, self.shape = flow, steepness, spans, shape
        self.for_tangents = self._repeated(shape[1] - 1)

    def _repeated(self, count: int) -> Flow:
        flow = self.flow
        return flow._replace(
            training=flow.training.repeat(count, 1), mass=flow.mass.repeat(count, 1)
        )

    def _pace(self, s: float) -> Floats:
        return (self.spans / self.steepness * np.exp(s * self.spans))[:, None, None]

    def _linearised(self, flow: Flow, weights: Floats, tangents: Floats) -> tuple[Floats, Floats]:
        """g, and −H times each of a lane's `tangents`."""
        lanes, count, size = tangents.shape
        at = flow.at(weights.repeat(count, 0).T)
        change = extend(flow, at._replace(velocity=[tangents.reshape(-1, size).T]), 1).velocity[1]
        return at.velocity[0][:, ::count].T, change.T.reshape(lanes, count, size)

    def rhs(self, y: Floats, s: float) -> Floats:
        jets, rates = y.reshape(self.shape), np.empty(self.shape)
        if self.shape[1] == 1:
            rates[:, 0] = self.flow.at(jets[:, 0].T).velocity[0].T
        else:
            rates[:, 0], rates[:, 1:] = self._linearised(self.for_tangents, jets[:, 0], jets[:, 1:])
            rates[:, 1] += rates[:, 0]
        return (rates * self._pace(s)).ravel()

    def bands(self, y: Floats, s: float) -> Floats:
        """−H for every row of a jet. Newton's method can do without the rows' effect on others."""
        lanes, rows, size = self.shape
        identity = np.broadcast_to(np.eye(size), (lanes, size, size))
        blocks = self._linearised(self._repeated(size), y.reshape(self.shape)[:, 0], identity)[1]
        bands, (i, j) = np.zeros((2 * size - 1, lanes, rows, size)), np.indices((size, size))
        bands[i - j + size - 1, :, :, j] = (blocks * self._pace(s)).T[..., None]
        return bands.reshape(2 * size - 1, -1)


def _series(system: _System, origins: Floats) -> Floats:
    """Chebyshev series on equal panels: by lane, panel, term and entry of the jet."""
    from scipy.integrate import odeint

    grid, band = chebyshev.grid(PANEL_NODES), origins.shape[2] - 1
    panels = ceil(system.spans.max() / PANEL_WIDTH)
    while panels <= MOST_PANELS:
        checks.affordable(3 * panels * PANEL_NODES * origins.size, "following these learners")
        moments = (np.arange(panels)[:, None] + grid.nodes).ravel() / panels
        options = {"ml": band, "mu": band, "rtol": TOLERANCE, "atol": TOLERANCE, "mxstep": 20_000}
        states, work = odeint(
            system.rhs, origins.ravel(), moments, Dfun=system.bands, full_output=True, **options
        )
        if work["message"] != "Integration successful.":
            raise SolverError(f"the learners could not be followed: {work['message']}")
        values = states.reshape(panels, PANEL_NODES, len(origins), -1).transpose(2, 0, 1, 3)
        series = grid.to_series.T @ values
        if (np.abs(series[:, :, -1]) < 300 * TOLERANCE * (1 + np.abs(states).max())).all():
            return series
        panels *= 4
    raise SolverError("the learners turn too sharply to be followed; use a smaller start")
