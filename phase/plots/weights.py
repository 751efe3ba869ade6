"""Portraits of weight space, and the layers that they are built from.

Each layer takes axes and a `WeightPortrait`, and returns the artists that belong in a key.
"""

from __future__ import annotations

from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import ListedColormap
from matplotlib.figure import Figure

from dynamics.tasks import Start, Starts, Task
from dynamics.util import Floats, checks

from ..portraits import Orbit, WeightPortrait, weight_portrait
from .style import LIMIT, RATES, Key, Panels, Style, canvas, label, legend_below, mark, pen

_GREYS = ListedColormap(colormaps["Greys"](np.linspace(0.22, 0.72, 128)))
_BLUE_TO_OCHRE = ListedColormap(colormaps["cividis"](np.linspace(0.1, 0.9, 128)))


def stream(ax: Axes, x: Floats, y: Floats, velocity: Floats, **style: Any) -> Any:
    u, v = np.ma.masked_invalid(np.moveaxis(velocity, -1, 0))
    found = ax.streamplot(x, y, u, v, density=0.9, linewidth=0.6, arrowsize=0.65, zorder=1, **style)
    found.lines.set_gid("streamlines")
    return found.lines


def draw_streamlines(ax: Axes, portrait: WeightPortrait, colour: str = "speed") -> Key:
    """A layer: the flow, with a colour bar.

    Parameters
    ----------
    ax
        The axes.
    portrait
        The numbers to draw.
    colour
        What colours the streamlines: ``"speed"`` or ``"rate"``.

    Returns
    -------
    list of Artist
        What belongs in a legend.

    Examples
    --------
    >>> import dynamics as dy, phase as ph
    >>> from matplotlib.figure import Figure
    >>> task = dy.examples.four_candidates()
    >>> numbers = ph.weight_portrait(task, resolution=20)
    >>> key = ph.draw_streamlines(Figure().subplots(), numbers)
    """
    style: Style
    if checks.one_of(colour, ("speed", "rate"), "colour") == "speed":
        style, text = {"color": portrait.speed, "cmap": _GREYS}, "speed ‖g‖"
    else:
        style, text = {"color": portrait.rate, "cmap": _BLUE_TO_OCHRE}, RATES[portrait.measure]
    style["color"] = np.ma.masked_invalid(style["color"])
    colour_bar(ax, stream(ax, portrait.x, portrait.y, portrait.velocity, **style), text)
    return []


def colour_bar(ax: Axes, artist: Any, text: str, **options: Any) -> Any:
    bar = ax.figure.colorbar(artist, ax=ax, fraction=0.04, pad=0.02, aspect=28, **options)
    bar.set_label(text, fontsize=8)
    bar.ax.tick_params(labelsize=7)
    return bar


def _branches(ax: Axes, lines: list[Floats], text: str, **style: Any) -> Key:
    if not lines:
        return []
    return [ax.add_collection(LineCollection(lines, label=text, gid=text, **style), autolim=False)]


def draw_nullclines(ax: Axes, portrait: WeightPortrait) -> Key:
    """A layer: where each coordinate stands still.

    Parameters
    ----------
    ax
        The axes.
    portrait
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
    >>> numbers = ph.weight_portrait(task, resolution=20)
    >>> key = ph.draw_nullclines(Figure().subplots(), numbers)
    """
    across, up = portrait.nullclines
    style: Style = {"color": "#882255", "linewidth": 0.9, "zorder": 2}
    return _branches(ax, across, "ẋ = 0", linestyle=(0, (7, 2)), **style) + _branches(
        ax, up, "ẏ = 0", linestyle=(0, (2, 2)), **style
    )


def draw_peak_curve(ax: Axes, portrait: WeightPortrait) -> Key:
    """A layer: where the acceleration is 0.

    Parameters
    ----------
    ax
        The axes.
    portrait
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
    >>> numbers = ph.weight_portrait(task, resolution=20)
    >>> key = ph.draw_peak_curve(Figure().subplots(), numbers)
    """
    style: Style = {"color": "#DDAA33", "alpha": 0.65, "linewidth": 3.5, "zorder": 1.5}
    return _branches(ax, portrait.peak_curve, "rate peaks", **style) + _branches(
        ax, portrait.trough_curve, "rate is least", linestyle=(0, (0.6, 0.6)), **style
    )


def draw_equilibria(ax: Axes, portrait: WeightPortrait) -> Key:
    """A layer: a cross for a point of rest, a line for a neutral direction, an arrow for an escape.

    Parameters
    ----------
    ax
        The axes.
    portrait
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
    >>> numbers = ph.weight_portrait(task, resolution=20)
    >>> key = ph.draw_equilibria(Figure().subplots(), numbers)
    """
    rest = portrait.rest
    style: Style = {"color": "black", "zorder": 7, "gid": "equilibrium"}
    note = "" if portrait.invariant else " (projected)"
    if rest.points is not None:
        return [
            *ax.plot(
                *rest.points.T, "X", ms=8, mec="white", mew=0.5, label=f"equilibrium{note}", **style
            )
        ]
    if rest.line is not None:
        point, direction = rest.line
        return [
            ax.axline(
                tuple(point),
                tuple(point + direction),
                lw=2,
                label=f"line of equilibria{note}",
                **style,
            )
        ]
    assert rest.escape is not None
    if np.linalg.norm(rest.escape) < 0.05:
        return [*ax.plot([], [], " ", label="optimum at infinity, out of this plane")]
    # The arrow ends at the frame, on the line along which the trajectories leave.
    corner, size = (
        np.array([portrait.x[0], portrait.y[0]]),
        np.ptp([portrait.x, portrait.y], axis=1),
    )
    ends = [portrait.plane.project(orbit.run.weights[-1]) for orbit in portrait.orbits]
    source = np.clip((np.mean(ends, axis=0) - corner) / size, 0.1, 0.9) if ends else np.full(2, 0.5)
    heading = rest.escape / size / np.linalg.norm(rest.escape / size)
    room = np.where(heading > 0, 1 - source, source) / np.abs(heading).clip(1e-9)
    tip = source + (room.min() - 0.005) * heading
    arrow = {"arrowstyle": "-|>", "color": "black", "lw": 1.6}
    ax.annotate("", tip, tip - 0.09 * heading, "axes fraction", arrowprops=arrow, zorder=5)
    return [*ax.plot([], [], "k>", ms=5, label="to the optimum at infinity")]


def draw_path(ax: Axes, orbit: Orbit, path: Floats, turns: Floats, index: int) -> Key:
    """One trajectory on the page: its start, its course and its spurts."""
    colour = pen(index)["color"]
    line = ax.plot(*path.T, zorder=4, gid="trajectory", label=orbit.name, **pen(index))
    start = ax.plot(
        *path[0],
        "o",
        mfc="white",
        mec=colour,
        mew=1.3,
        ms=5,
        zorder=5,
        label="start",
        clip_on=False,
    )
    return [*line, *start, *mark(ax, "spurt", turns, colour)]


def draw_trajectories(ax: Axes, portrait: WeightPortrait) -> Key:
    """A layer: each learner's start, course and spurts.

    Parameters
    ----------
    ax
        The axes.
    portrait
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
    >>> numbers = ph.weight_portrait(task, resolution=20)
    >>> key = ph.draw_trajectories(Figure().subplots(), numbers)
    """
    project, key = portrait.plane.project, []
    for k, orbit in enumerate(portrait.orbits):
        key += draw_path(ax, orbit, project(orbit.run.weights), project(orbit.spurt_weights), k)
        if orbit.limit is not None:
            key += ax.plot(*project(orbit.limit.weights).T, **LIMIT)
    return key


def draw_weight_portrait(ax: Axes, portrait: WeightPortrait, colour: str = "speed") -> Key:
    key = draw_streamlines(ax, portrait, colour)
    for layer in draw_trajectories, draw_peak_curve, draw_nullclines, draw_equilibria:
        key += layer(ax, portrait)
    for limit, ticks in (ax.set_xlim, portrait.x), (ax.set_ylim, portrait.y):
        limit(ticks[0] or -0.02 * ticks[-1], ticks[-1])  # a path along the floor must show
    kind = "an invariant plane" if portrait.invariant else "a projection on a slice"
    label(ax, *portrait.plane.labels, title=f"Weight space: {kind}")
    return key


def plot_weight_portrait(
    task: Task | WeightPortrait,
    starts: Starts | Start = None,
    *,
    ax: Panels = None,
    colour: str = "speed",
    **options: Any,
) -> Figure:
    """A portrait of weight space, with all its layers.

    Parameters
    ----------
    task
        A `WeightPortrait`, or a task to ask `weight_portrait` about.
    starts, **options
        For that call.
    ax
        Axes to draw on. By default a new figure is made.
    colour
        What colours the streamlines: ``"speed"`` or ``"rate"``.

    Returns
    -------
    Figure
        With one panel.

    Examples
    --------
    >>> import dynamics as dy, phase as ph
    >>> task = dy.examples.four_candidates()
    >>> figure = ph.plot_weight_portrait(task, [6, -6, 0, 0], resolution=20)
    """
    portrait = (
        task if isinstance(task, WeightPortrait) else weight_portrait(task, starts, **options)
    )
    ax = canvas(ax, (4.8, 4.6))
    legend_below(ax, draw_weight_portrait(ax, portrait, colour))
    return ax.figure
