"""Questions that take many curves to answer: searches, transfer, populations and acquisition."""

from .abrupt_starts import BestFound, most_abrupt, nearest_abrupt
from .acquisition import Acquisition, acquisition
from .anatomy import Anatomy, anatomy
from .compare_learners import NAMED_LEARNERS, Comparison, compare_learners
from .envelopes import Envelope, envelope
from .judge_runs import Evidence, judge_runs
from .noise_curve import NoiseCurve, abruptness_by_noise
from .overtakings import Overtaking, overtakings
from .populations import Population, population
from .stages import Change, Stages, stages, stages_of
from .transfer_table import TransferTable, transfer_table

__all__ = [
    "NAMED_LEARNERS",
    "Acquisition",
    "Anatomy",
    "BestFound",
    "Change",
    "Comparison",
    "Envelope",
    "Evidence",
    "NoiseCurve",
    "Overtaking",
    "Population",
    "Stages",
    "TransferTable",
    "abruptness_by_noise",
    "acquisition",
    "anatomy",
    "compare_learners",
    "envelope",
    "judge_runs",
    "most_abrupt",
    "nearest_abrupt",
    "overtakings",
    "population",
    "stages",
    "stages_of",
    "transfer_table",
]
