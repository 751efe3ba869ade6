"""The learners that the ODE idealises, one update at a time: MaxEnt, Noisy HG and Stochastic OT."""

from .noisy_measures import noisy_measures
from .simulate import Simulation, simulate, stability_limit

__all__ = ["Simulation", "noisy_measures", "simulate", "stability_limit"]
