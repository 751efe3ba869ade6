"""The numbers and figures of docs/humans.md.

python docs/examples/humans.py DATA_FOLDER [FIGURE_FOLDER]
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.optimize import minimize_scalar

import dynamics as dy
import phase as ph

data, figures = Path(sys.argv[1]), Path(sys.argv[2] if len(sys.argv) > 2 else ".")


def show(title, table):
    print(f"\n{title}\n{table.round(3).to_string(index=False)}")


def fits(study, models):
    found = {name: dy.fit_responses(study, **how) for name, how in models.items()}
    names = "lapse", "carry_over", "total_log_likelihood", "aic", "bic", "transfer_p_value"
    rows = [
        {"model": name, "rate": np.median(fit.learning_rate)} | {x: getattr(fit, x) for x in names}
        for name, fit in found.items()
    ]
    show("Fits", pd.DataFrame(rows))
    return found


def would_spurt(study, rate):
    """For each second problem: would a learner who kept all of the first one show a spurt?"""
    labels = np.full(len(study.ends), "a first problem", object)
    for k in np.flatnonzero(study.position == 1):
        earlier, task = (study.tasks[j] for j in study.task_index[k - 1 : k + 1])
        start = dy.transferred_start(task, earlier, until=rate * study.ends[k - 1])
        labels[k] = "spurt" if ph.spurts(task, start, measure="accuracy") else "no spurt"
    return labels


def block_fit(study, blocks):
    """Least squares on the published mean errors, with one learning rate."""
    tasks = {kind: study.tasks[study.task_index[x[0]]] for kind, x in study.groups("type").items()}
    updates = np.arange(16 * blocks.block.max())

    def squares(rate):
        runs = {kind: dy.integrate(task, times=rate * updates) for kind, task in tasks.items()}
        errors = {kind: 1 - run.accuracy.reshape(-1, 16).mean(axis=1) for kind, run in runs.items()}
        return sum((errors[x.type][x.block - 1] - x.error) ** 2 for x in blocks.itertuples())

    best = minimize_scalar(squares, bounds=(0.01, 2), options={"xatol": 1e-6})
    print(f"\nBlock means: rate {best.x:.5f}, squared error {best.fun:.4f}")


print("Nosofsky et al. (1994)")
study = dy.read_responses(data / "nosofsky1994.csv")
models = fits(
    study,
    {
        "rate": {"lapse": False, "carry_over": False},
        "rate, lapse": {"carry_over": False},
        "all three": {},
        "full carry-over": {"carry_over": 1.0},
        "own rates": {"individual": True},
    },
)
fit, found = models["all three"], ph.judge_responses(study, stop_after=32)
show("All three", fit.to_pandas())
show("Abrupt, by phase", found.compare("phase", fit=fit).to_pandas())
show("With full carry-over", found.compare("phase", fit=models["full carry-over"]).to_pandas())
show("By what transfer would do", found.compare(would_spurt(study, fit.learning_rate)).to_pandas())
show("By type", found.compare("type").to_pandas())
block_fit(study, pd.read_csv(data / "nosofsky1994-blocks.csv"))
ph.save_figure(ph.plot_responses(fit, by="type"), figures / "humans_types.png", 120)

print("\nLewandowsky (2011)")
study = dy.read_responses(data / "lewandowsky2011.csv")
# Its features were remapped between problems, so weights have nothing to carry over to.
models = fits(study, {"own rates": {"individual": True, "carry_over": False}})
found = ph.judge_responses(study, stop_after=32)
show("Abrupt, by phase", found.compare("phase", fit=models["own rates"]).to_pandas())
ph.save_figure(ph.plot_responses(found, kind="backward"), figures / "humans_backward.png", 120)
