import numpy as np
import pytest
from cases import Textbook, random_learner, random_task, seeds
from hypothesis import given, settings
from scipy.optimize import minimize

import dynamics as dy

FLOOR = dy.MaxEnt(nonnegative=True)


def test_a_finite_optimum_with_a_neutral_direction():
    task = dy.Task.from_scores([[1, 0], [1, 0]], training=[30, 10])
    best = dy.equilibrium(task, [1, -1])
    np.testing.assert_allclose(best.weights, np.log(3) / 2 + np.array([1, -1]))
    np.testing.assert_allclose(best.rates, [0, 2 * 3 / 16])
    np.testing.assert_allclose(np.abs(best.neutral), [[0.5**0.5] * 2])
    assert (best.finite, best.unique) == (True, False)
    total = 30 * np.log(0.75) + 10 * np.log(0.25)
    assert (best.aic, best.aicc, best.bic) == pytest.approx(
        np.array([4, 4 + 12 / 37, 2 * np.log(40)]) - 2 * total
    )


def test_an_optimum_at_infinity():
    task = dy.Task.from_scores([[1, 1, 0], [1, 0, 0]], training=[1, 3, 0])
    best = dy.equilibrium(task)
    assert not best.finite
    assert best.weights.tolist() == pytest.approx([np.inf, -np.log(3)])
    np.testing.assert_allclose(best.probabilities, [0.25, 0.75, 0])


def test_unattested_candidates_need_not_make_it_infinite():
    assert dy.equilibrium(dy.Task.from_scores([[0, 1, -1]], legal=[0])).finite
    # Only a negative weight would help here, so the floor makes the optimum finite.
    task = dy.Task.from_violations([[1], [0]], legal=[0])
    assert not dy.equilibrium(task).finite
    assert dy.equilibrium(task, learner=FLOOR).weights.tolist() == [0]


def test_the_floor_can_make_the_weights_unique():
    task = dy.Task.from_violations([[1, 1], [0, 0]], training=[3, 1])
    assert dy.equilibrium(task, learner=FLOOR).unique
    assert not dy.equilibrium(task).unique


@settings(max_examples=80)
@given(seeds)
def test_the_flow_ends_where_equilibrium_says(seed):
    rng = np.random.default_rng(seed)
    task = random_task(rng, inputs=rng.integers(1, 4))
    learner, start = random_learner(rng, task), rng.exponential(1, len(task.constraints))
    best = dy.equilibrium(task, start, learner=learner)
    run = dy.integrate(task, start, times=[1e7, 1e9], learner=learner)
    trains = np.isfinite(best.observed)
    np.testing.assert_allclose(run.probabilities[-1, trains], best.probabilities[trains], atol=1e-5)
    assert run.log_likelihood[-1] == pytest.approx(best.log_likelihood, abs=1e-6)
    drift = run.weights[1] - run.weights[0]
    assert best.finite == (np.linalg.norm(drift) < 0.01)
    if not best.finite:
        assert drift @ best.escape > 0.99 * np.linalg.norm(drift)
    elif best.unique or not learner.nonnegative:
        np.testing.assert_allclose(run.weights[1], best.weights, atol=1e-5)


@given(seeds)
def test_fits_match_another_optimiser(seed):
    task = random_task(np.random.default_rng(seed))
    book, m = Textbook(task), len(task.constraints)

    def total(w):
        return task.frequencies @ np.log(book.probabilities(w))

    wanted = minimize(
        lambda w: np.sum((w - 1) ** 2) / 8 - total(w), np.ones(m), bounds=[(0, None)] * m, tol=1e-13
    )
    best = dy.equilibrium(task, learner=dy.MaxEnt(dy.GaussianPrior(1, 2), True))
    np.testing.assert_allclose(best.weights, wanted.x, atol=2e-4)
    assert best.total_log_likelihood == pytest.approx(total(best.weights))  # without the prior


def test_a_prior_mean_of_1000():
    task = dy.Task.from_violations([[1], [0]], training=[2, 5])
    best = dy.equilibrium(task, learner=dy.MaxEnt(dy.GaussianPrior(1000, 1)))
    assert best.weights[0] == pytest.approx(998)
    assert best.total_log_likelihood == pytest.approx(-2 * 998)


def test_a_prior_on_some_weights_leaves_the_others_free():
    best = dy.equilibrium(
        dy.examples.three_candidates(), learner=dy.MaxEnt(dy.GaussianPrior(sd={"C0": 1}))
    )
    assert best.weights.tolist() == pytest.approx([0, 0, -np.inf], abs=1e-9)


def test_hidden_structure_leaves_a_saddle():
    # The two parses of "a" pull the weight in opposite directions, and balance at zero.
    task = dy.Task.from_scores([[1, -1, 0]], training=[1, 0, 0], overt="aab")
    best = dy.equilibrium(task)
    assert (best.finite, best.certified) == (False, False)
    assert best.log_likelihood == pytest.approx(0, abs=1e-12)


@given(seeds)
def test_hidden_fits_are_at_least_as_good_as_the_flow(seed):
    rng = np.random.default_rng(seed)
    task = random_task(rng, hidden=True)
    learner = FLOOR if seed % 2 else None
    reached = dy.integrate(task, times=[1000], learner=learner).log_likelihood[0]
    assert reached - 1e-9 <= dy.equilibrium(task, learner=learner).log_likelihood <= 1e-12
