"""Reference cases, random tasks, and a plain restatement of the model to check against."""

import json
import os
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pytest
from hypothesis import strategies as st
from scipy.integrate import solve_ivp
from scipy.special import expit, softmax

import dynamics as dy
import phase as ph

needs_jax = pytest.mark.skipif(not find_spec("jax"), reason="JAX is not installed")
posix_only = pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals, pipes or fork")
seeds = st.integers(0, 2**32 - 1)


def reference(name):
    return json.loads((Path(__file__).parent / "reference" / f"{name}.json").read_text())


def task_of(case):
    keys = ("training", "inputs", "positive", "negative", "overt", "legal")
    return dy.Task.from_scores(case["scores"], **{k: case[k] for k in keys if k in case})


def learner_of(case):
    prior = dy.GaussianPrior(**case["prior"]) if case["prior"] else None
    return dy.MaxEnt(prior=prior, nonnegative=case["nonnegative"])


def poster_task(rng):
    m, n = rng.integers(1, 6), rng.integers(3, 9)
    return dy.Task.from_scores(rng.integers(-2, 3, (m, n)), legal=range(rng.integers(1, n)))


def random_task(rng, inputs=3, constraints=None, hidden=False):
    """Ragged inputs, in shuffled order, with some candidates unattested."""
    labels = np.repeat(np.arange(inputs), rng.integers(3, 7, inputs))
    training = rng.integers(0, 9, len(labels)) * (rng.random(len(labels)) < 0.5)
    overt = rng.integers(0, 3, len(labels))
    training[0], overt[:3] = 60, [0, 1, 1]
    order = rng.permutation(len(labels))
    return dy.Task.from_violations(
        rng.integers(0, 3, (len(labels), constraints or rng.integers(2, 6))),
        training=training[order],
        inputs=labels[order],
        overt=overt[order] if hidden else None,
    )


def random_learner(rng, task):
    m = len(task.constraints)
    prior = dy.GaussianPrior(rng.random(m), rng.choice([0.3, 1, 10], m))
    return dy.MaxEnt(prior if rng.random() < 0.5 else None, bool(rng.random() < 0.5))


class Textbook:
    """The plain learner, written from the formulae with none of the package's numerics."""

    def __init__(self, task):
        self.C, self.target, self.index = task.scores, task.training, task.input_index
        self.right, self.wrong, self.weight = task.test.pairs()
        self.differences = self.C[:, self.right] - self.C[:, self.wrong]
        self.d = self.differences @ self.weight

    def probabilities(self, w):
        p = np.empty(len(self.index))
        for x in set(self.index):
            p[self.index == x] = softmax(w @ self.C[:, self.index == x])
        return p

    def gradient(self, w):
        mass = np.bincount(self.index, self.target)[self.index]
        return self.C @ (self.target - mass * self.probabilities(w))

    def accuracy(self, w):
        return expit(w @ self.differences) @ self.weight

    def weights(self, start, times):
        options = {"t_eval": times, "method": "DOP853", "rtol": 1e-12, "atol": 1e-13}
        return solve_ivp(lambda t, w: self.gradient(w), (0, times[-1]), start, **options).y.T


def assert_same(found, task, starts, **how):
    for k, start in enumerate(starts):
        one, other = ph.find_peak(task, start, **how), found[k]
        assert (other.abrupt, other.certified, other.recovery) == (
            one.abrupt,
            one.certified,
            one.recovery,
        )
        assert other.time == pytest.approx(one.time, rel=1e-4, abs=1e-4)
        for name in (
            ("rate", "initial_rate", "value", "fall") if one.abrupt else ("rate", "initial_rate")
        ):
            close = pytest.approx(getattr(one, name), abs=1e-7 if "rate" in name else 1e-4)
            assert getattr(other, name) == close
