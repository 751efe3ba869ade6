"""The peaks of many starts at once, and the share of them that is abrupt."""

from .proportions import Share, wilson_interval
from .streaming import Tally, noisy_parts, stream_sweep
from .sweep import FIELDS, Sweep, sweep, sweep_part

__all__ = [
    "FIELDS",
    "Share",
    "Sweep",
    "Tally",
    "noisy_parts",
    "stream_sweep",
    "sweep",
    "sweep_part",
    "wilson_interval",
]
