"""Reading a prior, keyed by constraint name."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from ..model import GaussianPrior
from ..util import FilePath, Floats, checks
from .cells import FileFormatError
from .sources import opened
from .weights import numbers_by_name

_SPREADS = {
    "sd": {"sigma", "sd", "σ"},
    "variance": {"sigma2", "sigma^2", "sigma²", "sigma squared", "variance", "var", "σ²", "σ2"},
}
_TO_SD: dict[str, Callable[[Floats], Floats]] = {
    "sd": lambda sigma: sigma,
    "variance": np.sqrt,
    "grammar-tool": lambda squared: np.sqrt(squared / 2),  # its penalty has no factor ½
}


def read_prior(path: FilePath, *, spread: str | None = None) -> GaussianPrior:
    """A prior from lines of name, μ and spread.

    Parameters
    ----------
    path
        The file to read.
    spread
        What the third column is, unless a header says: ``"sd"`` as in maxent.ot, ``"variance"``, or
        ``"grammar-tool"`` for that tool's σ², whose penalty has no factor ½.

    Returns
    -------
    GaussianPrior
        Constraints that the file leaves out get no penalty.

    Examples
    --------
    >>> import dynamics as dy
    >>> from pathlib import Path
    >>> _ = Path("prior.csv").write_text("*Coda,2,9")
    >>> dy.read_prior("prior.csv", spread="variance")
    GaussianPrior(mean={'*Coda': 2.0}, sd={'*Coda': 3.0})
    """
    if spread is not None:
        spread = checks.one_of(str(spread).lower().replace("_", "-"), _TO_SD, "spread")
    with opened(path) as grid:
        header, names, values = numbers_by_name(grid, 2)
        labels = [cell.strip().casefold() for cell in header[1:]]
        stated = {
            kind: i
            for i, label in enumerate(labels)
            for kind in _SPREADS
            if label in _SPREADS[kind]
        }
        if stated and {"grammar-tool": "variance"}.get(spread or "", spread) not in (None, *stated):
            raise FileFormatError(f"the header says {', '.join(stated)}, not {spread}")
        if not stated and spread is None:
            raise FileFormatError(
                "the third column could be σ (maxent.ot) or σ² (MaxEnt Grammar Tool); say which, "
                "with spread= or --prior-spread: sd, variance or grammar-tool"
            )
        kind, column = next(iter(stated.items()), (spread, 1))
        if (values[:, column] <= 0).any():
            name = names[int(np.argmin(values[:, column]))]
            raise FileFormatError(f"the {kind} of '{name}' must be positive")
        sd = _TO_SD[spread or str(kind)](values[:, column])
        fields = (dict(zip(names, x.tolist(), strict=True)) for x in (values[:, 1 - column], sd))
        return GaussianPrior(*fields)
