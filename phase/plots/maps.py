"""The map of abruptness over a plane of starts."""

from __future__ import annotations

from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import ListedColormap, LogNorm
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.ticker import FuncFormatter

from dynamics.tasks import Task

from ..portraits import AbruptnessMap, abruptness_map
from .style import MEASURES, Key, Panels, Style, canvas, label, legend_below
from .weights import colour_bar

_HEAT = ListedColormap(colormaps["YlOrRd"](np.linspace(0.15, 1, 128)))
_OTHERS = {
    "not abrupt": "#FFFFFF",
    "abrupt, no ratio (starts flat or falling)": "#6699CC",
    "not abrupt, no ratio (never rises)": "#BBBBBB",
}


def draw_abruptness(ax: Axes, found: AbruptnessMap) -> Key:
    """A layer: each start's ratio, with colours of their own for the starts that have none.

    Parameters
    ----------
    ax
        The axes.
    found
        The numbers to draw.

    Returns
    -------
    list of Artist
        What belongs in a legend.

    Examples
    --------
    >>> import dynamics as dy, phase as ph
    >>> from matplotlib.figure import Figure
    >>> task = dy.examples.four_candidates()
    >>> numbers = ph.abruptness_map(task, resolution=12)
    >>> key = ph.draw_abruptness(Figure().subplots(), numbers)
    """
    undefined = np.isnan(found.ratio)
    kinds = np.where(undefined, 2 - found.abrupt, 0)
    mesh: Style = {"shading": "nearest", "rasterized": True}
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


def draw_boundary(ax: Axes, found: AbruptnessMap) -> Key:
    """A layer: the edge of the abrupt region.

    Parameters
    ----------
    ax
        The axes.
    found
        The numbers to draw.

    Returns
    -------
    list of Artist
        What belongs in a legend.

    Examples
    --------
    >>> import dynamics as dy, phase as ph
    >>> from matplotlib.figure import Figure
    >>> task = dy.examples.four_candidates()
    >>> numbers = ph.abruptness_map(task, resolution=12)
    >>> key = ph.draw_boundary(Figure().subplots(), numbers)
    """
    if not found.boundary:
        return []
    style: Style = {"color": "black", "lw": 0.9, "gid": "boundary"}
    return [
        ax.add_collection(
            LineCollection(found.boundary, label="edge of the abrupt region", **style)
        )
    ]


def draw_safe_ball(ax: Axes, found: AbruptnessMap) -> Key:
    """A layer: the starts that are proved not to be abrupt.

    Parameters
    ----------
    ax
        The axes.
    found
        The numbers to draw.

    Returns
    -------
    list of Artist
        What belongs in a legend.

    Examples
    --------
    >>> import dynamics as dy, phase as ph
    >>> from matplotlib.figure import Figure
    >>> task = dy.examples.four_candidates()
    >>> numbers = ph.abruptness_map(task, resolution=12)
    >>> key = ph.draw_safe_ball(Figure().subplots(), numbers)
    """
    if not len(found.safe_outline):
        return []
    text = f"proved safe (radius {found.safe_radius:.2g})"
    return [
        *ax.fill(
            *found.safe_outline.T, color="#009E73", lw=1, label=text, gid="safe ball", zorder=3
        )
    ]


def plot_abruptness_map(task: Task | AbruptnessMap, *, ax: Panels = None, **options: Any) -> Figure:
    """A map of the abrupt starts in a plane, with all its layers.

    Parameters
    ----------
    task
        An `AbruptnessMap`, or a task to ask `abruptness_map` about.
    ax
        Axes to draw on. By default a new figure is made.
    **options
        For that call.

    Returns
    -------
    Figure
        With one panel.

    Examples
    --------
    >>> import dynamics as dy, phase as ph
    >>> task = dy.examples.four_candidates()
    >>> figure = ph.plot_abruptness_map(task, resolution=12)
    """
    found = task if isinstance(task, AbruptnessMap) else abruptness_map(task, **options)
    ax = canvas(ax, (5.0, 4.7))
    key = draw_abruptness(ax, found) + draw_boundary(ax, found) + draw_safe_ball(ax, found)
    ax.set(xlim=found.x[[0, -1]], ylim=found.y[[0, -1]])
    title = f"Abrupt starts: {MEASURES[found.sweep.measure]}"
    if not found.sweep.certified.all():
        title += f", up to t = {found.sweep.until.max():,.5g}"
    label(ax, *found.plane.labels, title=title)
    legend_below(ax, key)
    return ax.figure
