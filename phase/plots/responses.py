"""People's curves: by group, one by one, and aligned on their change points."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from math import ceil
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from dynamics.responses import ResponseFit, Study
from dynamics.util import Z_95, Ints, checks, counted, shortened

from ..studies import (
    Blocks,
    Verdicts,
    backward_curve,
    block_length,
    in_blocks,
    judge_responses,
    running_mean,
    trials_within_phase,
)
from .style import COLOURS, Key, Panels, Style, canvas, label, legend, pen

MOST_GROUPS, PANELS_IN_A_ROW = 24, 3
SHOWN_INDIVIDUALS = 12
RESPONSE_FIGURES = "groups", "individuals", "backward"
_Y = "proportion correct"


def plot_responses(
    source: Study | ResponseFit | Verdicts,
    fit: ResponseFit | None = None,
    *,
    kind: str = "groups",
    by: str | Sequence[Any] = "phase",
    curves: Sequence[int] | None = None,
    ax: Panels = None,
) -> Figure:
    """Observed learning curves, with any fitted ones.

    Parameters
    ----------
    source
        A study, a fit to one, or the verdicts on one.
    fit
        A fit to draw beside a study or verdicts.
    kind
        ``"groups"``: each group's mean in blocks, with 95% intervals, over those still at work.
        ``"individuals"``: running means, with the change points.
        ``"backward"``: the abrupt curves' mean, aligned on their change points. The alignment by
        itself makes that step look sharper than it is.
    by
        For groups: a column of the study, or a label for each curve.
    curves
        For individuals: which. By default twelve, of which up to eight are abrupt.
    ax
        Axes to draw on, one for each panel. By default a new figure is made.

    Returns
    -------
    Figure
        With a panel for each group or individual.

    Examples
    --------
    >>> import dynamics as dy, phase as ph
    >>> study = dy.simulate_responses([dy.examples.shj(1), dy.examples.shj(4)])
    >>> len(ph.plot_responses(dy.fit_responses(study)).axes)
    2
    """
    study = source if isinstance(source, Study) else source.study
    fit = source if isinstance(source, ResponseFit) else fit
    if fit is not None and not fit.is_to(study):
        raise ValueError("the fit must be to the study that is drawn")
    if checks.one_of(kind, RESPONSE_FIGURES, "kind") == "groups":
        return _groups(study, fit, by, ax)
    found = source if isinstance(source, Verdicts) else judge_responses(study)
    return _backward(found, ax) if kind == "backward" else _individuals(found, fit, curves, ax)


def _panels(ax: Panels, count: int, height: float) -> list[Any]:
    columns = 2 if count == 4 else min(count, PANELS_IN_A_ROW)
    rows = ceil(count / columns)
    if ax is not None:
        return [*np.ravel(canvas(ax, (0, 0), 1, count))]
    size = min(1.2 + 2.6 * columns, 7.4), height * rows + 0.7
    panels = [*np.ravel(canvas(None, size, rows, columns, sharey=True))]
    for k, panel in enumerate(panels[:count]):
        label(panel, "trial" if k + columns >= count else None, None if k % columns else _Y)
    for spare in panels[count:]:
        spare.remove()
    return panels[:count]


def _finish(panels: list[Any], key: Key, is_ours: bool) -> Figure:
    for panel in panels:
        panel.set_ylim(-0.03, 1.03)
    if is_ours:
        legend(panels[0].figure, key, loc="outside lower center", ncols=min(4, 2 * len(panels)))
    else:
        legend(panels[0], key, loc="lower left")
    return panels[0].figure


def _observed(ax: Axes, blocks: Blocks, shift: float = 0.0) -> Any:
    style: Style = {"fmt": "o", "ms": 3, "lw": 0.8, "color": COLOURS[0], "gid": "observed"}
    errors = Z_95 * blocks.error
    return ax.errorbar(
        blocks.trial + shift, blocks.mean, errors, label="observed, with 95% interval", **style
    )


def _groups(study: Study, fit: ResponseFit | None, by: str | Sequence[Any], ax: Panels) -> Figure:
    groups, trial, key = study.groups(by), trials_within_phase(study), []
    if len(groups) > MOST_GROUPS:
        raise ValueError(f"a figure holds up to {MOST_GROUPS} groups; found {len(groups):,}")
    panels = _panels(ax, len(groups), 2.0)
    for panel, (name, curves) in zip(panels, groups.items(), strict=True):
        chosen = np.isin(study.curve, curves)
        cut = partial(
            in_blocks, study.curve[chosen], trial[chosen], length=block_length(trial[chosen])
        )
        seen = cut(study.correct[chosen])
        enough = seen.curves >= min(3, len(curves))
        key.append(_observed(panel, Blocks(*(x[enough] for x in seen))))
        if fit is not None:
            fitted = cut(fit.predicted[chosen]).mean[enough]
            key += panel.plot(seen.trial[enough], fitted, label="fitted", gid="fitted", **pen(1))
        panel.axhline(study.guess[chosen].mean(), color="0.6", lw=0.6, ls=":")
        panel.set_xlim(left=0)
        title = f"{by} {name}" if isinstance(by, str) else name
        label(panel, title=f"{shortened(title, 26)} ({counted(len(curves), 'curve')})")
    return _finish(panels, key, ax is None)


def _individuals(
    found: Verdicts, fit: ResponseFit | None, curves: Sequence[int] | None, ax: Panels
) -> Figure:
    study, key = found.study, []
    if curves is None:
        answered = np.unique(study.curve)
        abrupt, others = answered[found.abrupt[answered]], answered[~found.abrupt[answered]]
        abrupt = _evenly(abrupt, max(SHOWN_INDIVIDUALS - len(others), 8))
        curves = [*abrupt, *_evenly(others, SHOWN_INDIVIDUALS - len(abrupt))]
    if not 0 < len(curves) <= 5 * SHOWN_INDIVIDUALS or not np.isin(curves, study.curve).all():
        raise ValueError(f"curves needs 1 to {5 * SHOWN_INDIVIDUALS} numbers below {len(found)}")
    panels = _panels(ax, len(curves), 1.5)
    for panel, k in zip(panels, curves, strict=True):
        trial, correct = study.trial[study.spans[k]], study.correct[study.spans[k]]
        panel.plot(trial, correct, "|", color="0.6", ms=3, mew=0.5)
        key += panel.plot(
            trial, running_mean(correct), color=COLOURS[0], lw=1, label="running mean"
        )
        if fit is not None:
            fitted = running_mean(fit.predicted[study.spans[k]])
            key += panel.plot(trial, fitted, label="fitted", **pen(1))
        if found.abrupt[k]:
            edges, levels = (
                [trial[0], found.change[k] - 0.5, trial[-1]],
                [found.before[k], found.after[k]],
            )
            step = "change point"
            key.append(
                panel.stairs(levels, edges, baseline=None, color="black", label=step, gid="change")
            )
            ends = found.earliest[k] - 1, found.latest[k]
            key.append(panel.axvspan(*ends, color="0.88", lw=0, zorder=0, label="its 95% interval"))
        who = f"{shortened(found.participant[k], 12)}, phase {shortened(found.phase[k], 8)}"
        label(panel, title=f"{who}: {'abrupt' if found.abrupt[k] else 'not abrupt'}")
    return _finish(panels, key, ax is None)


def _evenly(curves: Ints, most: int) -> Ints:
    return curves[np.linspace(0, len(curves) - 1, min(most, len(curves))).astype(int)]


def _backward(found: Verdicts, ax: Panels) -> Figure:
    if not (count := int(found.abrupt.sum())):
        raise ValueError("no curve is abrupt, so there is no change point to align on")
    panel, study = canvas(ax, (4.4, 3.0)), found.study
    usual = np.median([len(study.trial[study.spans[k]]) for k in np.flatnonzero(found.abrupt)])
    blocks = backward_curve(found, max(int(usual // 24), 1))
    enough = 2 * blocks.curves >= count
    key = [_observed(panel, Blocks(*(x[enough] for x in blocks)), shift=-1)]
    panel.axvline(-0.5, color="0.4", ls=":", lw=0.8)
    panel.axhline(study.guess.mean(), color="0.6", lw=0.6, ls=":")
    label(panel, "trials since the change point", _Y, counted(count, "abrupt curve"))
    return _finish([panel], key, is_ours=False)
