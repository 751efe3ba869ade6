"""``maxent-dynamics run``: the verdict on one start."""

from __future__ import annotations

from argparse import Namespace
from math import isinf, isnan

import dynamics as dy
import phase as ph

from ..peaks import viewing_time
from .report import TITLES, Report, as_data, level, save, when, wrote
from .setting import Setting


def report(setting: Setting, options: Namespace) -> Report:
    task, start, learner, eta = (
        setting.task,
        setting.start,
        setting.learner,
        setting.learning_rate(),
    )
    out, peaks = setting.report(), {}
    horizon = options.until if task.hidden else None  # otherwise it only frames the figure
    for measure in ["log_odds"] if options.measure == "log_odds" else TITLES:
        peaks[measure] = peak = ph.find_peak(
            task, start, measure=measure, learner=learner, until=horizon
        )
        data = as_data(peak) | ({"trials": peak.time / eta} if eta else {})
        out.data |= data if measure == "log_odds" else {measure: data}
        if options.measure in (None, measure):
            describe(out, peak, eta)

    alpha = dy.premise(task, start, learner=learner)
    out.data |= {"premise": alpha is not None, "alpha": alpha}
    if task.hidden:
        out.heading("Proposition 2 does not cover hidden structure.")
    elif alpha is None:
        out.heading(
            "Proposition 2's premise does not hold from this start, so abruptness is not ruled out."
        )
    else:
        out.heading(
            f"Proposition 2's premise holds (α = {alpha:.4g}), so the log-odds cannot be abrupt."
        )

    if options.plot or options.out:
        until = viewing_time(task, peaks.values()) if options.until is None else options.until
        run = dy.integrate(task, start, until=until, learner=learner)
        if options.out:
            run.save(options.out)
            wrote(options.out)
        if options.plot:
            # A peak long before the other would be a spike at the left edge.
            times = [peak.time for peak in peaks.values() if peak.abrupt]
            save(
                ph.plot_curves(run, log_time=until > 100 * min(times, default=until)), options.plot
            )
    return out


def verdict(peak: ph.Peak) -> str:
    if peak.recovery:
        return "abrupt, as a recovery from a fall"
    if peak.abrupt:
        return "abrupt"
    return "not abrupt; the curve never rises" if isinf(peak.time) else "not abrupt"


def describe(out: Report, peak: ph.Peak, eta: float | None) -> None:
    out.heading(f"{TITLES[peak.measure]}: {verdict(peak)}.")
    opening = f"The rate starts at {peak.initial_rate:.4g}"
    began = f"The curve starts at {level(peak.initial_value)}"
    if peak.abrupt:
        faster = "barely faster" if peak.ratio < 1.001 else f"{peak.ratio:,.4g} times as fast"
        ratio = "" if isnan(peak.ratio) else f", {faster},"
        out.item(f"{opening} and peaks at {peak.rate:.4g}{ratio} at {when(peak.time, eta)}.")
        fall = f"It first falls by {peak.fall:.3g}." if peak.recovery else "It does not fall first."
        out.item(f"{began} and is at {level(peak.value)} at the peak. {fall}")
    elif isinf(peak.time):
        out.item(f"{opening} and never turns positive.")
        out.item(f"{began} and falls by at least {peak.fall:.3g}.")
    else:
        out.item(f"{opening}, and that is its peak, at {when(0, eta)}.")
        out.item(f"{began}. It does not fall first.")
    if peak.on_jump:
        out.item(
            "The peak is a jump as a weight reaches 0, so it may be an artefact of this start."
        )
    if peak.certified:
        out.item("Certified: no later rate is greater.")
    else:
        out.item(f"Not certified: the search looked only as far as {when(peak.until, eta)}.")
