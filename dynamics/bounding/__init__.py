"""What can be proved about a start: bounds from initial distance, and the safe radius."""

from .convergence import Convergence, convergence
from .distance_bounds import Bounds, bounds, distance, premise
from .safe_radius import safe_radius
from .smoothness import concave_only

__all__ = [
    "Bounds",
    "Convergence",
    "bounds",
    "concave_only",
    "convergence",
    "distance",
    "premise",
    "safe_radius",
]
