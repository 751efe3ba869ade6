"""``maxent-dynamics bounds``: what is proved from a distance, in words."""

from __future__ import annotations

from argparse import Namespace
from math import isfinite
from typing import Any

import numpy as np

import dynamics as dy
import phase as ph
from dynamics.bounding import brief_safe_radius
from dynamics.util import counted, figure_of, shortened, time_span

from .report import Report, as_data, level, progress_bar, save
from .setting import Setting

TIMES = np.array([1.0, 10.0, 100.0, 1000.0])
MOST_LEGS = 8
CLAIMS = {
    "log_odds_gap": "Their log-odds differ by at most {:.4g}.",
    "accuracy_gap": "Their proportions correct differ by at most {:.4g}.",
    "rate_gap": "Their rates differ by at most {:.4g}.",
    "peak_ratio": "That near to zero, the peak rate is at most {:.4g} times the initial rate.",
}


def report(options: Namespace) -> Report:
    setting = Setting(options)
    task, start, learner, distance = setting.task, setting.start, setting.learner, options.distance
    if distance is None:
        distance = dy.distance(task, start, learner=learner) if setting.start_given else 0.5
        distance = distance if isfinite(distance) else 0.5  # as when a fixed weight is not 0
    out, near = setting.report(), dy.bounds(task, distance, learner=learner)
    out.data |= as_data(near)
    out.heading(
        f"For any two learners that start within {distance:.4g} of each other, at all times:"
    )
    for name, claim in CLAIMS.items():
        why = near.refused.get(name)
        out.item(
            f"No bound on the {name.replace('_', ' ')}: {why}."
            if why
            else claim.format(getattr(near, name))
        )
    out.data["safe_radius"] = safe_radius(out, setting)

    path = dy.convergence(task, start, learner=learner)
    gaps, speeds = path.likelihood_gap(TIMES), path.speed(TIMES)
    goal = np.floor(dy.integrate(task, start, times=[0], learner=learner).log_odds[0] + 1e-9) + 2
    soonest = path.earliest_time(goal)
    where = f"is {path.distance:.4g} away" if isfinite(path.distance) else "is at infinity"
    out.heading(f"From the start, the optimum {where}.")
    out.item(f"The log-odds cannot reach {goal:g} before t = {soonest:.4g}.")
    rows = [
        [f"{t:g}", f"{gap:.3g}", f"{speed:.3g}"]
        for t, gap, speed in zip(TIMES, gaps, speeds, strict=True)
    ]
    out.table([["t", "log-likelihood still to gain, at most", "speed, at most"], *rows], texts=0)
    out.data["convergence"] = {
        "distance": path.distance,
        "times": TIMES,
        "likelihood_gap": gaps,
        "speed": speeds,
        "log_odds": goal,
        "earliest_time": soonest,
    }
    if start.any() and learner.prior is None:
        _large_start(out, dy.large_start_limit(task, start, learner=learner))
    if options.plot:
        found = ph.envelope(task, distance, until=options.until, seed=options.seed, learner=learner)
        save(ph.plot_envelope(found), options.plot)
    return out


def _large_start(out: Report, limit: dy.LargeStartLimit) -> None:
    out.data["large_start_limit"] = as_data(limit)
    legs, durations = len(limit.times) - 1, np.diff(limit.times)
    if not legs:
        out.heading("The start's best candidates are all attested, so it has no stages to pass.")
        return
    out.heading(f"In the limit of a strong start, learning has {counted(legs, 'straight stage')}:")
    shown = np.union1d(np.argsort(-durations)[: MOST_LEGS - 2], [0, limit.rates[:-1].argmax()])
    rows = [
        [time_span(*limit.times[k : k + 2]), _motion(limit, k), level(limit.rates[k])]
        for k in shown
    ]
    out.table([["stage", "what moves most", "rate of log-odds"], *rows], texts=2)
    if len(shown) < legs:
        out.item(f"and {legs - len(shown):,} shorter (--json lists them)")
    end = limit.times[-1]
    out.heading(
        f"The true weights stay within √({2 * limit.error_constant:.3g} t) of that path: "
        f"{limit.error_bound(end):.3g} at its end."
    )
    if not limit.abrupt:
        out.item("No stage is faster than the first instant, so it proves no abruptness.")
    elif isfinite(limit.proved_from):
        scale = figure_of(limit.proved_from * 1.005, 3)
        out.item(
            f"A later stage is faster, so from {scale} times this start on, "
            "the log-odds are abrupt (proved)."
        )


def _motion(limit: dy.LargeStartLimit, leg: int) -> str:
    velocity, names = limit.velocities[leg], limit.task.constraints
    fastest = [i for i in np.argsort(-np.abs(velocity).round(9), kind="stable")[:3] if velocity[i]]
    return ", ".join(
        f"{shortened(names[i], 14)} {'up' if velocity[i] > 0 else 'down'}" for i in fastest
    )


def safe_radius(out: Report, setting: Setting, balls: int | None = 1) -> float | None:
    """With no number of `balls`, as many as take about a second."""
    try:
        with progress_bar(balls, " balls", delay=2) as bar:
            how: dict[str, Any] = {"balls": balls, "progress": bar.update}
            task, learner = setting.task, setting.learner
            radius = (
                dy.safe_radius(task, learner=learner, **how)
                if balls
                else brief_safe_radius(task, learner)
            )
    except ValueError as refusal:
        out.heading(f"{str(refusal).capitalize()}.")
        return None
    if radius:
        out.heading(
            f"Safe radius: no start within {radius:.4g} of zero has abrupt log-odds (proved)."
        )
    else:
        out.heading(
            "Safe radius: 0, as the log-odds from zero do not slow down clearly enough for a proof."
        )
    return radius
