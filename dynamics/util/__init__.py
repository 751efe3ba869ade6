"""Tools that know nothing of learning: arrays, polynomials, checks, parallel jobs and results."""

from . import chebyshev, checks
from .arrays import (
    EPS,
    Array,
    Floats,
    Ints,
    dense,
    frozen,
    is_sparse,
    namespace,
    norms,
    numbered,
    side_by_side,
    squared_norms,
)
from .checks import SolverError
from .linalg import complement, span
from .parallel import Workers, jax_is_installed, jax_is_usable, run_jobs
from .polynomials import antiderivative, derivative, inverse_step, polynomial
from .results import Result, Tabular, named_columns
from .text import counted, listed, printable, shortened, time_span
from .writing import (
    FIGURE_KINDS,
    TABLE_KINDS,
    Columns,
    FilePath,
    discard_drafts,
    file_kind,
    replacing,
    to_json,
    unescaped,
    write_table,
)

__all__ = [
    "EPS",
    "FIGURE_KINDS",
    "TABLE_KINDS",
    "Array",
    "Columns",
    "FilePath",
    "Floats",
    "Ints",
    "Result",
    "SolverError",
    "Tabular",
    "Workers",
    "antiderivative",
    "chebyshev",
    "checks",
    "complement",
    "counted",
    "dense",
    "derivative",
    "discard_drafts",
    "file_kind",
    "frozen",
    "inverse_step",
    "is_sparse",
    "jax_is_installed",
    "jax_is_usable",
    "listed",
    "named_columns",
    "namespace",
    "norms",
    "numbered",
    "polynomial",
    "printable",
    "replacing",
    "run_jobs",
    "shortened",
    "side_by_side",
    "span",
    "squared_norms",
    "time_span",
    "to_json",
    "unescaped",
    "write_table",
]
