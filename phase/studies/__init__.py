"""Questions that take many curves to answer: searches, transfer, populations and acquisition."""

from .abrupt_starts import BestFound, most_abrupt, nearest_abrupt
from .acquisition import Acquisition, acquisition
from .anatomy import Anatomy, anatomy
from .compare_learners import NAMED_LEARNERS, Comparison, compare_learners
from .envelopes import Envelope, envelope
from .group_shares import GroupShares
from .judge_responses import Verdicts, copies_for, judge_responses
from .judge_runs import Evidence, judge_runs
from .noise_curve import NoiseCurve, abruptness_by_noise
from .observed_curves import (
    Blocks,
    backward_curve,
    block_length,
    in_blocks,
    running_mean,
    trials_within_phase,
)
from .overtakings import Overtaking, overtakings
from .populations import Population, population
from .power import Power, power
from .stages import Change, Stages, stages, stages_of
from .transfer_table import TransferTable, transfer_table

__all__ = [
    "NAMED_LEARNERS",
    "Acquisition",
    "Anatomy",
    "BestFound",
    "Blocks",
    "Change",
    "Comparison",
    "Envelope",
    "Evidence",
    "GroupShares",
    "NoiseCurve",
    "Overtaking",
    "Population",
    "Power",
    "Stages",
    "TransferTable",
    "Verdicts",
    "abruptness_by_noise",
    "acquisition",
    "anatomy",
    "backward_curve",
    "block_length",
    "compare_learners",
    "copies_for",
    "envelope",
    "in_blocks",
    "judge_responses",
    "judge_runs",
    "most_abrupt",
    "nearest_abrupt",
    "overtakings",
    "population",
    "power",
    "running_mean",
    "stages",
    "stages_of",
    "transfer_table",
    "trials_within_phase",
]
