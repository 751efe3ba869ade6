"""Learning curves."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from dynamics.discrete import Simulation
from dynamics.solvers import Curves, Trajectory
from dynamics.transfer import Phases

from ..peaks import Inflection, inflections_of
from ..studies import Envelope
from .style import (
    COLOURS,
    MEASURES,
    RATES,
    TIME,
    Key,
    Panels,
    Style,
    canvas,
    label,
    legend,
    mark_inflections,
    pen,
)


def draw_curve(
    ax: Axes,
    run: Curves,
    measure: str,
    points: Sequence[Inflection] = (),
    *,
    rate: bool = False,
    index: int = 0,
) -> Key:
    """A layer: one measure's curve, or its rate.

    Parameters
    ----------
    ax
        The axes.
    run
        One learner's curves, or many.
    measure
        ``"log_odds"``, ``"accuracy"`` or ``"production"``.
    points
        Inflections to mark.
    rate
        Whether to draw the rate.
    index
        Which colour and dashes to use.

    Returns
    -------
    list of Artist
        The marks, for a legend.

    Examples
    --------
    >>> import dynamics as dy, phase as ph
    >>> from matplotlib.figure import Figure
    >>> task = dy.examples.four_candidates()
    >>> ph.draw_curve(Figure().subplots(), dy.integrate(task), "accuracy")
    []
    """
    values = run.curve(measure)[rate]
    thin: Style = {"linewidth": 0.7, "alpha": 0.5} if values.ndim > 1 else {}
    ax.plot(run.times, values.T, gid="curve", **pen(index) | thin)
    label(ax, y=(RATES if rate else MEASURES)[measure])
    if rate:
        ax.axhline(0, color="0.75", linewidth=0.6, zorder=0)
    places = np.array([(point.time, point.rate if rate else point.value) for point in points])
    return mark_inflections(ax, points, places, pen(index)["color"])


def plot_curves(
    run: Curves | Sequence[Curves], *, ax: Panels = None, log_time: bool = False
) -> Figure:
    """Both measures above their rates, with inflections marked.

    Parameters
    ----------
    run
        A trajectory, a list of them, or an ensemble.
    ax
        Four axes, or one for the log-odds alone. By default a new figure is made.
    log_time
        Whether the time axis is logarithmic, after a linear beginning.

    Returns
    -------
    Figure
        For `save_figure`.

    Examples
    --------
    >>> import dynamics as dy, phase as ph
    >>> task = dy.examples.four_candidates()
    >>> len(ph.plot_curves(dy.integrate(task, [6, -6, 0, 0])).axes)
    4
    """
    runs = [run] if isinstance(run, Curves) else list(run)
    alone = ax is not None and np.array(ax, object).size == 1
    panels = [canvas(ax, (0, 0))] if alone else canvas(ax, (6.8, 4.4), 2, 2, sharex=True)
    marks = []
    for k, each in enumerate(runs):
        for column, measure in enumerate(["log_odds"] if alone else MEASURES):
            points = inflections_of(each, measure) if isinstance(each, Trajectory) else []
            for row, panel in enumerate(panels[column::2]):
                marks += draw_curve(panel, each, measure, points, rate=bool(row), index=k)
    for panel in panels[-2:]:
        label(panel, x=TIME)
    for panel in panels if log_time else ():
        panel.set_xscale("symlog", linthresh=1 / runs[0].model.scale.steepness)
        panel.set_xlim(left=0)
    legend(panels[0], marks)
    return panels[0].figure


def plot_envelope(found: Envelope, *, ax: Panels = None) -> Figure:
    """The bounds as bands around the curves from zero, with learners inside them.

    Parameters
    ----------
    found
        From `envelope`.
    ax
        Axes to draw on. By default a new figure is made.

    Returns
    -------
    Figure
        With three panels.

    Examples
    --------
    >>> import dynamics as dy, phase as ph
    >>> task = dy.examples.four_candidates()
    >>> figure = ph.plot_envelope(ph.envelope(task, 0.5, count=5))
    """
    panels, centre, limits = canvas(ax, (7.2, 2.7), 1, 3), found.centre, found.bounds
    shown = {
        "log_odds": MEASURES["log_odds"],
        "rate": RATES["log_odds"],
        "accuracy": MEASURES["accuracy"],
    }
    for panel, (name, text) in zip(panels, shown.items(), strict=True):
        curve, gap = getattr(centre, name), getattr(limits, f"{name}_gap")
        others = getattr(found.learners, name).T
        key = panel.plot(centre.times, curve, color="black", zorder=3, label="from zero")
        key += panel.plot(
            centre.times,
            others,
            color=COLOURS[0],
            lw=0.5,
            alpha=0.6,
            label=f"from distance {limits.distance:.3g}",
        )
        if np.isfinite(gap):
            edges = np.clip(
                [curve - gap, curve + gap], *((0, 1) if name == "accuracy" else (None, None))
            )
            key.append(panel.fill_between(centre.times, *edges, color="0.87", lw=0, label="bound"))
        label(panel, "time t", text)
        if panel is panels[0]:
            legend(panel, key)
    return panels[0].figure


def plot_simulation(runs: Simulation, limit: Curves | None = None, *, ax: Panels = None) -> Figure:
    """The mean of sampled runs and their middle 90%, over the MaxEnt ODE.

    Parameters
    ----------
    runs
        From `simulate`.
    limit
        The curves to compare with. The default is ``runs.limit``.
    ax
        Axes to draw on. By default a new figure is made.

    Returns
    -------
    Figure
        With two panels.

    Examples
    --------
    >>> import dynamics as dy, phase as ph
    >>> task = dy.examples.four_candidates()
    >>> figure = ph.plot_simulation(dy.simulate(task, updates=100))
    """
    limit = runs.limit if limit is None else limit
    panels = canvas(ax, (6.8, 2.8), 1, 2)
    for panel, (measure, text) in zip(panels, MEASURES.items(), strict=True):
        curves = getattr(runs, measure)
        low, high = np.quantile(curves, [0.05, 0.95], axis=0)
        key = [
            *panel.plot(
                runs.times, curves.mean(axis=0), label=f"mean of {len(curves)} runs", **pen(0)
            ),
            panel.fill_between(
                runs.times, low, high, color=COLOURS[0], alpha=0.22, lw=0, label="middle 90%"
            ),
            *panel.plot(limit.times, getattr(limit, measure), "k--", lw=1.1, label="MaxEnt ODE"),
        ]
        label(panel, TIME, text)
    legend(panels[0], key)
    return panels[0].figure


def plot_phases(phases: Phases, *, measure: str = "log_odds", ax: Panels = None) -> Figure:
    """One curve across several tasks, with a line at each switch.

    Parameters
    ----------
    phases
        From `train_in_phases`.
    measure
        ``"log_odds"``, ``"accuracy"`` or ``"production"``.
    ax
        Axes to draw on. By default a new figure is made.

    Returns
    -------
    Figure
        With one panel.

    Examples
    --------
    >>> import dynamics as dy, phase as ph
    >>> figure = ph.plot_phases(dy.train_in_phases([(dy.examples.shj(k), 20) for k in (1, 6)]))
    """
    ax = canvas(ax, (4.6, 2.8))
    ax.plot(phases.times, getattr(phases, measure), gid="curve", **pen(0))
    style: Style = {"color": "0.4", "ls": ":", "lw": 1, "label": "switch of task", "gid": "switch"}
    legend(ax, [ax.axvline(time, **style) for time in phases.switches])
    label(ax, TIME, MEASURES[measure])
    return ax.figure
