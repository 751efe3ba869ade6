"""Where learning ends: the best fit, and whether it is finite and unique."""

from .equilibrium import Equilibrium, equilibrium

__all__ = ["Equilibrium", "equilibrium"]
