"""``maxent-dynamics compare``: which constraints, and which prior, the data call for."""

from __future__ import annotations

import os
from argparse import Namespace
from itertools import pairwise

import dynamics as dy
from dynamics.inference import CRITERIA, SDS
from dynamics.util import Tabular, counted, told_apart

from .learner import describe_learner, has_floor, prior_of
from .report import Report, number_cell, progress_bar, wrote
from .tasks import read_task


def report(options: Namespace) -> Report:
    names = [*map(os.path.basename, options.files)]
    names = names if len({*names}) == len(names) else told_apart(options.files)
    tasks = {
        name: read_task(path, options) for name, path in zip(names, options.files, strict=True)
    }
    (name, task), learner = (
        next(iter(tasks.items())),
        dy.MaxEnt(prior_of(options), has_floor(options)),
    )
    out = Report(task)
    out.line(
        "Data", f"{name}: {counted(len(task.input_names), 'input')}, {task.tokens:,.10g} tokens"
    )
    for each in dict.fromkeys(str(x.source) for x in tasks.values()):
        out.line("Read", each)
    found: Tabular
    if options.cross_validate is not None:
        if len(tasks) > 1 or options.without:
            raise ValueError("--cross-validate takes one model at a time")
        out.line("Weights", "non-negative" if learner.nonnegative else "signed")
        found = _cross_validation(out, learner, options)
    else:
        out.line("Weights", describe_learner(task, learner, options))
        tasks |= {f"without {', '.join(names)}": task.without(names) for names in options.without}
        found = _models(out, tasks, learner) if len(tasks) > 1 else _drops(out, learner)
    out.data |= found.columns()
    if options.out:
        found.save(options.out)
        wrote(options.out)
    return out


def _models(out: Report, tasks: dict[str, dy.Task], learner: dy.MaxEnt) -> Tabular:
    found = dy.compare_models(tasks, learner=learner)
    names = [name if len(name) <= 34 else f"…{name[-33:]}" for name in found.names]
    rows = [["model", "k", "log-likelihood", "AIC", "weight", "AICc", "weight", "BIC", "weight"]]
    for k, name in enumerate(names):
        numbers = [(getattr(found, x)[k], getattr(found, f"{x}_weights")[k]) for x in CRITERIA]
        cells = [
            text.replace("nan", "-")
            for x, share in numbers
            for text in (f"{x:.1f}", f"{share:.3f}")
        ]
        rows.append(
            [name, str(found.constraints[k]), f"{found.total_log_likelihood[k]:.3f}", *cells]
        )
    out.table(rows, texts=1)
    out.data["not_nested"] = found.not_nested
    if found.not_nested:
        out.heading("There is no likelihood-ratio test:")
        out.paragraph(f"{found.not_nested}.")
        return found
    out.heading("Likelihood-ratio tests" + " (conservative at a floor)" * learner.nonnegative + ":")
    for k, (a, b) in enumerate(pairwise(found.steps)):
        test = f"χ² = {found.chi_square[k]:.3f} on {found.degrees[k]}, p = {found.p_value[k]:.3g}"
        out.paragraph(f"{names[b]} against {names[a]}: {test}")
    return found


def _drops(out: Report, learner: dy.MaxEnt) -> Tabular:
    with progress_bar(len(out.task.constraints), " fits") as bar:
        found = dy.drop_each(out.task, learner=learner, progress=bar.update)
    out.heading("The fit without each constraint in turn, against the fit with all:")
    rows = [
        [
            name,
            number_cell(w),
            f"{total:.3f}",
            f"{chi:.3f}",
            f"{p:.3g}",
            f"{aic:+.1f}",
            f"{bic:+.1f}",
        ]
        for name, w, total, chi, p, aic, bic in zip(*found.columns().values(), strict=True)
    ]
    out.table(
        [["dropped", "its weight", "log-likelihood", "χ²", "p", "ΔAIC", "ΔBIC"], *rows], texts=1
    )
    return found


def _cross_validation(out: Report, learner: dy.MaxEnt, options: Namespace) -> Tabular:
    sds = options.cross_validate or SDS
    with progress_bar(len(sds) * options.folds, " fits") as bar:
        how = {"by": options.by, "learner": learner, "progress": bar.update}
        found = dy.cross_validate(out.task, sds, options.folds, options.seed, **how)
    out.heading(f"Holding out {options.by}, in {options.folds} folds:")
    losses = found.held_out.max() - found.held_out
    rows = [
        [f"{sd:g}", f"{total:.3f}", f"{loss:.3f} ± {error:.3f}" if sd != found.best else "best"]
        for sd, total, loss, error in zip(
            found.sds, found.held_out, losses, found.errors, strict=True
        )
    ]
    out.table([["prior's sd", "held-out log-likelihood", "below the best"], *rows], texts=0)
    is_edge = found.best in (found.sds.min(), found.sds.max())
    out.heading(f"The best sd is {found.best:g}." + " It is at an end of those tried." * is_edge)
    out.data["best"] = found.best
    return found
