"""How well a grammar fits: observed against predicted, and ratings against scores."""

from __future__ import annotations

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from dynamics.fitting import Equilibrium
from dynamics.inference import FormScores, Prediction
from dynamics.util import Floats, shortened

from .fonts import literal
from .style import COLOURS, Panels, Style, canvas, label

MOST_NAMED_MISFITS = 5


def plot_fit(found: Equilibrium | Prediction | FormScores, *, ax: Panels = None) -> Figure:
    """Observed against predicted probabilities, with the worst misfits named.

    Parameters
    ----------
    found
        From `equilibrium` or `predict`. From `score_forms`, it draws ratings against scores.
    ax
        Axes to draw on. By default a new figure is made.

    Returns
    -------
    Figure
        With a point for each overt form, whose area grows with its input's tokens.

    Examples
    --------
    >>> import dynamics as dy, phase as ph
    >>> task = dy.examples.four_candidates().with_frequencies([5, 3, 1, 1]).without("C0")
    >>> figure = ph.plot_fit(dy.equilibrium(task))
    """
    panel = canvas(ax, (3.8, 3.7))
    if isinstance(found, FormScores):
        return _ratings(panel, found)
    task = found.task if isinstance(found, Prediction) else found.model.task
    if found.probabilities.ndim != 1:
        raise ValueError("this prediction is of many sets of weights; plot one at a time")
    forms = np.unique(task.forms, return_index=True)[1]
    points = np.column_stack([np.bincount(task.forms, found.probabilities), found.observed[forms]])
    if not (known := np.isfinite(points).all(axis=1)).any():
        raise ValueError("there are no frequencies to set the predictions against")
    forms, points = forms[known], points[known]
    tokens = np.bincount(task.input_index, task.frequencies)[task.input_index[forms]]
    _scatter(panel, points, 6 + 30 * tokens / tokens.max())
    top = min(1.1 * points.max(), 1)
    panel.plot([0, top], [0, top], color="0.5", lw=0.8, zorder=0)
    panel.set(xlim=(-0.04 * top, 1.04 * top), ylim=(-0.04 * top, 1.04 * top), aspect="equal")
    misfits, named = np.abs(points[:, 0] - points[:, 1]) * np.sqrt(tokens), list[int]()
    names = task.candidates if task.is_phonotactic else task.labels
    for k in np.argsort(-misfits, kind="stable")[:50]:
        (x, y), is_clear = points[k], (np.abs(points[named, 1] - points[k, 1]) > 0.06 * top).all()
        if is_clear and abs(x - y) > 0.02 * top and len(named) < MOST_NAMED_MISFITS:
            named.append(k)
            text, side = shortened(names[forms[k]], 22), 1 if x < top / 2 else -1
            style: Style = {"ha": "left" if side > 0 else "right", "va": "center", "fontsize": 7}
            panel.annotate(
                text, (x, y), (5 * side, 0), textcoords="offset points", **style, **literal(text)
            )
    label(panel, "predicted probability", "observed proportion")
    return panel.figure


def _scatter(ax: Axes, points: Floats, sizes: Any) -> None:
    is_many = len(points) > 2000
    style: Style = {"color": COLOURS[0], "alpha": 0.2 if is_many else 0.6, "lw": 0}
    ax.scatter(points[:, 0], points[:, 1], sizes, gid="points", rasterized=is_many, **style)


def _ratings(ax: Any, found: FormScores) -> Figure:
    points = np.column_stack([found.scores, found.ratings])
    if not (known := np.isfinite(points).all(axis=1)).any():
        raise ValueError("there are no ratings to set finite scores against")
    _scatter(ax, points[known], 16)
    title = f"Spearman's ρ = {found.spearman:.2f}, with minus the score"
    label(ax, "score (weighted violations)", "rating", title)
    return ax.figure
