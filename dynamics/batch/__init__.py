"""Many learners at once, by Taylor steps on NumPy or JAX. Every device for speed lives here.

A *lane* is one learner's column in a block that steps together.
"""

from .ensembles import ensemble
from .scheduler import choose_engine, cost_of_start, unfinished
from .taylor_step import ORDER, TOLERANCE, Lanes, Problem, unpacked

__all__ = [
    "ORDER",
    "TOLERANCE",
    "Lanes",
    "Problem",
    "choose_engine",
    "cost_of_start",
    "ensemble",
    "unfinished",
    "unpacked",
]
