"""Reading users' files: bytes become cells, cells become rows, and rows become a task."""

from .pairs import read_pairs
from .priors import read_prior
from .tableaux import read_tableau
from .weights import read_weights

__all__ = ["read_pairs", "read_prior", "read_tableau", "read_weights"]
