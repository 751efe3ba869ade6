"""People's answers, trial by trial: reading, fitting and simulating them."""

from .fit import ResponseFit, fit_responses
from .reading import read_responses
from .simulation import simulate_responses
from .study import Study, criterion_reached, require_study

__all__ = [
    "ResponseFit",
    "Study",
    "criterion_reached",
    "fit_responses",
    "read_responses",
    "require_study",
    "simulate_responses",
]
