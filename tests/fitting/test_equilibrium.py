import tracemalloc

import numpy as np
import pytest
from cases import Textbook, random_learner, random_task, seeds
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from scipy.optimize import brentq, minimize
from scipy.special import expit

import dynamics as dy
from dynamics.fitting import infinite_optimum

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


@pytest.mark.parametrize("floor", [False, True])
@pytest.mark.parametrize("size", [1e4, 1e5, 1e9 / 2])
def test_constraints_of_very_different_sizes(size, floor):
    learner = dy.MaxEnt(nonnegative=floor)
    task = dy.Task.from_violations(
        [[0, 2], [size, 1], [2 * size, 0], [size, 2], [2 * size, 2]], legal=[1]
    )
    best = dy.equilibrium(task, learner=learner)
    np.testing.assert_allclose(best.probabilities, [1 / 3, 1 / 3, 1 / 3, 0, 0], atol=1e-12)
    apart = dy.Task.from_violations(
        [[0, 0], [size, 0], [0, 0], [0, 1 / size]], training=[3, 1, 3, 1], inputs="aabb"
    )
    best = dy.equilibrium(apart, learner=learner)
    np.testing.assert_allclose(best.weights, np.log(3) / np.array([size, 1 / size]))
    assert best.unique


@settings(max_examples=150)
@given(seeds, st.booleans(), st.sampled_from([None, 1, 1e4]))
def test_rescaling_a_constraint_rescales_its_weight_and_nothing_else(seed, floor, sd):
    rng = np.random.default_rng(seed)
    task = random_task(rng, inputs=rng.integers(1, 5), constraints=rng.integers(1, 9))
    factors = 10 ** rng.uniform(-8, 5 if sd else 8.5, len(task.constraints))

    def fit(k):
        scaled = dy.Task.from_scores(
            task.scores * k[:, None], training=task.frequencies, inputs=task.inputs
        )
        prior = sd and dy.GaussianPrior(0.5 / k, sd / k)
        return dy.equilibrium(scaled, learner=dy.MaxEnt(prior, floor))

    one, other = fit(np.ones_like(factors)), fit(factors)
    trains = np.isfinite(one.observed)
    np.testing.assert_allclose(other.probabilities[trains], one.probabilities[trains], atol=1e-9)
    assert (other.finite, other.unique) == (one.finite, one.unique)
    if one.unique:
        np.testing.assert_allclose(other.weights * factors, one.weights, atol=1e-6)


@pytest.mark.parametrize("floor", [False, True])
@pytest.mark.parametrize("sd", [1e2, 1e5, 1e7])
def test_a_weak_prior_is_balanced_to_many_digits(sd, floor):
    learner = dy.MaxEnt(dy.GaussianPrior(0, sd), floor)

    def balance(pull):
        return brentq(lambda w: 1e6 * expit(-w) - pull * w / sd**2, 0, 99, xtol=1e-13)

    task = dy.Task.from_violations([[0], [1]], training=[1e6, 0])
    assert dy.equilibrium(task, learner=learner).weights == pytest.approx([balance(1)], abs=1e-8)
    # Variable data hold A − B at log 3, so the faint pull on A + B is along no one constraint.
    task = dy.Task.from_violations(
        [[0, 0], [1, 1], [0, 1], [1, 0]], training=[1e6, 0, 3e6, 1e6], inputs="aabb"
    )
    a, b = dy.equilibrium(task, learner=learner).weights
    assert (a + b, a - b) == pytest.approx((balance(1 / 2), np.log(3)), abs=1e-6)


@settings(max_examples=100)
@given(seeds, st.booleans())
def test_an_equivalent_change_fits_as_well_and_keeps_above_the_floor(seed, floor):
    rng = np.random.default_rng(seed)
    task = random_task(rng, inputs=2, constraints=rng.integers(3, 9))
    best = dy.equilibrium(task, learner=dy.MaxEnt(nonnegative=floor))
    assume(best.equivalent_change is not None)
    changed = best.finite_part + best.equivalent_change + 1e4 * best.escape
    trains = np.isfinite(best.observed)
    found = Textbook(task).probabilities(changed)
    np.testing.assert_allclose(found[trains], best.probabilities[trains], atol=1e-7)
    assert best.equivalent_change[np.isfinite(best.weights)].any()
    assert not floor or changed.min() >= 0


def test_finite_weights_beside_an_infinite_one_may_be_unique_or_not():
    violations = np.array([[0, 0, 0], [1, 1, 0], [0, 0, 1]])
    for columns, unique in ([0, 2], True), ([0, 1, 2], False):
        task = dy.Task.from_violations(violations[:, columns], training=[3, 1, 0])
        best = dy.equilibrium(task, learner=FLOOR)
        assert (best.finite, best.equivalent_change is None) == (False, unique)


@pytest.mark.parametrize("learner", [None, FLOOR, dy.MaxEnt(dy.GaussianPrior(0, 30), True)])
def test_three_candidates_by_twenty_thousand_constraints(learner):
    violations = np.random.default_rng(0).integers(0, 3, (3, 20_000))
    task = dy.Task.from_violations(violations, training=[3, 1, 0])
    tracemalloc.start()
    best = dy.equilibrium(task, learner=learner)
    assert best.unique == (learner is not None and learner.prior is not None)
    assert 0 < best.rates[-1] < dy.bounds(task, 1, learner=learner).rate_gap
    assert dy.convergence(task, learner=learner).speed(1e4) < 0.01
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 100e6
    np.testing.assert_allclose(best.probabilities, [0.75, 0.25, 0], atol=1e-5)


def test_many_floored_weights_escape_as_a_few_do(monkeypatch):
    violations = np.random.default_rng(0).integers(0, 3, (5, 40))
    task = dy.Task.from_violations(violations, training=[3, 1, 0, 0, 0])
    wanted = dy.equilibrium(task, learner=FLOOR).escape
    monkeypatch.setattr(infinite_optimum, "MOST_WALLS", 0)
    np.testing.assert_allclose(dy.equilibrium(task, learner=FLOOR).escape, wanted, atol=1e-6)


@pytest.mark.parametrize("features", [5, 6])
def test_a_constraint_for_every_conjunction_matches_any_counts(features):
    """Most of them tell no attested stimuli apart, and so have no curvature at the limit."""
    rows = np.indices([2] * features).reshape(features, -1).T
    counts = (rows.sum(axis=1) < features / 2) * (1 + 3 * rows[:, 0])
    best = dy.equilibrium(dy.Task.from_features(rows, training=counts))
    np.testing.assert_allclose(best.probabilities, counts / counts.sum(), atol=1e-9)
    assert np.abs(best.finite_part).max() < 10
