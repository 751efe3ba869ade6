"""The numbers behind phase portraits and maps of abruptness. Nothing here draws."""

from .abruptness_map import AbruptnessMap, abruptness_map
from .orbits import Orbit, telling_limit
from .simplex import SimplexPortrait, on_simplex, simplex_portrait
from .weight_space import WeightPortrait, weight_portrait

__all__ = [
    "AbruptnessMap",
    "Orbit",
    "SimplexPortrait",
    "WeightPortrait",
    "abruptness_map",
    "on_simplex",
    "simplex_portrait",
    "telling_limit",
    "weight_portrait",
]
