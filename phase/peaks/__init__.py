"""One learning curve: its greatest rate, the certificate, the verdict and its inflections."""

from .find_peak import Peak, find_peak, search_from, search_one, viewing_time
from .inflections import Inflection, inflections, inflections_of
from .spurts import Spurt, spurts, whole_run
from .verdict import Findings, InitialPoint, RunningPeak, horizon, initial_point, judge

__all__ = [
    "Findings",
    "Inflection",
    "InitialPoint",
    "Peak",
    "RunningPeak",
    "Spurt",
    "find_peak",
    "horizon",
    "inflections",
    "inflections_of",
    "initial_point",
    "judge",
    "search_from",
    "search_one",
    "spurts",
    "viewing_time",
    "whole_run",
]
