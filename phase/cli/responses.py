"""``maxent-dynamics responses``: the fit to people's answers, and the verdicts on their curves."""

from __future__ import annotations

import os
from argparse import Namespace
from collections import defaultdict
from typing import Any

import numpy as np

import dynamics as dy
import phase as ph
from dynamics.util import Floats, counted, listed, shortened, write_table

from ..studies import copies_for
from .report import Report, as_data, estimate_cells, progress_bar, save, wrote
from .starts import parse_start
from .tasks import feature_names, named_columns_of, task_named

MOST_LISTED = 10


def report(options: Namespace) -> Report:
    tasks = _tasks(options)
    reading = {
        "columns": named_columns_of(options.column),
        "max_order": None if tasks else options.max_order,
        "sheet": options.sheet,
    }
    study = dy.read_responses(options.file, features=feature_names(options), task=tasks, **reading)
    first, out = study.tasks[0], Report(study.tasks[0])
    members = study.groups(options.by)  # an unknown column is refused before the work
    people = "1 person" if len(study.people) == 1 else f"{len(study.people):,} people"
    sizes = [people, counted(len(study.ends), "curve"), counted(len(study), "response")]
    out.line("Study", f"{options.file}: {', '.join(sizes)}")
    out.line("Read", "; ".join(study.remarks))
    out.data["study"] = {"people": study.people, "responses": len(study), "remarks": study.remarks}

    start = parse_start(first, options.start or [], None)
    out.line("Start", out.weights(start))
    along = {" ".join(map(str.strip, words)): _direction(first, words) for words in options.along}
    held = {
        name: True if (x := getattr(options, name)) is None else x
        for name in ("lapse", "carry_over")
    }
    fit = dy.fit_responses(
        study, individual=options.individual, start=start, along=along or None, **held
    )
    with progress_bar(len(study.ends) * (1 + copies_for(study)), " curves") as bar:
        how = {"seed": options.seed, "progress": bar.update}
        found = ph.judge_responses(study, alpha=options.alpha, stop_after=options.stop_after, **how)
        shares = found.compare(options.by, fit=fit, **how)
    _describe_fit(out, fit)
    _describe_verdicts(out, found, shares, options)
    if options.out:
        table = {
            **found.columns(),
            "learning_rate": np.resize(fit.learning_rate, len(study.people))[study.person],
        }
        groups = {k: name for name, curves in members.items() for k in curves.tolist()}
        write_table(
            options.out, [table | {"group": [groups.get(k, "") for k in range(len(found))]}]
        )
        wrote(options.out)
    if options.plot:
        save(ph.plot_responses(found, fit, kind=options.kind, by=options.by), options.plot)
    return out


def _tasks(options: Namespace) -> Any:
    """None for classification; or one task; or one for each phase."""
    words = options.task
    if len(words) == 1 and ("=" not in words[0] or os.path.exists(words[0])):
        return task_named(words[0], options)
    if not all("=" in word for word in words):
        raise ValueError("with several tasks, give each as --task PHASE=FILE")
    pairs = (word.partition("=")[::2] for word in words)
    return {phase: task_named(name, options) for phase, name in pairs} or None


def _direction(task: dy.Task, words: list[str]) -> Floats:
    """Typed as for --start; and a name alone stands for 1."""
    names = {*task.constraints, *task.short_names}
    words = [f"{word}=1" if word in names else word for word in words]
    return parse_start(task, words, None, "--along")


def _describe_fit(out: Report, fit: dy.ResponseFit) -> None:
    own = (
        "standard_errors",
        "intervals",
        "unidentified",
        "clustered",
        "transfer_chi_square",
        "transfer_degrees",
    )
    out.data |= as_data(fit) | {name: getattr(fit, name) for name in own}
    rows, table = [["parameter", "estimate", "standard error", "95% interval"]], fit.columns()
    for name, *numbers in zip(*table.values(), strict=True):
        if not name.startswith("learning_rate:"):
            title = {"learning_rate": "learning rate", "carry_over": "carry-over"}.get(name)
            rows.append(
                [
                    title or shortened(f"start along {name}" if name in fit.along else name, 44),
                    *estimate_cells(*numbers),
                ]
            )
    out.heading("The learner that fits best:")
    if np.ndim(fit.learning_rate):
        low, middle, high = np.nanquantile(fit.learning_rate, [0.25, 0.5, 0.75], method="nearest")
        out.item(
            f"Each person has a learning rate. The median is {middle:.3g}, "
            f"and half are from {low:.3g} to {high:.3g}."
        )
    if len(rows) > 1:
        out.table(rows, texts=1)
        out.lines.append("")
    reasons = defaultdict(list)
    for name, why in fit.unidentified.items():
        reasons[why].append(name.replace("learning_rate:", "the rate of ").replace("_", " "))
    for why, names in reasons.items():
        out.paragraph(f"Not identified: {listed(names, len(names), 150)}; {why}.")
    out.item(
        "The errors allow for trials being clustered in people."
        if fit.clustered
        else "With so few people the errors take trials as independent, so they may be too small."
    )
    out.item(
        f"Log-likelihood {fit.total_log_likelihood:.3f}, AIC {fit.aic:.1f}, BIC {fit.bic:.1f}."
    )
    if fit.transfer_degrees:
        verdict = (
            "evidence of transfer" if fit.transfer_p_value <= 0.05 else "no evidence of transfer"
        )
        out.item(
            f"Transfer against none: χ² = {fit.transfer_chi_square:.2f} on {fit.transfer_degrees}, "
            f"p = {fit.transfer_p_value:.2g}, so there is {verdict}."
        )


def _describe_verdicts(
    out: Report, found: ph.Verdicts, shares: ph.GroupShares, options: Namespace
) -> None:
    out.data |= {"curves": found.columns(), "groups": shares.columns()}
    out.data |= {"alpha": found.alpha, "stop_after": found.stop_after}
    out.heading(
        f"Abrupt beyond chance: {found.abrupt.sum():,} of {counted(len(found), 'curve')}. "
        f"Of gradual curves, up to about {found.alpha * 100:g}% would pass."
    )
    if found.stop_after:
        out.item(f"This allows for a phase ending after {found.stop_after} right answers in a row.")
    rows = [[options.by, "abrupt", "share", "95% interval", "fitted learner"]]
    for k, name in enumerate(shares.group[: None if options.all else 3 * MOST_LISTED]):
        counts, interval = (
            f"{shares.abrupt[k]} of {shares.curves[k]}",
            f"{shares.low[k]:.0%} to {shares.high[k]:.0%}",
        )
        rows.append(
            [
                shortened(name),
                counts,
                f"{shares.share[k]:.0%}",
                interval,
                f"{shares.predicted[k]:.0%}",
            ]
        )
    out.table(rows, texts=1)
    out.more(len(shares.group) + 1 - len(rows))
    out.lines += [""] * (len(rows) > 2)
    for k in range(1, len(rows) - 1):
        change = "has more than" if shares.difference[k] > 0 else "has fewer than"
        change = change if shares.p_value[k] <= found.alpha else "does not clearly differ from"
        out.paragraph(
            f"{options.by.capitalize()} {rows[k + 1][0]} {change} {rows[1][0]}: "
            f"{100 * shares.difference[k]:+.0f} points ({100 * shares.difference_low[k]:+.0f} to "
            f"{100 * shares.difference_high[k]:+.0f}, p = {shares.p_value[k]:.2g})."
        )
    _list_changes(out, found, None if options.all else MOST_LISTED)


def _list_changes(out: Report, found: ph.Verdicts, most: int | None) -> None:
    if not (abrupt := np.flatnonzero(found.abrupt)).size:
        return
    out.heading(f"When they change (the median is trial {np.median(found.change[abrupt]):g}):")
    rows = [
        [
            shortened(found.participant[k]),
            shortened(found.phase[k]),
            f"{found.change[k]:.0f}",
            f"{found.earliest[k]:.0f} to {found.latest[k]:.0f}",
            *(f"{x[k]:.2f}" for x in (found.before, found.after)),
        ]
        for k in abrupt[:most]
    ]
    out.table(
        [["participant", "phase", "trial", "95% interval", "before", "after"], *rows], texts=2
    )
    out.more(len(abrupt) - len(rows))
