"""Figures about transfer: noise, populations and unlearning."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from dynamics.util import Floats, shortened

from ..studies import Anatomy, NoiseCurve, Population
from .style import MEASURES, RATES, TIME, Panels, canvas, label, legend, pen

MOST_LINES = 5


def plot_noise_curve(curve: NoiseCurve, *, ax: Panels = None) -> Figure:
    """The share of abrupt starts against the noise, with 95% intervals.

    Parameters
    ----------
    curve
        From `abruptness_by_noise`.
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
    >>> figure = ph.plot_noise_curve(ph.abruptness_by_noise(task, [0, 2], count=50))
    """
    ax, key = canvas(ax, (4.2, 2.9)), []
    for k, (kind, text) in enumerate(
        {"abrupt": "abrupt", "without_fall": "abrupt, with no fall"}.items()
    ):
        key += ax.plot(curve.sd, getattr(curve, kind), marker="o", ms=3, label=text, **pen(k))
        ax.fill_between(
            curve.sd, *getattr(curve, f"{kind}_interval").T, color=pen(k)["color"], alpha=0.25, lw=0
        )
    label(ax, "sd of the initial weights", "share of starts", MEASURES[curve.measure])
    ax.set_ylim(bottom=0)
    legend(ax, key)
    return ax.figure


def plot_population(found: Population, *, ax: Panels = None) -> Figure:
    """Individuals with their mean; the mean aligned on their peaks; and both means' rates.

    Parameters
    ----------
    found
        From `population`.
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
    >>> figure = ph.plot_population(ph.population(task, [[4, -4, 0, 0], [9, -9, 0, 0]]))
    """
    plain, aligned, rates = canvas(ax, (7.4, 2.7), 1, 3)
    measure = found.peaks.measure
    key = plain.plot(found.times, found.curves[:40].T, color="0.7", lw=0.5, label="individuals")
    key += plain.plot(found.times, found.mean, label="mean", **pen(0))
    key += aligned.plot(found.lags, found.aligned_mean, label="aligned mean", **pen(1))
    aligned.sharey(plain)
    rates.plot(found.times, found.mean_rate, **pen(0))
    rates.plot(found.lags, found.aligned_rate, **pen(1))
    label(plain, "time t", MEASURES[measure])
    label(aligned, "time since own peak")
    label(rates, "time, or time since peak", RATES[measure])
    legend(aligned, key, loc="upper left", handlelength=1.4)
    return plain.figure


def _leading(ax: Axes, times: Floats, values: Floats, sizes: Floats, names: Sequence[str]) -> None:
    """The few columns that matter most, by name, over some of the rest in grey."""
    order = np.argsort(-sizes, kind="stable")
    ax.plot(times, values[:, order[MOST_LINES : MOST_LINES + 40]], color="0.8", lw=0.5)
    key = [
        ax.plot(times, values[:, j], label=shortened(names[j], 22), **pen(k))[0]
        for k, j in enumerate(order[:MOST_LINES])
    ]
    legend(ax, key, fontsize=6.5, frameon=True, framealpha=0.7, edgecolor="none")


def plot_anatomy(found: Anatomy, *, ax: Panels = None) -> Figure:
    """Six views of one trajectory, with its peak marked in each.

    Parameters
    ----------
    found
        From `anatomy`.
    ax
        Axes to draw on. By default a new figure is made.

    Returns
    -------
    Figure
        With six panels.

    Examples
    --------
    >>> import dynamics as dy, phase as ph
    >>> task = dy.examples.four_candidates()
    >>> figure = ph.plot_anatomy(ph.anatomy(task, [6, -6, 0, 0]))
    """
    panels, times, task = canvas(ax, (7.4, 4.6), 2, 3, sharex=True), found.times, found.task
    curves = {
        MEASURES["log_odds"]: found.log_odds,
        "speed of the weights, ‖g‖": found.speed,
        "alignment with the test, cos θ": found.alignment,
        "distance to the zero-start learner": found.distance,
    }
    for panel, (text, values) in zip(panels, curves.items(), strict=False):
        panel.plot(times, values, **pen(0))
        label(panel, title=text)
    for panel in panels[1], panels[3]:
        panel.set_ylim(bottom=0)
    _leading(panels[4], times, found.shares, np.abs(found.shares).max(axis=0), task.constraints)
    _leading(
        panels[5], times, found.probabilities, np.ptp(found.probabilities, axis=0), task.labels
    )
    label(panels[4], TIME, title="constraints' shares of the rate")
    label(panels[5], title="candidates' probabilities")
    if found.peak.abrupt and found.peak.time <= times[-1]:
        marks = [
            panel.axvline(found.peak.time, color="0.4", ls=":", lw=1, label="peak")
            for panel in panels
        ]
        legend(panels[0], marks)
    return panels[0].figure
