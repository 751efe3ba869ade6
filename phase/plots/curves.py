"""Learning curves."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from dynamics.bounding import LargeStartLimit
from dynamics.discrete import Simulation
from dynamics.solvers import Curves, Trajectory
from dynamics.transfer import Phases
from dynamics.util import checks

from ..peaks import Inflection, Shape, linear_until, shape_of, times_across
from ..portraits import telling_limit
from ..studies import Envelope
from .style import (
    COLOURS,
    LIMIT,
    MEASURES,
    RATES,
    TIME,
    Key,
    Panels,
    Style,
    canvas,
    label,
    legend,
    mark,
    pen,
    time_axis,
    time_unit,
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
    _draw_line(ax, run, measure, rate, index, 1.0)
    places = defaultdict(list)
    for point in points:
        kind = "steepest fall" if point.kind == "slowest" and point.rate < 0 else point.kind
        places[kind].append((point.time, point.rate if rate else point.value))
    return [m for kind in places for m in mark(ax, kind, places[kind], pen(index)["color"])]


def _draw_line(ax: Axes, run: Curves, measure: str, rate: bool, index: int, unit: float) -> Key:
    values = run.curve(measure)[1] * unit if rate else getattr(run, measure)
    thin: Style = {"linewidth": 0.7, "alpha": 0.5} if values.ndim > 1 else {}
    lines = ax.plot(run.times / unit, values.T, gid="curve", **pen(index) | thin)
    label(ax, y=(RATES if rate else MEASURES)[measure] + ", per trial" * (rate and unit != 1))
    if rate:
        ax.axhline(0, color="0.75", linewidth=0.6, zorder=0)
    return [*lines]


def draw_shape(
    panels: Sequence[Axes],
    run: Trajectory,
    shape: Shape,
    limit: LargeStartLimit | None,
    index: int,
    unit: float = 1.0,
) -> Key:
    """A curve and, in any second panel, its rate: with their spurts, and any large-start limit."""
    times = np.unique(
        np.concatenate([run.times, shape.times[::4], *map(times_across, shape.spurts)])
    )
    fine, colour, key = run.at(times[times <= run.times[-1]]), pen(index)["color"], list[Artist]()
    tops = run.at([spurt.time for spurt in shape.spurts])
    for rate, ax in enumerate(panels):
        _draw_line(ax, fine, shape.measure, bool(rate), index, unit)
        heights = tops.curve(shape.measure)[rate] * unit**rate
        key += mark(ax, "spurt", np.column_stack([tops.times / unit, heights]), colour)
        for spurt in shape.spurts:
            ax.axvspan(spurt.begin / unit, spurt.end / unit, color=colour, alpha=0.12, lw=0)
        if limit is not None and shape.measure == "log_odds":
            t = np.union1d(fine.times[fine.times < limit.times[-1]], limit.times)
            values = limit.rates[np.searchsorted(limit.times, t, "right") - 1] * unit
            values = values if rate else np.interp(t, limit.times, limit.log_odds)
            key += ax.plot(t / unit, values, drawstyle="steps-post" if rate else "default", **LIMIT)
    if shape.measure != "log_odds" and np.ptp(panels[0].get_ylim()) < 0.1:  # or nothing looks flat
        panels[0].set_ylim(
            np.clip(np.mean(panels[0].get_ylim()), 0.045, 0.955) + np.array([-0.05, 0.05])
        )
    return key


def plot_curves(
    run: Curves | Sequence[Curves],
    *,
    measure: str | Sequence[str] | None = None,
    learning_rate: float | None = None,
    log_time: bool | None = None,
    ax: Panels = None,
) -> Figure:
    """Learning curves above their rates, with their spurts marked.

    From a strong start, the large-start limit is drawn over the log-odds.

    Parameters
    ----------
    run
        A trajectory, a list of them, or an ensemble.
    measure
        One or several, with a column for each. By default, all three.
    learning_rate
        Puts trials on the time axis.
    log_time
        Whether that axis turns logarithmic. By default it does if the time scales differ widely.
    ax
        Two rows of axes, or one row for the curves alone. Without `measure`, four are for the first
        two measures, and one is for the log-odds.

    Returns
    -------
    Figure
        For `save_figure`.

    Examples
    --------
    >>> import dynamics as dy, phase as ph
    >>> task = dy.examples.four_candidates()
    >>> len(ph.plot_curves(dy.integrate(task, [6, -6, 0, 0])).axes)
    6
    """
    runs, count = [run] if isinstance(run, Curves) else list(run), np.array(ax, object).size
    names = [measure] if isinstance(measure, str) else measure or runs[0].model.measure_names
    if ax is not None and measure is None:
        names = names[: max(count // 2, 1)]
    rows, unit = 1 if ax is not None and count == len(names) else 2, time_unit(learning_rate)
    size = (1.2 + 2.4 * len(names), 4.4)
    panels = np.reshape(canvas(ax, size, rows, len(names), sharex=True), (rows, -1))
    key, shapes = list[Artist](), []
    for k, each in enumerate(runs):
        for column, name in zip(panels.T, names, strict=True):
            if isinstance(each, Trajectory):
                shapes.append(shape_of(each, name))
                limit = telling_limit(each) if name == "log_odds" else None
                key += draw_shape([*column], each, shapes[-1], limit, k, unit)
            else:
                for rate, panel in enumerate(column):
                    _draw_line(panel, each, name, bool(rate), k, unit)
    end = max(each.times[-1] for each in runs)
    linear = None if log_time is False else linear_until(shapes, end)
    linear = linear or (1 / runs[0].model.scale.steepness if log_time else None)
    for panel in panels.flat:
        time_axis(panel, end, linear, learning_rate)
    if ax is None:
        legend(panels[0, 0].figure, key, loc="outside lower center", ncols=2)
    else:
        legend(panels[0, 0], key)
    return panels[0, 0].figure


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


def plot_simulation(
    runs: Simulation,
    limit: Curves | None = None,
    *,
    measure: str | Sequence[str] = ("log_odds", "accuracy"),
    ax: Panels = None,
) -> Figure:
    """The mean of sampled runs and their middle 90%, over the MaxEnt ODE.

    Parameters
    ----------
    runs
        From `simulate`.
    limit
        The curves to compare with. The default is ``runs.limit``.
    measure
        One or several, with a panel for each.
    ax
        Axes to draw on. By default a new figure is made.

    Returns
    -------
    Figure
        With a panel for each measure.

    Examples
    --------
    >>> import dynamics as dy, phase as ph
    >>> task = dy.examples.four_candidates()
    >>> figure = ph.plot_simulation(dy.simulate(task, updates=100))
    """
    limit = runs.limit if limit is None else limit
    names = [measure] if isinstance(measure, str) else measure
    panels = np.ravel(canvas(ax, (0.8 + 3 * len(names), 2.8), 1, len(names)))
    for panel, name in zip(panels, names, strict=True):
        curves = getattr(runs, checks.one_of(name, MEASURES, "measure"))
        low, high = np.quantile(curves, [0.05, 0.95], axis=0)
        key = [
            *panel.plot(
                runs.times, curves.mean(axis=0), label=f"mean of {len(curves)} runs", **pen(0)
            ),
            panel.fill_between(
                runs.times, low, high, color=COLOURS[0], alpha=0.22, lw=0, label="middle 90%"
            ),
            *panel.plot(limit.times, getattr(limit, name), "k--", lw=1.1, label="MaxEnt ODE"),
        ]
        label(panel, TIME, MEASURES[name])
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
