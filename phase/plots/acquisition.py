"""What is learned when: each input's curve with its stages, and the weights over time."""

from __future__ import annotations

from collections import defaultdict
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from dynamics.solvers import Trajectory
from dynamics.util import Floats, shortened

from ..peaks import linear_until, shape_of
from ..studies import Acquisition, acquisition, stages_of
from .fonts import literal
from .style import Panels, Style, canvas, label, legend, pen, time_axis, time_unit

MOST_NAMED, MOST_GREY = 10, 150  # lines


def plot_acquisition(
    run: Trajectory,
    criterion: float = 0.9,
    *,
    learning_rate: float | None = None,
    ax: Panels = None,
) -> Figure:
    """Each input's learning curve, above the stages of what the learner says for it.

    Inputs that behave alike share a line. Of many, those with the most tokens are named.

    Parameters
    ----------
    run
        A trajectory from `integrate`.
    criterion
        As for `acquisition`.
    learning_rate
        Puts trials on the time axis.
    ax
        Axes to draw on. By default a new figure is made.

    Returns
    -------
    Figure
        With two panels; or one, with a curve for each word, for a word list or stimuli.

    Examples
    --------
    >>> import dynamics as dy, phase as ph
    >>> task = dy.examples.dutch_syllables()
    >>> figure = ph.plot_acquisition(dy.integrate(task, [10, 10, 10, 10, 0], until=300))
    """
    found, unit = acquisition(run, criterion), time_unit(learning_rate)
    sets, by_word = _alike(run, found), run.task.is_phonotactic
    named = sorted(sets[:MOST_NAMED], key=lambda members: found.lasting_time[members[0]])
    if by_word:
        panels = [canvas(ax, (6.8, 3.4))]
    else:
        ratios = [2.6, 0.25 * len(named) + 0.1]
        panels = canvas(ax, (6.8, sum(ratios) + 0.9), 2, 1, sharex=True, height_ratios=ratios)
    curves, others = panels[0], [members[0] for members in sets[MOST_NAMED:][:MOST_GREY]]
    curves.plot(found.times / unit, found.overlaps[:, others], color="0.85", lw=0.5)
    key = [curves.axhline(criterion, color="0.4", ls=":", lw=0.8, label="criterion")]
    linear = _linear_until(run)
    for panel in panels:
        time_axis(panel, run.times[-1], linear, learning_rate)
    names = [shortened(found.inputs[x], 20) + f" +{len(rest):,}" * bool(rest) for x, *rest in named]
    names = names if by_word or len(run.task.input_names) > 1 else ["the input"]
    for k, (name, members) in enumerate(zip(names, named, strict=True)):
        overlap = found.overlaps[:, members[0]]
        key += curves.plot(found.times / unit, overlap, label=name, gid="curve", **pen(k))
    if not by_word:
        _draw_changes(
            panels, run, found, {x[0]: name for x, name in zip(named, names, strict=True)}, unit
        )
    curves.set_ylim(-0.02, 1.02)
    label(curves, y="preferred to an unattested form" if by_word else "overlap with the data")
    legend(curves, key, loc="center left", bbox_to_anchor=(1, 0.5))
    return curves.figure


def _draw_changes(
    panels: Any, run: Trajectory, found: Acquisition, names: dict[int, str], unit: float
) -> None:
    """Dots on the named inputs' curves where the likeliest output changes, and a bar for each."""
    (curves, bars), stages = panels, stages_of(run)
    for k, x in enumerate(names):
        changes = [change for change in stages if change.input == found.inputs[x]]
        times = np.array([change.time for change in changes])
        dots: Style = {"ms": 3.5, "color": pen(k)["color"], "gid": "change"}
        curves.plot(times / unit, np.interp(times, found.times, found.overlaps[:, x]), "o", **dots)
        said = [stages.first[found.inputs[x]], *(change.after for change in changes)]
        _draw_stages(bars, k, np.array([0, *times, run.times[-1]]) / unit, said)
    bars.set_yticks(range(len(names)), [*names.values()], **literal("".join(names.values())))
    bars.set_ylim(len(names) - 0.5, -0.5)
    label(bars, title="likeliest output")


def _alike(run: Trajectory, found: Acquisition) -> list[list[int]]:
    """The inputs whose curves look the same, in sets, with the most tokens first."""
    task, sets = run.task, defaultdict(list)
    names, counts = task.input_names, np.bincount(task.input_index, task.frequencies)
    if task.is_phonotactic:
        names, counts = task.candidates, task.frequencies
    tokens = dict(zip(map(str, names), counts, strict=True))
    samples = found.overlaps[:: max(len(found.times) // 30, 1)]
    coarse = np.round(samples * (1000 if len(found.inputs) <= MOST_NAMED else 20)).astype(int)
    for x in sorted(range(len(found.inputs)), key=lambda x: -tokens[found.inputs[x]]):
        sets[coarse[:, x].tobytes()].append(x)
    return sorted(sets.values(), key=lambda members: -sum(tokens[found.inputs[x]] for x in members))


def _draw_stages(ax: Axes, row: int, edges: Floats, said: list[str]) -> None:
    """A bar cut at each change, with as much of each output's name as fits."""
    scale = ax.xaxis.get_transform()
    places = scale.transform(edges)
    for k, text in enumerate(said):
        shade = 0.15 if (len(said) - k) % 2 == 0 else 0.4
        ax.barh(
            row,
            edges[k + 1] - edges[k],
            0.8,
            edges[k],
            color=pen(row)["color"],
            alpha=shade,
            gid="stage",
        )
        if (room := int(75 * (places[k + 1] - places[k]) / (places[-1] - places[0]))) >= min(
            len(text), 3
        ):
            middle, text = (
                scale.inverted().transform(places[k : k + 2].mean(keepdims=True)),
                shortened(text, room),
            )
            ax.text(middle[0], row, text, ha="center", va="center", fontsize=7, **literal(text))


def _linear_until(run: Trajectory) -> float | None:
    return linear_until([shape_of(run, run.model.measure_names[-1])], run.times[-1])


def plot_weights(
    run: Trajectory, *, learning_rate: float | None = None, ax: Panels = None
) -> Figure:
    """The weights over time. Of many, those that move most are named.

    Parameters
    ----------
    run
        A trajectory from `integrate`.
    learning_rate
        Puts trials on the time axis.
    ax
        Axes to draw on. By default a new figure is made.

    Returns
    -------
    Figure
        With one panel.

    Examples
    --------
    >>> import dynamics as dy, phase as ph
    >>> task = dy.examples.dutch_syllables()
    >>> figure = ph.plot_weights(dy.integrate(task, [10, 10, 10, 10, 0]))
    """
    panel, unit, names = canvas(ax, (6.2, 3.2)), time_unit(learning_rate), run.task.constraints
    times = np.union1d(run.times, run.path.fine_times(1))
    weights = run.path(times)
    order = np.argsort(-np.ptp(weights, axis=0), kind="stable")
    named = sorted(order[:MOST_NAMED], key=lambda i: -weights[-1, i])
    panel.plot(times / unit, weights[:, order[MOST_NAMED:][:MOST_GREY]], color="0.85", lw=0.5)
    key = [
        panel.plot(times / unit, weights[:, i], label=names[i], gid="weight", **pen(k))[0]
        for k, i in enumerate(named)
    ]
    time_axis(panel, times[-1], _linear_until(run), learning_rate)
    label(panel, y="weight")
    legend(panel, key, loc="center left", bbox_to_anchor=(1, 0.5))
    return panel.figure
