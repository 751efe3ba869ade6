"""What can be proved about a start: bounds from initial distance, and the safe radius."""

from .convergence import Convergence, convergence
from .distance_bounds import Bounds, bounds, distance, premise
from .safe_radius import safe_radius
from .smoothness import require_certifiable

__all__ = [
    "Bounds",
    "Convergence",
    "bounds",
    "convergence",
    "distance",
    "premise",
    "require_certifiable",
    "safe_radius",
]
