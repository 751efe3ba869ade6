"""Draws the figures of docs/gallery.md: python docs/examples/gallery.py FOLDER"""

import sys
from pathlib import Path

from matplotlib.figure import Figure

import dynamics as dy
import phase as ph

four = dy.examples.four_candidates()
devoicing = dy.read_tableau(Path(__file__).with_name("devoicing.txt"))
biased = dy.integrate(dy.examples.dutch_syllables(), [100, 100, 100, 100, 0], until=550)


def pair():
    return ph.plot_pair(four, [[0, 0, 0, 0], [1, -1, 0, 0], [-3, 3, 0, 0], [6, -6, 0, 0]], until=25)


def curves():
    return ph.plot_curves(dy.integrate(four, [6, -6, 0, 0], until=30))


def staircase():
    return ph.plot_curves(biased)


def inputs():
    return ph.plot_acquisition(biased)


def crossing():
    return ph.plot_weights(biased)


def weights():
    task = dy.Task.from_violations(
        [[1, 0], [0, 1], [0, 0], [2, 1]], training=[3, 2, 6, 1], constraints=["*Coda", "Max"]
    )
    return ph.plot_weight_portrait(
        task, [[-3, 3], [4, -2], [4, 4], [-3, -3]], colour="rate", until=60
    )


def simplices():
    figure = Figure(figsize=(7.4, 4), layout="constrained")
    left, right = figure.subplots(1, 2)
    ph.plot_simplex_portrait(dy.examples.three_candidates(), ax=left)
    two_constraints = dy.Task.from_violations(
        [[0, 0], [0, 1], [1, 0], [1, 1]], training=[6, 3, 2, 1], candidates=["CV", "CVC", "V", "VC"]
    )
    return ph.plot_simplex_portrait(
        two_constraints, [[-3, 2], [3, -3], [-2, -2]], ax=right, until=100
    )


def abruptness_map():
    return ph.plot_abruptness_map(four)


def envelope():
    return ph.plot_envelope(ph.envelope(four, 0.5))


def shj():
    """Each type from zero, and from the most abrupt start within 3 that has no fall."""
    figure = Figure(figsize=(7.4, 4.4), layout="constrained")
    for kind, ax in enumerate(figure.subplots(2, 3, sharex=True).flat, 1):
        task = dy.examples.shj(kind)
        for k, start in enumerate([None, ph.most_abrupt(task, 3, recoveries=False).start]):
            points = ph.inflections(task, start, until=6)
            ph.draw_curve(
                ax, dy.integrate(task, start, until=6), "log_odds", points, rate=True, index=k
            )
        ax.set_title(f"SHJ type {kind}", fontsize=9)
        ax.set_xlabel("time t" if kind > 3 else "", fontsize=9)
        ax.tick_params(labelsize=8)
    lines = [line for line in ax.lines if line.get_gid() == "curve"]
    names = ["from zero", "from the most abrupt start within 3"]
    figure.legend(lines, names, loc="outside lower center", ncols=2, fontsize=8, frameon=False)
    return figure


def tableau():
    return ph.plot_pair(devoicing, [None, {"*VoicedCoda": 8, "*VTV": 8}, {"Id": 6}])


if __name__ == "__main__":
    over_time = curves, staircase, inputs, crossing, envelope, shj
    for draw in *over_time, pair, weights, simplices, abruptness_map, tableau:
        ph.save_figure(draw(), Path(sys.argv[1], f"{draw.__name__}.png"), dpi=130)
