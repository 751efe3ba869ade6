"""The learner as mathematics: Equation 1, its replicator form, and the measures read from it.

Nothing here steps through time. The same code runs on NumPy and on JAX.
"""

from .ceilings import Ceiling
from .curvature import curvature, curvature_root, is_wide
from .equation import Expansion, Floor, Flow, Prior
from .groups import Groups, Ragged, runs_of
from .layout import layout_of
from .learners import (
    GaussianPrior,
    Learner,
    MaxEnt,
    NoisyHG,
    StochasticOT,
    check_floor,
    per_constraint,
)
from .measures import (
    MEASURE_NAMES,
    Accuracy,
    FormLogOdds,
    LogOdds,
    Measure,
    Reading,
    forced_choice_measure,
    mean_distance,
    read_along,
    read_still,
    sorted_sides,
)
from .model import RTOL, MeasuredFlow, Model, Scale, model_of
from .production import linear_production, right_candidates
from .replicator import Replicator, WeightRecovery, replicator_of
from .series import expand, extend, next_term
from .softmax import MOST_CLIMB, NEGLIGIBLE, Softmax
from .vector_field import COORDINATES, VectorField, vector_field
from .weight_space import WeightSpace

__all__ = [
    "COORDINATES",
    "MEASURE_NAMES",
    "MOST_CLIMB",
    "NEGLIGIBLE",
    "RTOL",
    "Accuracy",
    "Ceiling",
    "Expansion",
    "Floor",
    "Flow",
    "FormLogOdds",
    "GaussianPrior",
    "Groups",
    "Learner",
    "LogOdds",
    "MaxEnt",
    "Measure",
    "MeasuredFlow",
    "Model",
    "NoisyHG",
    "Prior",
    "Ragged",
    "Reading",
    "Replicator",
    "Scale",
    "Softmax",
    "StochasticOT",
    "VectorField",
    "WeightRecovery",
    "WeightSpace",
    "check_floor",
    "curvature",
    "curvature_root",
    "expand",
    "extend",
    "forced_choice_measure",
    "is_wide",
    "layout_of",
    "linear_production",
    "mean_distance",
    "model_of",
    "next_term",
    "per_constraint",
    "read_along",
    "read_still",
    "replicator_of",
    "right_candidates",
    "runs_of",
    "sorted_sides",
    "vector_field",
]
