"""``maxent-dynamics run``: what the curves from one start do, and the verdict on them."""

from __future__ import annotations

from argparse import Namespace
from collections.abc import Iterator
from typing import Any

import numpy as np

import dynamics as dy
import phase as ph
from dynamics.solvers import Trajectory
from dynamics.util import Columns, named_columns, told_apart, write_table

from ..peaks import HIDDEN_HORIZON, Peak, Shape, shape_of, span_of, times_across, whole_run
from ..studies import stages_of
from .report import TITLES, Report, as_data, save, wrote
from .setting import Setting
from .wording import (
    certificate,
    describe_acquisition,
    describe_shapes,
    describe_stages,
    describe_verdict,
)

MOST_STAGES, MOST_TIMES = 6, 4  # lines, so that it all fits one screen


def report(options: Namespace) -> Report:
    setting = Setting(options)
    task, start, learner = setting.task, setting.start, setting.learner
    out, eta = setting.report(), setting.learning_rate()
    if options.probabilities and not options.out:
        raise ValueError("--probabilities adds columns to --out, and there is none")
    horizon = options.until if task.hidden else None  # otherwise it only frames the output
    run = whole_run(task, start, learner, horizon)
    measures = [*dict.fromkeys(options.measure or run.model.measure_names[::-1])]
    shapes = {measure: shape_of(run, measure) for measure in measures}
    if task.hidden and horizon is None:
        horizon = max(HIDDEN_HORIZON, span_of(task, shapes.values()))
    peaks = {
        measure: ph.find_peak(task, start, measure=measure, learner=learner, until=horizon)
        for measure in dict.fromkeys([*measures, "log_odds"])  # the top level of --json
    }
    for measure, peak in peaks.items():
        data = as_data(peak) | ({"trials": peak.time / eta} if eta else {})
        data |= _shape_data(shapes[measure]) if measure in shapes else {}
        out.data |= data if measure == "log_odds" else {measure: data}

    describe_shapes(out, shapes.values(), eta)
    out.heading("The poster's verdict (does the curve ever rise faster than at first?):")
    for measure, shape in shapes.items():
        describe_verdict(out, peaks[measure], shape, eta)
    out.paragraph(
        f"{certificate(peaks[measures[0]], eta)} {_premise(out, setting, peaks, measures)}"
    )

    if not task.is_phonotactic:  # there, thousands of strings tie as the likeliest
        describe_stages(out, stages := stages_of(run), 10**9 if options.all else MOST_STAGES, eta)
        out.data["stages"] = {"first": stages.first, "changes": [*map(as_data, stages)]}
    order = ph.acquisition(run, options.criterion)
    describe_acquisition(out, order, 10**9 if options.all else MOST_TIMES, eta)
    out.data["acquisition"] = order.columns()

    if options.plot or options.out:
        until = options.until
        if until is None:
            until = span_of(task, shapes.values())
            if options.kind != "curves":
                last = order.lasting_time[np.isfinite(order.lasting_time)]
                until = max(until, 1.2 * np.quantile(last, 0.9) if last.size else 0)
        _write(dy.integrate(task, start, until=until, learner=learner), measures, options, eta)
    return out


def _shape_data(shape: Shape) -> dict[str, Any]:
    spurts, fall = [*map(as_data, shape.spurts)], shape.fall and as_data(shape.fall)
    return {"spurts": spurts, "deepest_fall": fall, "final_value": shape.final_value}


def _premise(out: Report, setting: Setting, peaks: dict[str, Peak], measures: list[str]) -> str:
    """Proposition 2, where it explains the verdict on the log-odds."""
    alpha = dy.premise(setting.task, setting.start, learner=setting.learner)
    out.data |= {"premise": alpha is not None, "alpha": alpha}
    if "log_odds" not in measures:
        return ""
    if alpha is not None:
        return f"Proposition 2's premise holds (α = {alpha:.4g}), so the log-odds cannot be abrupt."
    if setting.task.hidden:
        return "Proposition 2 does not cover hidden structure."
    return "Proposition 2's premise does not hold from this start." * peaks["log_odds"].abrupt


def _write(run: Trajectory, measures: list[str], options: Namespace, eta: float | None) -> None:
    if options.out:
        write_table(options.out, _rows(run, measures, options.probabilities, eta))
        wrote(options.out)
    if options.plot and options.kind == "curves":
        shown = [measure for measure in TITLES if measure in measures]
        save(ph.plot_curves(run, measure=shown, learning_rate=eta), options.plot)
    elif options.plot and options.kind == "inputs":
        save(ph.plot_acquisition(run, options.criterion, learning_rate=eta), options.plot)
    elif options.plot:
        save(ph.plot_weights(run, learning_rate=eta), options.plot)


def _rows(
    run: Trajectory, measures: list[str], probabilities: bool, eta: float | None
) -> Iterator[Columns]:
    """With rows across every spurt, however narrow, and a part at a time."""
    spurts = (spurt for measure in measures for spurt in shape_of(run, measure).spurts)
    times = np.unique(np.concatenate([run.times, *map(times_across, spurts)]))
    for part in np.array_split(
        times, 1 + probabilities * len(times) * len(run.task.labels) // 10**6
    ):
        curves = run.at(part)
        table = {**curves.columns(), **({"trial": part / eta} if eta else {})}
        if probabilities:
            table |= named_columns("p", told_apart([*run.task.labels]), curves.probabilities)
        yield table
