"""The numbers behind phase portraits and maps of abruptness. Nothing here draws."""

from .abruptness_map import AbruptnessMap, abruptness_map
from .backdrop import Backdrop, Course
from .boundary import Boundary, abrupt_boundary
from .orbits import Orbit, start_rows, telling_limit
from .planes import Direction
from .simplex import SimplexPortrait, on_simplex, simplex_portrait
from .weight_space import WeightPortrait, weight_portrait

__all__ = [
    "AbruptnessMap",
    "Backdrop",
    "Boundary",
    "Course",
    "Direction",
    "Orbit",
    "SimplexPortrait",
    "WeightPortrait",
    "abrupt_boundary",
    "abruptness_map",
    "on_simplex",
    "simplex_portrait",
    "start_rows",
    "telling_limit",
    "weight_portrait",
]
