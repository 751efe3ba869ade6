"""Where learning ends: the best fit, and whether it is finite and unique."""

from .determinacy import settled_by
from .equilibrium import Equilibrium, equilibrium
from .infinite_optimum import survivors
from .newton import maximise
from .units import natural_units, rescaled

__all__ = [
    "Equilibrium",
    "equilibrium",
    "maximise",
    "natural_units",
    "rescaled",
    "settled_by",
    "survivors",
]
