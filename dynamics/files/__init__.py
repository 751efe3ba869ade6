"""Reading users' files: bytes become cells, cells become rows, and rows become a task."""

from .names import key
from .pairs import read_pairs
from .priors import read_prior
from .records import Labels, Records, label
from .roles import ADVICE
from .sources import TableSource, opened
from .tableaux import read_tableau
from .weights import read_weights

__all__ = [
    "ADVICE",
    "Labels",
    "Records",
    "TableSource",
    "key",
    "label",
    "opened",
    "read_pairs",
    "read_prior",
    "read_tableau",
    "read_weights",
]
