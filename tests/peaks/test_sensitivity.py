"""A peak's gradients, against known answers and finite differences."""

import numpy as np
import pytest
from cases import random_learner, random_task, seeds
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from scipy.optimize import brentq

import dynamics as dy
import phase as ph

FOUR = dy.examples.four_candidates()


def test_known_gradients():
    slope = ph.sensitivity(FOUR, [6, -6, 0, 0])
    np.testing.assert_allclose(slope.rate, [-0.030257, -0.029663, 0.02996, 0.02996], atol=2e-6)
    np.testing.assert_allclose(slope.time, [1.16709, -0.84603, -0.16053, -0.16053], atol=2e-5)


@given(seeds, st.sampled_from(["log_odds", "accuracy", "production"]), st.sampled_from([2, 30]))
@settings(max_examples=30)
def test_gradients_match_finite_differences(seed, measure, size):
    rng = np.random.default_rng(seed)
    task = random_task(rng)
    how = {"measure": measure, "learner": random_learner(rng, task)}
    start = 0.1 + size * rng.random(len(task.constraints))
    peak = ph.find_peak(task, start, **how)
    assume(peak.abrupt and not peak.on_jump and peak.rate > 1e-4 + max(peak.initial_rate, 0))
    slope, h = ph.sensitivity(task, start, **how), 1e-3 * rng.normal(size=len(start))
    up, down = (ph.find_peak(task, start + sign * h, **how) for sign in (1, -1))
    assert slope.rate @ h == pytest.approx((up.rate - down.rate) / 2, rel=1e-3, abs=1e-8)
    assert slope.time @ h == pytest.approx((up.time - down.time) / 2, rel=1e-2, abs=1e-5)


def test_a_peak_that_ties_with_the_first_instant_is_refused():
    scores, inputs = [[2, 0, 0, 0], [0, 0, 1, 0]], [0, 0, 1, 1]
    task = dy.Task.from_scores(scores, training=[1, 0, 1, 0], inputs=inputs)

    def lead(x):  # of the initial rate, over the second input's peak
        run = dy.integrate(task, [x, -40], times=[0])
        return run.accuracy_rate[0] - ph.inflections(task, [x, -40], measure="accuracy")[-1].rate

    start = [brentq(lead, 0, 2, xtol=1e-13), -40]
    with pytest.raises(ValueError, match="ties"):
        ph.sensitivity(task, start, measure="accuracy")


def test_a_curve_that_never_rises_is_refused():
    with pytest.raises(ValueError, match="never rises"):
        ph.sensitivity(dy.Task.from_scores([[1, 0]], training=[3, 1]), [5])
