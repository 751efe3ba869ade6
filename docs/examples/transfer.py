"""Draws the figures of docs/transfer.md: python docs/examples/transfer.py FOLDER"""

import sys
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

import dynamics as dy
import phase as ph

four, shj = dy.examples.four_candidates(), dy.examples.shj
PLATEAU = [6, -6, 0, 0]


def noise():
    figure = Figure(figsize=(7, 2.9), layout="constrained")
    tasks = {"four candidates": (four, 4), "SHJ type 4": (shj(4), 2)}
    for ax, (name, (task, most)) in zip(figure.subplots(1, 2), tasks.items(), strict=True):
        curve = ph.abruptness_by_noise(task, np.linspace(0, most, 17), compiled=False)
        ph.plot_noise_curve(curve, ax=ax)
        ax.set_title(f"{name}, log-odds", fontsize=9)
        ax.tick_params(labelsize=8)
    return figure


def phases():
    sequence = dy.train_in_phases([(shj(1), 20), (shj(6), 40)], tested_on=shj(6))
    return ph.plot_phases(sequence, measure="accuracy")


def population():
    starts = [[x, -x, 0, 0] for x in np.random.default_rng(0).uniform(3, 20, 200)]
    return ph.plot_population(ph.population(four, starts, measure="accuracy"))


def anatomy():
    return ph.plot_anatomy(ph.anatomy(four, PLATEAU))


def sampled():
    learners = {
        "sampled MaxEnt": dy.MaxEnt(),
        "Noisy HG": dy.NoisyHG(),
        "Stochastic OT": dy.StochasticOT(),
    }
    figure = Figure(figsize=(7, 6.2), layout="constrained")
    for row, (name, learner) in zip(figure.subplots(3, 2), learners.items(), strict=True):
        ph.plot_simulation(dy.simulate(four, PLATEAU, learner=learner, updates=400), ax=row)
        for ax in row:
            ax.set_title(name, fontsize=9)
            ax.tick_params(labelsize=8)
    return figure


if __name__ == "__main__":
    for draw in noise, phases, population, anatomy, sampled:
        ph.save_figure(draw(), Path(sys.argv[1], f"{draw.__name__}.png"), dpi=130)
