"""One learner through time: solvers, the driver that restarts them, and the resulting curves."""

from .collocation import NODES, opening_length, suits_collocation
from .curves import Curves, by_candidate, in_parts, read_flow, time_table
from .differentiable import Solution, solve
from .driver import Stepper
from .steps import Step, Work, sample
from .trajectory import (
    DEFAULT_ATOL,
    DEFAULT_RTOL,
    DEFAULT_UNTIL,
    Trajectory,
    collocated,
    crossing,
    integrate,
    output_times,
)

__all__ = [
    "DEFAULT_ATOL",
    "DEFAULT_RTOL",
    "DEFAULT_UNTIL",
    "NODES",
    "Curves",
    "Solution",
    "Step",
    "Stepper",
    "Trajectory",
    "Work",
    "by_candidate",
    "collocated",
    "crossing",
    "in_parts",
    "integrate",
    "opening_length",
    "output_times",
    "read_flow",
    "sample",
    "solve",
    "suits_collocation",
    "time_table",
]
