"""``maxent-dynamics fit``: the equilibrium as a fitted grammar."""

from __future__ import annotations

from argparse import Namespace

import numpy as np

import dynamics as dy

from .report import Report, as_data, wrote
from .setting import Setting

MOST_ROWS = 60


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
    )
    out.data |= as_data(best) | {name: getattr(best, name) for name in extras}
    if options.json:
        out.data["rates"] = best.rates
    out.data |= {"inputs": task.inputs, "candidates": task.candidates, "predicted": predicted}

    weights = [
        [name, f"{w:.6f}".replace("inf", "∞")]
        for name, w in zip(task.constraints, best.weights, strict=True)
    ]
    out.table([["constraint", "weight"], *weights], texts=1)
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

    forms = np.unique(task.forms, return_index=True)[1]
    forms = forms[np.argsort(task.input_index[forms], kind="stable")]
    shown, outputs = forms if options.all else forms[:MOST_ROWS], task.overt or task.candidates
    rows = [
        [str(task.inputs[j]), str(outputs[j]), f"{seen:.4f}".replace("nan", "-"), f"{p:.4f}"]
        for j, seen, p in zip(shown, best.observed[shown], predicted[shown], strict=True)
    ]
    out.table([["input", "output", "observed", "predicted"], *rows], texts=2)
    if len(shown) < len(forms):
        out.item(f"and {len(forms) - len(shown):,} more (--all lists them)")

    out.heading(
        f"Log-likelihood {best.total_log_likelihood:.6f} over {task.tokens:,.10g} tokens "
        f"({best.log_likelihood:.6f} each), without any prior's penalty."
    )
    aicc = "undefined (too few tokens)" if np.isnan(best.aicc) else f"{best.aicc:.3f}"
    out.lines.append(f"AIC {best.aic:.3f}, AICc {aicc}, BIC {best.bic:.3f}.")
    if options.out:
        best.save(options.out)
        wrote(options.out)
    return out
