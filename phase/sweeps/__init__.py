"""The peaks of many starts at once, and the share of them that is abrupt."""

from .proportions import Z_95, Share, wilson_interval
from .streaming import Tally, noisy_parts, stream_sweep
from .sweep import FIELDS, Sweep, sweep, sweep_part

__all__ = [
    "FIELDS",
    "Z_95",
    "Share",
    "Sweep",
    "Tally",
    "noisy_parts",
    "stream_sweep",
    "sweep",
    "sweep_part",
    "wilson_interval",
]
