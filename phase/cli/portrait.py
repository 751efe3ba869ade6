"""``maxent-dynamics portrait``: pictures of the flow."""

from __future__ import annotations

from argparse import Namespace
from typing import Any

import phase as ph

from .report import Report, save
from .setting import Setting


def report(options: Namespace) -> Report:
    setting = Setting(options)
    task, out = setting.task, setting.report(start=setting.start_given)
    common: dict[str, Any] = {
        "learner": setting.learner,
        "measure": setting.measure(),
        "until": options.until,
    }
    starts = [0 * setting.start, setting.start] if setting.start.any() else None
    groups = None if options.group is None else {name: members for name, *members in options.group}
    if options.kind == "map":
        figure = ph.plot_abruptness_map(
            task, axes=options.axes, through=setting.start, covering=options.covering, **common
        )
    elif options.kind == "simplex":
        figure = ph.plot_simplex_portrait(task, starts, groups=groups, **common)
    elif options.kind == "weights":
        figure = ph.plot_weight_portrait(
            task, starts, axes=options.axes, colour=options.colour, **common
        )
    else:
        figure = ph.plot_pair(
            task, starts, axes=options.axes, colour=options.colour, groups=groups, **common
        )
    save(figure, options.plot)
    out.data |= {"kind": options.kind, "plot": options.plot}
    return out
