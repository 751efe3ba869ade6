"""Portraits of the probability simplex, alone or beside weight space."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from itertools import combinations
from typing import Any

from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure

from dynamics.model import model_of
from dynamics.tasks import Item, Start, Starts, Task
from dynamics.util import shortened

from ..portraits import SimplexPortrait, on_simplex, simplex_portrait, weight_portrait
from .curves import draw_shape
from .fonts import literal
from .style import Key, Panels, Style, canvas, label, legend, legend_below, time_axis
from .weights import draw_path, draw_weight_portrait, stream


def draw_simplex(ax: Axes, portrait: SimplexPortrait) -> Key:
    """A layer: the edges, the corners' names and p⁺.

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
    >>> numbers = ph.simplex_portrait(dy.examples.three_candidates(), [3, 0, 0])
    >>> key = ph.draw_simplex(Figure().subplots(), numbers)
    """
    vertices = portrait.vertices
    for i, j in combinations(range(len(vertices)), 2):
        behind = len(vertices) == 4 and (i, j) == (0, 2)
        ax.plot(*vertices[[i, j]].T, color="0.35", lw=0.8, ls=":" if behind else "-", zorder=2)
    for name, vertex in zip(portrait.corners, vertices, strict=True):
        low, text = vertex[1] < 0.3, "\n".join(map(shortened, name.split("\n")[:2]))
        inward = ("left" if vertex[0] < 0.5 else "right") if low else "center"
        shift = {"left": -8, "right": 8, "center": 8 * (vertex[0] > 1)}[inward]
        ax.annotate(
            text, vertex, (shift, -6 if low else 6), textcoords="offset points",
            ha=inward, va="top" if low else "bottom", fontsize=8, **literal(text),
        )  # fmt: skip
    ax.set(
        xlim=(-0.06, vertices[:, 0].max() + 0.08),
        ylim=(-0.13, vertices[:, 1].max() + 0.14),
        aspect="equal",
    )
    ax.set_axis_off()
    target = portrait.place(portrait.target)
    return [
        *ax.plot(
            *target,
            "k*",
            ms=11,
            mec="white",
            mew=0.5,
            zorder=7,
            label="training data, p⁺",
            gid="target",
        )
    ]


def draw_surface(ax: Axes, portrait: SimplexPortrait) -> Key:
    """A layer: where the constraints confine p, if that is less than the whole simplex.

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
    >>> numbers = ph.simplex_portrait(dy.examples.three_candidates(), [3, 0, 0])
    >>> key = ph.draw_surface(Figure().subplots(), numbers)
    """
    if not portrait.surface:
        return []
    width = 4 if portrait.dimension == 1 else 0.5
    lines = [portrait.place(rule) for rule in portrait.surface]
    style: Style = {
        "color": "#88AAAA",
        "linewidth": width,
        "alpha": 0.6,
        "zorder": 1.5,
        "gid": "surface",
    }
    return [ax.add_collection(LineCollection(lines, label="where p can be", **style))]


def draw_simplex_streamlines(ax: Axes, portrait: SimplexPortrait) -> Key:
    """A layer: the replicator field, for three candidates under the plain learner.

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
    >>> numbers = ph.simplex_portrait(dy.examples.three_candidates(), [3, 0, 0])
    >>> key = ph.draw_simplex_streamlines(Figure().subplots(), numbers)
    """
    if portrait.stream is not None:
        stream(ax, *portrait.stream, color="0.65")
    return []


def draw_simplex_trajectories(ax: Axes, portrait: SimplexPortrait) -> Key:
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
    >>> numbers = ph.simplex_portrait(dy.examples.three_candidates(), [3, 0, 0])
    >>> key = ph.draw_simplex_trajectories(Figure().subplots(), numbers)
    """
    key = []
    for k, (orbit, path, turns) in enumerate(
        zip(portrait.orbits, portrait.paths, portrait.turns, strict=True)
    ):
        key += draw_path(ax, orbit, portrait.place(path), portrait.place(turns), k)
    return key


def _draw_all(ax: Axes, portrait: SimplexPortrait) -> Key:
    layers = draw_simplex_streamlines, draw_simplex_trajectories, draw_surface, draw_simplex
    key = [artist for layer in layers for artist in layer(ax, portrait)]
    anywhere = not portrait.surface and not portrait.grouped
    label(
        ax,
        title="The simplex" + ", by groups" * portrait.grouped + ", all of it in reach" * anywhere,
    )
    return key


def plot_simplex_portrait(
    task: Task | SimplexPortrait,
    starts: Starts | Start = None,
    *,
    ax: Panels = None,
    **options: Any,
) -> Figure:
    """A portrait of the simplex, with all its layers.

    Parameters
    ----------
    task
        A `SimplexPortrait`, or a task to ask `simplex_portrait` about.
    starts, **options
        For that call.
    ax
        Axes to draw on. By default a new figure is made.

    Returns
    -------
    Figure
        With one panel.

    Examples
    --------
    >>> import dynamics as dy, phase as ph
    >>> task = dy.examples.four_candidates()
    >>> figure = ph.plot_simplex_portrait(task, [6, -6, 0, 0])
    """
    portrait = (
        task if isinstance(task, SimplexPortrait) else simplex_portrait(task, starts, **options)
    )
    ax = canvas(ax, (4.4, 4.5))
    legend_below(ax, _draw_all(ax, portrait), gap=0)
    return ax.figure


def plot_pair(
    task: Task,
    starts: Starts | Start = None,
    *,
    groups: Mapping[str, Iterable[Item]] | None = None,
    ax: Panels = None,
    colour: str = "speed",
    **options: Any,
) -> Figure:
    """The same trajectories in weight space and on the simplex, with their learning curves.

    Parameters
    ----------
    task
        What is to be learned.
    starts, **options
        As for `weight_portrait`.
    groups
        As for `simplex_portrait`.
    ax
        Four axes: weights, simplex, curve and rate. By default a new figure is made.
    colour
        What colours the streamlines: ``"speed"`` or ``"rate"``.

    Returns
    -------
    Figure
        With four panels.

    Examples
    --------
    >>> import dynamics as dy, phase as ph
    >>> task = dy.examples.four_candidates()
    >>> figure = ph.plot_pair(task, [6, -6, 0, 0], resolution=20)
    """
    weights = weight_portrait(task, starts, **options)
    simplex = on_simplex(
        model_of(task, options.get("learner"), reduce=False), weights.orbits, groups
    )
    own = ax is None
    panels = canvas(ax, (7.4, 6.0), 2, 2, height_ratios=[1.9, 1])
    key = draw_weight_portrait(panels[0], weights, colour) + _draw_all(panels[1], simplex)
    for k, orbit in enumerate(weights.orbits):
        key += draw_shape(panels[2:], orbit.run, orbit.shape, orbit.limit, k)
    end = max((orbit.run.times[-1] for orbit in weights.orbits), default=1.0)
    linear = max((orbit.linear_until for orbit in weights.orbits), default=end)
    for panel in panels[2:]:
        time_axis(panel, end, linear if linear < end else None, None)
    if own:
        legend(panels[0].figure, key, loc="outside lower center", ncols=4)
    else:
        legend_below(panels[1], key, gap=0)
    return panels[0].figure
