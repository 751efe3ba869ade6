"""The peaks of many starts at once, and the share of them that is abrupt."""

from .proportions import Share
from .sweep import FIELDS, Sweep, sweep

__all__ = ["FIELDS", "Share", "Sweep", "sweep"]
