"""The learner as mathematics: Equation 1, its replicator form, and the measures read from it.

Nothing here steps through time. The same code runs on NumPy and on JAX.
"""

from .equation import Expansion, Flow
from .layout import complement, span
from .learners import GaussianPrior, Learner, MaxEnt, NoisyHG, StochasticOT, check_floor
from .measures import NAMES, Accuracy, LogOdds, Measure, Reading, read_still, sorted_sides
from .model import RTOL, Gauge, Model, Scale, model_of
from .softmax import NEGLIGIBLE, STRIDE, Groups, Ragged, Softmax, groups
from .vector_field import (
    COORDINATES,
    Replicator,
    Unreplicate,
    VectorField,
    replicator,
    vector_field,
)

__all__ = [
    "COORDINATES",
    "NAMES",
    "NEGLIGIBLE",
    "RTOL",
    "STRIDE",
    "Accuracy",
    "Expansion",
    "Flow",
    "Gauge",
    "GaussianPrior",
    "Groups",
    "Learner",
    "LogOdds",
    "MaxEnt",
    "Measure",
    "Model",
    "NoisyHG",
    "Ragged",
    "Reading",
    "Replicator",
    "Scale",
    "Softmax",
    "StochasticOT",
    "Unreplicate",
    "VectorField",
    "check_floor",
    "complement",
    "groups",
    "model_of",
    "read_still",
    "replicator",
    "sorted_sides",
    "span",
    "vector_field",
]
