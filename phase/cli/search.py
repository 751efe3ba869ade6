"""``maxent-dynamics search``: a bracket on the distance to the nearest abrupt start."""

from __future__ import annotations

from argparse import Namespace
from typing import Any

import phase as ph
from dynamics.util import checks

from .bounds import safe_radius
from .report import TITLES, Report, as_data
from .setting import Setting
from .wording import describe_peak


def report(options: Namespace) -> Report:
    setting = Setting(options)
    if setting.start_given:
        raise ValueError("search measures distance from zero weights, so it takes no --start")
    task, out, measure = setting.task, setting.report(start=False), setting.measure()
    common: dict[str, Any] = {
        "recoveries": not options.no_recoveries,
        "seed": options.seed,
        "measure": measure,
        "learner": setting.learner,
        "until": options.until,
    }
    most = None if options.radius is None else ph.most_abrupt(task, options.radius, **common)
    balls = options.balls if options.balls is None else checks.whole(options.balls, "--balls")
    safe = safe_radius(out, setting, balls) if measure == "log_odds" else None
    out.data["safe_radius"] = safe
    near = ph.nearest_abrupt(task, ratio=options.ratio, **common)
    out.data["nearest_abrupt"] = _found(out, near, "The nearest abrupt start", measure)
    if safe is not None and near.peak:
        out.heading(
            f"So the true distance to the nearest is between {safe:.4g} and {near.distance:.5g}."
        )
    if most is not None:
        title = f"The most abrupt start within {options.radius:g}"
        out.data["most_abrupt"] = _found(out, most, title, measure)
    return out


def _found(out: Report, found: ph.BestFound, title: str, measure: str) -> dict[str, Any]:
    if found.start is None or found.peak is None:
        out.heading(f"{title}: none found ({TITLES[measure].lower()}).")
    else:
        out.heading(f"{title} (best found, not proved) is at distance {found.distance:.5g}:")
        out.item(out.weights(found.start))
        describe_peak(out, found.peak, None)
    return as_data(found) | {"peak": found.peak and as_data(found.peak), "gain": found.gain}
