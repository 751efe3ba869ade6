"""The map of abruptness over a plane of starts."""

from __future__ import annotations

from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.colors import ListedColormap, LogNorm
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.ticker import FuncFormatter

from dynamics.tasks import Task

from ..portraits import AbruptnessMap, abruptness_map
from .style import MEASURES, canvas, label, legend_below
from .weights import colour_bar

_HEAT = ListedColormap(colormaps["YlOrRd"](np.linspace(0.15, 1, 128)))
_OTHERS = {
    "not abrupt": "#FFFFFF",
    "abrupt, no ratio (starts flat or falling)": "#6699CC",
    "not abrupt, no ratio (never rises)": "#BBBBBB",
}


def draw_abruptness(ax: Any, found: AbruptnessMap) -> list[Any]:
    """Each start's ratio, with colours of their own for the starts that have none."""
    undefined = np.isnan(found.ratio)
    kinds = np.where(undefined, 2 - found.abrupt, 0)
    mesh = {"shading": "nearest", "rasterized": True}
    colours = ListedColormap(list(_OTHERS.values()))
    ax.pcolormesh(found.x, found.y, kinds, cmap=colours, vmin=0, vmax=2, gid="kinds", **mesh)
    ratio = np.ma.array(found.ratio, mask=undefined | ~found.abrupt)
    if ratio.count():
        top = float(np.clip(np.quantile(ratio.compressed(), 0.98), 1.01, 1000))
        image = ax.pcolormesh(
            found.x, found.y, ratio, cmap=_HEAT, norm=LogNorm(1, top), gid="ratio", **mesh
        )
        bar = colour_bar(ax, image, "peak rate / initial rate", extend="max").ax.yaxis
        bar.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}"))
        bar.set_minor_formatter(FuncFormatter(lambda value, _: f"{value:g}" if top < 10 else ""))
        bar.set_tick_params(which="minor", labelsize=7)
    swatches = (Patch(fc=colour, ec="0.4", lw=0.5, label=text) for text, colour in _OTHERS.items())
    return [swatch for kind, swatch in enumerate(swatches) if (kinds == kind).any()]


def draw_boundary(ax: Any, found: AbruptnessMap) -> list[Any]:
    if found.abrupt.all() or not found.abrupt.any():
        return []
    ax.contour(found.x, found.y, found.abrupt, [0.5], colors="black", linewidths=0.9).set_gid(
        "boundary"
    )
    return ax.plot([], [], "k-", lw=0.9, label="edge of the abrupt region")


def draw_safe_ball(ax: Any, found: AbruptnessMap) -> list[Any]:
    if not len(found.safe_outline):
        return []
    text = f"proved safe (radius {found.safe_radius:.2g})"
    return ax.fill(
        *found.safe_outline.T, color="#009E73", lw=1, label=text, gid="safe ball", zorder=3
    )


def plot_abruptness_map(task: Task | AbruptnessMap, *, ax: Any = None, **options: Any) -> Figure:
    """All the layers. Give a task with `abruptness_map`'s options, or its result."""
    found = task if isinstance(task, AbruptnessMap) else abruptness_map(task, **options)
    ax = canvas(ax, (5.0, 4.7))
    key = draw_abruptness(ax, found) + draw_boundary(ax, found) + draw_safe_ball(ax, found)
    ax.set(xlim=found.x[[0, -1]], ylim=found.y[[0, -1]])
    title = f"Abrupt starts: {MEASURES[found.sweep.measure]}"
    if not found.sweep.certified.all():
        title += f", up to t = {found.sweep.until.max():,.5g}"
    label(ax, *found.plane.labels, title=title)
    legend_below(ax, key, columns=2)
    return ax.figure
