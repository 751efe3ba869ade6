"""``maxent-dynamics predict``: probabilities for a tableau, or scores for new forms."""

from __future__ import annotations

from argparse import Namespace
from typing import Any

import numpy as np

import dynamics as dy
import phase as ph
from dynamics.inference import GivenWeights
from dynamics.util import Floats, checks, counted, listed

from .learner import has_floor, prior_of
from .report import Report, as_data, number_cell, save, wrote
from .tasks import named_columns_of, read_task

MOST_ROWS = 60


def report(options: Namespace) -> Report:
    if options.weights and options.train:
        raise ValueError("give --weights or --train, not both")
    if not (options.weights or options.train or options.grammar):
        raise ValueError("give a file of weights as --weights, or data to fit as --train")
    weights: Any = options.weights
    if options.train:
        earlier = read_task(options.train, options, is_main=bool(options.distribution))
        weights = dy.equilibrium(earlier, learner=dy.MaxEnt(prior_of(options), has_floor(options)))
    elif prior_of(options) or options.signed:
        raise ValueError("a prior or --signed is for the fit to --train, and there is none")
    out, found = (_forms if options.grammar else _tableau)(options, weights)
    if options.out:
        found.save(options.out)
        wrote(options.out)
    if options.plot:
        save(ph.plot_fit(found), options.plot)
    return out


def _opening(out: Report, options: Namespace, what: str) -> None:
    out.line("Forms", f"{options.file}: {what}")
    origin = (
        f"fitted to {options.train}"
        if options.train
        else f"from {options.weights or options.grammar}"
    )
    out.line(
        "Weights",
        origin + f", at a temperature of {options.temperature:g}" * (options.temperature != 1),
    )


def _tableau(options: Namespace, weights: Any) -> tuple[Report, Any]:
    names = [name for each in GivenWeights(weights).aliases for name in each]
    shared = Namespace(**vars(options) | {"distribution": None})
    task = read_task(options.file, shared, like=names)
    out, found = Report(task), dy.predict(task, weights, options.temperature)
    _opening(
        out,
        options,
        f"{counted(len(task.input_names), 'input')}, {counted(len(task.candidates), 'candidate')}",
    )
    out.line("Read", str(task.source))
    if found.unweighted:
        out.line(
            "At 0", f"having no weight: {listed(found.unweighted, len(found.unweighted), 170)}"
        )
    if found.unused:
        out.line("Unused", listed(found.unused, len(found.unused), 170))
    out.data |= as_data(found) | {"inputs": task.inputs, "candidates": task.candidates}
    describe_probabilities(
        out, found.observed, np.bincount(task.forms, found.probabilities)[task.forms], options.all
    )
    if open_ := [*dict.fromkeys(str(task.inputs[j]) for j in np.flatnonzero(~found.determined))]:
        if options.train:
            out.heading("Other weights fit the data as well, and would predict otherwise for")
        else:
            out.heading(
                "Infinite weights conflict, and only --train can tell if the data settle that, for"
            )
        out.paragraph(f"{listed(open_, len(open_), 170)}. A fit with a prior leaves nothing open.")
    if not np.isnan(found.total_log_likelihood):
        total = f"{found.total_log_likelihood:.6f}".replace("inf", "∞")
        out.heading(f"Log-likelihood {total} over {task.tokens:,.10g} tokens.")
    return out, found


def _forms(options: Namespace, weights: Any) -> tuple[Report, Any]:
    if len(options.features or ()) != 1:
        raise ValueError("new forms need their feature chart, as --features FILE")
    columns = named_columns_of(options.column)
    for role in columns:
        checks.one_of(role, ["form", "rating"], "role of a column")
    how = {"onsets": options.onsets, "temperature": options.temperature}
    how |= {"column": columns.get("form"), "ratings": columns.get("rating")}
    found = dy.score_forms(options.file, options.features[0], options.grammar, weights, **how)
    out = Report()
    _opening(out, options, counted(len(found.forms), "onset" if options.onsets else "form"))
    out.data |= as_data(found) | {"forms": found.forms}
    width = 3 if np.isnan(found.ratings).all() else 4
    rows = [
        [form, *map(number_cell, numbers)]
        for form, *numbers in zip(*found.columns().values(), strict=True)
    ]
    out.table(
        [row[:width] for row in [["form", "score", "MaxEnt value", "rating"], *rows]],
        1,
        None if options.all else MOST_ROWS,
    )
    if not np.isnan(found.spearman):
        out.heading(
            f"Ratings against minus the scores: Pearson's r = {number_cell(found.pearson, 3)}, "
            f"Spearman's ρ = {found.spearman:.3g}."
        )
    return out, found


def describe_probabilities(out: Report, observed: Floats, predicted: Floats, whole: bool) -> None:
    """A row for each overt form. Of a word list's strings, only the words."""
    task, forms = out.task, np.unique(out.task.forms, return_index=True)[1]
    forms = forms[task.frequencies[forms] > 0] if task.layout == "words" else forms
    forms, outputs = (
        forms[np.argsort(task.input_index[forms], kind="stable")],
        task.overt or task.candidates,
    )
    shown = forms if whole else forms[:MOST_ROWS]
    columns = {"observed": observed, "predicted": predicted}
    columns = {
        name: x for name, x in columns.items() if name == "predicted" or np.isfinite(x).any()
    }
    rows = [
        [
            str(task.inputs[j]),
            str(outputs[j]),
            *(f"{x[j]:.4f}".replace("nan", "-") for x in columns.values()),
        ]
        for j in shown
    ]
    out.table([["input", "output", *columns], *rows], texts=2)
    out.more(len(forms) - len(shown))
