"""Figures. Each takes results, or asks an analysis for them, and returns a Matplotlib figure."""

from .acquisition import plot_acquisition, plot_weights
from .curves import draw_curve, plot_curves, plot_envelope, plot_phases, plot_simulation
from .explorer import NO_DISPLAY, Explorer, explore, has_display
from .fits import plot_fit
from .maps import draw_abruptness, draw_boundary, draw_safe_ball, plot_abruptness_map
from .responses import plot_responses
from .simplex import (
    draw_simplex,
    draw_simplex_streamlines,
    draw_simplex_trajectories,
    draw_surface,
    plot_pair,
    plot_simplex_portrait,
)
from .style import save_figure
from .transfer import plot_anatomy, plot_noise_curve, plot_population
from .weights import (
    draw_equilibria,
    draw_nullclines,
    draw_peak_curve,
    draw_streamlines,
    draw_trajectories,
    plot_weight_portrait,
)

__all__ = [
    "NO_DISPLAY",
    "Explorer",
    "draw_abruptness",
    "draw_boundary",
    "draw_curve",
    "draw_equilibria",
    "draw_nullclines",
    "draw_peak_curve",
    "draw_safe_ball",
    "draw_simplex",
    "draw_simplex_streamlines",
    "draw_simplex_trajectories",
    "draw_streamlines",
    "draw_surface",
    "draw_trajectories",
    "explore",
    "has_display",
    "plot_abruptness_map",
    "plot_acquisition",
    "plot_anatomy",
    "plot_curves",
    "plot_envelope",
    "plot_fit",
    "plot_noise_curve",
    "plot_pair",
    "plot_phases",
    "plot_population",
    "plot_responses",
    "plot_simplex_portrait",
    "plot_simulation",
    "plot_weight_portrait",
    "plot_weights",
    "save_figure",
]
