"""One learning curve: its greatest rate, the certificate, the verdict and its inflections."""

from .find_peak import Peak, find_peak, search_from, search_one, viewing_time
from .inflections import Inflection, inflections, inflections_of
from .sensitivity import Sensitivity, sensitivity
from .shape import Shape, linear_until, shape_of, span_of
from .spurts import LEAST_RISE, Spurt, spurts, times_across, whole_run
from .verdict import (
    HIDDEN_HORIZON,
    Findings,
    InitialPoint,
    RunningPeak,
    horizon,
    initial_point,
    initial_point_at,
    judge,
)

__all__ = [
    "HIDDEN_HORIZON",
    "LEAST_RISE",
    "Findings",
    "Inflection",
    "InitialPoint",
    "Peak",
    "RunningPeak",
    "Sensitivity",
    "Shape",
    "Spurt",
    "find_peak",
    "horizon",
    "inflections",
    "inflections_of",
    "initial_point",
    "initial_point_at",
    "judge",
    "linear_until",
    "search_from",
    "search_one",
    "sensitivity",
    "shape_of",
    "span_of",
    "spurts",
    "times_across",
    "viewing_time",
    "whole_run",
]
