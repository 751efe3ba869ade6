"""Many learners at once, by Taylor steps on NumPy or JAX. Every device for speed lives here.

A *lane* is one learner's column in a block that steps together.
"""

from .ensembles import ensemble
from .harmony_coordinates import lane_measure
from .scheduler import unfinished
from .taylor_step import ORDER, TOLERANCE, Lanes, Problem, unpacked
from .tuning import choose_engine, compiles_updates

__all__ = [
    "ORDER",
    "TOLERANCE",
    "Lanes",
    "Problem",
    "choose_engine",
    "compiles_updates",
    "ensemble",
    "lane_measure",
    "unfinished",
    "unpacked",
]
