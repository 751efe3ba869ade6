"""Where nonzero starts come from: bias, noise and earlier learning."""

from .starts import Phases, biased_start, noisy_starts, train_in_phases, transferred_start

__all__ = ["Phases", "biased_start", "noisy_starts", "train_in_phases", "transferred_start"]
