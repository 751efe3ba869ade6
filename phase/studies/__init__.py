"""Questions that take many curves to answer: searches, transfer, populations and acquisition."""

from .abrupt_starts import BestFound, most_abrupt, nearest_abrupt
from .acquisition import Acquisition, Overtaking, acquisition, overtakings
from .anatomy import Anatomy, anatomy
from .envelopes import Envelope, envelope
from .judge_runs import Comparison, Evidence, compare_learners, judge_runs
from .noise_curve import NoiseCurve, TransferTable, abruptness_by_noise, transfer_table
from .populations import Population, population

__all__ = [
    "Acquisition",
    "Anatomy",
    "BestFound",
    "Comparison",
    "Envelope",
    "Evidence",
    "NoiseCurve",
    "Overtaking",
    "Population",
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
    "transfer_table",
]
