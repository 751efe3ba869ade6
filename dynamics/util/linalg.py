"""Subspaces, found without regard to the units of the rows."""

from __future__ import annotations

import numpy as np

from . import checks
from .arrays import EPS, Array, Floats, dense, is_sparse, squared_norms


def span(columns: Array) -> Floats:
    """An orthonormal basis for the columns: the identity, if they span everything."""
    m, n = columns.shape
    if not m * n:
        return np.zeros((m, 0))
    size = np.sqrt(squared_norms(columns.T))[:, None]
    size[size == 0] = 1
    columns = columns * (1 / size)  # so that one large constraint hides no other
    if m <= n or is_sparse(columns):
        checks.affordable(4 * m * m, "finding the directions that matter")
        values, vectors = np.linalg.eigh(dense(columns @ columns.T))
        if values[0] > 1e-9:
            return np.eye(m)
        if is_sparse(columns):
            return _orthonormal(vectors[:, values > 1e-11], size)
        columns = np.transpose(np.linalg.qr(columns.T, mode="r"))
    directions, sizes, _ = np.linalg.svd(columns, full_matrices=False)
    return _orthonormal(directions[:, sizes > sizes.max() * max(m, n, 16) * EPS], size)


def _orthonormal(directions: Floats, size: Floats) -> Floats:
    """A basis for `directions` × `size`. QR keeps the digits of small rows that come last."""
    order = np.argsort(-size[:, 0], kind="stable")
    return np.linalg.qr((directions * size)[order])[0][np.argsort(order)]


def complement(basis: Floats) -> Floats:
    """An orthonormal basis for the directions that `basis` leaves out."""
    checks.affordable(2 * len(basis) ** 2, "listing the directions that do not matter")
    return np.linalg.qr(basis, mode="complete")[0][:, basis.shape[1] :]
