"""Where nonzero starts come from: bias, noise and earlier learning."""

from .matching import learner_for, rearranged, shared_names
from .schedules import Phases, train_in_phases
from .starts import biased_start, noisy_starts, transferred_start

__all__ = [
    "Phases",
    "biased_start",
    "learner_for",
    "noisy_starts",
    "rearranged",
    "shared_names",
    "train_in_phases",
    "transferred_start",
]
