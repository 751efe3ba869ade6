"""Draws the work–precision figure of docs/scripting.md: python docs/examples/scripting.py FOLDER"""

import sys
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

import dynamics as dy
import phase as ph

task, start, times = dy.examples.dutch_syllables(), [10, 10, 10, 10, 0], np.linspace(0, 100, 21)
exact = dy.integrate(task, start, times=times, method="DOP853", rtol=1e-13, atol=1e-14).log_odds

figure = Figure(figsize=(7, 3.2), layout="constrained")
panels = figure.subplots(1, 2, sharex=True, sharey=True)
for ax, coordinates in zip(panels, ["weights", "replicator"], strict=True):
    for method, marker in zip(["LSODA", "DOP853", "RK45", "Radau", "BDF"], "os^vD", strict=True):
        how = {"times": times, "coordinates": coordinates, "method": method}
        runs = [dy.integrate(task, start, rtol=x, atol=x, **how) for x in np.logspace(-3, -10, 8)]
        errors = [np.abs(run.log_odds - exact).max() for run in runs]
        work = [run.stats["evaluations"] for run in runs]
        ax.loglog(errors, work, marker=marker, ms=3, lw=1, label=method)
    ax.set(title=f"coordinates: {coordinates}", xlabel="worst error in the log-odds")
panels[0].set_ylabel("evaluations of the field")
figure.legend(*ax.get_legend_handles_labels(), loc="outside right center", frameon=False)
ph.save_figure(figure, Path(sys.argv[1], "work_precision.png"), dpi=130)
