"""The learners that the ODE idealises, one update at a time: MaxEnt, Noisy HG and Stochastic OT."""

from .simulate import Simulation, simulate, stability_limit

__all__ = ["Simulation", "simulate", "stability_limit"]
