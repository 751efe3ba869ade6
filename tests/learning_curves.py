"""Simulated people with known curves, for the error rates of `judge_responses`."""

import numpy as np
import pandas as pd

import dynamics as dy

GRADUAL = {
    "level at chance": lambda n: 0.5 + 0 * n,
    "exponential": lambda n: 0.99 - 0.49 * np.exp(-n / 30),
    "power law": lambda n: 1 - 0.5 / (1 + n / 15),
    "straight": lambda n: 0.5 + 0.47 * n / n[-1],
    "straight to 0.97 at trial 40": lambda n: 0.5 + 0.47 * np.minimum(n / 40, 1),
    "straight from 0.33 to 0.97 at trial 80": lambda n: 0.33 + 0.64 * np.minimum(n / 80, 1),
}


def steps(changes):
    """From chance to 0.97. `changes` are the first trials at the new level."""
    return lambda n: np.where(n + 1 >= np.array(changes)[:, None], 0.97, 0.5)


def people_with(shape, count, trials=200, stop_after=None, seed=0):
    right = np.random.default_rng(seed).random((count, trials)) < shape(np.arange(trials))
    rows = []
    for who, answers in enumerate(right):
        text = "".join("01"[x] for x in answers.tolist())
        last = text.find("1" * stop_after) if stop_after else -1
        kept = answers if last < 0 else answers[: last + stop_after]
        rows += [(who, n, int(x)) for n, x in enumerate(kept, 1)]
    frame = pd.DataFrame(rows, columns=["participant", "trial", "correct"])
    return dy.read_responses(frame, task=dy.examples.four_candidates())
