"""``maxent-dynamics fit``: the equilibrium as a fitted grammar."""

from __future__ import annotations

from argparse import Namespace

import numpy as np

import dynamics as dy
import phase as ph

from .predict import describe_probabilities
from .report import Report, as_data, save, wrote
from .setting import Setting


def report(options: Namespace) -> Report:
    setting = Setting(options)
    task, out = setting.task, setting.report(start=False, test=False)
    best = dy.equilibrium(task, setting.start, learner=setting.learner)
    predicted = np.bincount(task.forms, best.probabilities)[task.forms]
    extras = (
        "unique",
        "equivalent_change",
        "observed",
        "total_log_likelihood",
        "aic",
        "aicc",
        "bic",
        "standard_errors",
        "intervals",
        "withheld",
    )
    out.data |= as_data(best) | {name: getattr(best, name) for name in extras}
    if options.json:
        out.data["rates"] = best.rates
    out.data |= {"inputs": task.inputs, "candidates": task.candidates, "predicted": predicted}

    _describe_weights(out, best)
    if not best.finite:
        out.heading(
            "Some weights are infinite: the fit improves for ever as they grow, in the direction"
        )
        out.item(out.weights(best.escape))
        out.item(
            "A prior (--prior-sd) gives finite weights. The probabilities below are the limits."
        )
    if best.equivalent_change is not None:
        which = "These weights" if best.finite else "The finite weights"
        out.heading(f"{which} are not unique: others fit exactly as well. One such change is")
        out.item(out.weights(best.equivalent_change))
    if not best.certified:
        out.heading(
            "With hidden structure this is a local maximum; another --start may find a higher one."
        )

    describe_probabilities(out, best.observed, predicted, options.all)
    out.heading(
        f"Log-likelihood {best.total_log_likelihood:.6f} over {task.tokens:,.10g} tokens "
        f"({best.log_likelihood:.6f} each), without any prior's penalty."
    )
    aicc = "undefined (too few tokens)" if np.isnan(best.aicc) else f"{best.aicc:.3f}"
    out.lines.append(f"AIC {best.aic:.3f}, AICc {aicc}, BIC {best.bic:.3f}.")
    if options.out:
        best.save(options.out)
        wrote(options.out)
    if options.errors:
        best.summary().save(options.errors)
        wrote(options.errors)
    if options.plot:
        save(ph.plot_fit(best), options.plot)
    return out


def _describe_weights(out: Report, best: dy.Equilibrium) -> None:
    rows = [["constraint", "weight", "standard error", "95% interval"]]
    for name, weight, error, low, high, why in zip(*best.summary().columns().values(), strict=True):
        cells = ["-", why] if why else [f"{error:.4f}", f"{low:.4f} to {high:.4f}"]
        rows.append([name, f"{weight:.6f}".replace("inf", "∞"), *cells])
    out.table(rows, texts=1)
    counts = np.bincount(out.task.forms, out.task.frequencies)
    if np.abs(counts - counts.round()).max() > 1e-6 and len(best.withheld) < len(best.weights):
        out.heading(
            "Some frequencies are not whole. The errors are right only if they count tokens."
        )
