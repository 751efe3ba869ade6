"""Praat's own learners, through the optional praat-parselmouth package."""

import tempfile
from pathlib import Path

import parselmouth
import writers
from parselmouth.praat import call, run

import dynamics as dy

STRATEGIES = {
    dy.MaxEnt: "MaximumEntropy",
    dy.NoisyHG: "HarmonicGrammar",
    dy.StochasticOT: "OptimalityTheory",
}


def praat_runs(task, start, learner, learning_rate, updates, runs):
    """The final weights of each run."""
    with tempfile.TemporaryDirectory() as folder:
        objects = []
        rho = getattr(learner, "plasticity", None)
        for k, text in enumerate(writers.praat(task, start, STRATEGIES[type(learner)], rho)):
            path = Path(folder) / f"{k}.txt"
            path.write_text(text)
            objects.append(parselmouth.read(str(path)))
    run("random_initializeWithSeedUnsafelyButPredictably (1)")
    noise = getattr(learner, "noise", 0.0)  # Praat would add noise to MaxEnt too
    found = []
    for _ in range(runs):
        grammar = objects[0].copy()
        call(
            [grammar, objects[1]],
            "Learn",
            noise,
            "Symmetric all",
            learning_rate,
            updates,
            1,
            1,
            0,
            False,
            1,
        )
        found.append([call(grammar, "Get ranking value", i + 1) for i in range(len(start))])
    return found
