"""What can be proved about a start: bounds from initial distance, and the safe radius."""

from .convergence import Convergence, convergence
from .distance_bounds import Bounds, bounds, distance, premise
from .large_start import LargeStartLimit, large_start_limit
from .safe_radius import brief_safe_radius, safe_radius
from .smoothness import require_certifiable

__all__ = [
    "Bounds",
    "Convergence",
    "LargeStartLimit",
    "bounds",
    "brief_safe_radius",
    "convergence",
    "distance",
    "large_start_limit",
    "premise",
    "require_certifiable",
    "safe_radius",
]
