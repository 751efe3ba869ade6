"""One learning curve: its greatest rate, the certificate, the verdict and its inflections."""

from .find_peak import Peak, find_peak, search_from, search_one, viewing_time
from .inflections import Inflection, inflections, inflections_of
from .verdict import Findings, Opening, RunningPeak, horizon, judge, opening

__all__ = [
    "Findings",
    "Inflection",
    "Opening",
    "Peak",
    "RunningPeak",
    "find_peak",
    "horizon",
    "inflections",
    "inflections_of",
    "judge",
    "opening",
    "search_from",
    "search_one",
    "viewing_time",
]
