"""``maxent-dynamics simulate``: a discrete learner, judged against its sampling error."""

from __future__ import annotations

from argparse import Namespace
from collections.abc import Sequence
from dataclasses import replace
from math import ceil, isfinite

import dynamics as dy
import phase as ph
from dynamics.util import checks, counted, write_table

from ..peaks import shape_of, viewing_time, whole_run
from ..studies import NAMED_LEARNERS
from .report import FORCED_CHOICE, TITLES, Report, as_data, level, save, when, wrote
from .setting import Setting


def report(options: Namespace) -> Report:
    setting = Setting(options)
    task, start, out = setting.task, setting.start, setting.report()
    eta, learner = (
        checks.positive(options.learning_rate, "--learning-rate"),
        _learner(setting, options),
    )
    updates, exact = options.updates, options.learner == "batch"
    measures = options.measure or FORCED_CHOICE
    if updates is None:
        updates = max(ceil((options.until or _span(setting, measures)) / eta), 100)
    with setting.executor() as executor:
        runs = dy.simulate(
            task,
            start,
            learner=learner,
            learning_rate=eta,
            updates=updates,
            batch=None if exact else options.batch,
            runs=1 if exact else options.runs,
            seed=options.seed,
            executor=executor,
        )
    noise = "" if isinstance(learner, dy.MaxEnt) else f" with noise {learner.noise:g}"
    out.line(
        "Learner",
        f"{options.learner}{noise}: {counted(len(runs.weights), 'run')} "
        f"of {counted(updates, 'update')} at rate {eta:g}",
    )
    out.data |= {
        "learner": options.learner,
        "learning_rate": eta,
        "updates": runs.updates,
        "times": runs.times,
    }
    out.data |= {"runs": len(runs.weights), "weights": runs.weights.mean(axis=0), "evidence": {}}
    for measure in measures:
        out.data[measure] = mean = getattr(runs, measure).mean(axis=0)
        course = f"The mean curve goes from {level(mean[0])} to {level(mean[-1])}."
        try:
            found = ph.judge_runs(runs, measure=measure)
        except ValueError as refusal:
            out.heading(f"{TITLES[measure]}: {refusal}.")
            out.item(course)
            continue
        out.data["evidence"][measure] = as_data(found)
        verdict = (
            "abrupt" + ", as a recovery from a fall" * found.recovery
            if found.abrupt
            else "not shown to be abrupt"
        )
        out.heading(
            f"{TITLES[measure]}: {verdict}" + ("." if exact else f" (p = {found.p_value:.2g}).")
        )
        out.item(course)
        if found.abrupt:
            out.item(
                f"Its rate is {found.initial_rate:.3g} at first "
                f"and {found.rate:.3g} around {when(found.time, eta)}."
            )
    if exact and not task.hidden:
        limit = out.data["stability_limit"] = dy.stability_limit(task, learner=setting.learner)
        if isfinite(limit):
            out.heading(
                f"The batch rule cannot settle at a learning rate above {limit:.4g}."
                + " Yours is." * (eta > limit)
            )
        else:
            out.heading(
                "The objective flattens out at its optimum, so no learning rate is unstable there."
            )
    if options.out:
        extra = {"production": runs.production.ravel()} if "production" in measures else {}
        write_table(options.out, [{**runs.columns(), **extra}])
        wrote(options.out)
    if options.plot:
        save(ph.plot_simulation(runs, measure=measures), options.plot)
    return out


def _span(setting: Setting, measures: Sequence[str]) -> float:
    """Past the ODE's peaks and spurts."""
    task, start, learner = setting.task, setting.start, setting.learner
    run = whole_run(task, start, learner)
    ends = [1.3 * spurt.end for measure in measures for spurt in shape_of(run, measure).spurts]
    peaks = [ph.find_peak(task, start, measure=measure, learner=learner) for measure in measures]
    return max([viewing_time(task, peaks), *ends])


def _learner(setting: Setting, options: Namespace) -> dy.MaxEnt | dy.NoisyHG | dy.StochasticOT:
    kind = NAMED_LEARNERS[options.learner]
    if isinstance(kind, dy.MaxEnt):
        if options.noise is not None:
            raise ValueError("--noise is for noisy-hg and stochastic-ot; MaxEnt has none")
        return setting.learner
    if setting.learner.prior is not None or options.plasticity:
        raise ValueError(f"--plasticity or a prior is for MaxEnt learners, not {options.learner}")
    noise = kind.noise if options.noise is None else options.noise
    return replace(kind, noise=noise, nonnegative=setting.learner.nonnegative)
