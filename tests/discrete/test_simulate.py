from itertools import product

import numpy as np
import pytest
from cases import Textbook, random_task
from scipy.stats import ks_2samp

import dynamics as dy
import phase as ph
from dynamics.discrete.noisy_measures import noisy_measures

FOUR, DUTCH = dy.examples.four_candidates(), dy.examples.dutch_syllables()
SAMPLED = [dy.MaxEnt(), dy.NoisyHG(), dy.NoisyHG(0), dy.StochasticOT()]


def test_the_batch_rule_is_equation_1():
    w, book = np.array([3.0, 1, 0, 2, 0]), Textbook(DUTCH)
    found = dy.simulate(DUTCH, w, learning_rate=0.3, updates=5, batch=None, runs=2)
    for k in range(6):
        np.testing.assert_allclose(found.weights[1, k], w, atol=1e-14)
        w = w + 0.3 * book.gradient(w)


def test_the_batch_rule_converges_at_first_order():
    limit = dy.integrate(FOUR, [2, -2, 0, 0], times=[4]).weights[0]
    ends = [
        dy.simulate(FOUR, [2, -2, 0, 0], learning_rate=4 / n, updates=n, batch=None).weights[0, -1]
        for n in (100, 200, 400)
    ]
    errors = np.linalg.norm(ends - limit, axis=1)
    np.testing.assert_allclose(errors[:-1] / errors[1:], 2, rtol=0.02)


def test_the_batch_rule_loses_stability_where_reported():
    task = dy.Task.from_scores(np.eye(3), training=[5, 3, 2])
    limit, best = dy.stability_limit(task), dy.equilibrium(task).weights
    for factor, settles in (0.98, True), (1.02, False):
        run = dy.simulate(
            task,
            best + np.array([0.01, 0, -0.01]),
            learning_rate=factor * limit,
            updates=600,
            batch=None,
        )
        assert (np.abs(run.weights[0, -1] - best).max() < 1e-6) == settles


def test_the_spread_shrinks_as_the_root_of_the_learning_rate():
    def spread(eta, batch=1):
        found = dy.simulate(
            FOUR,
            learning_rate=eta,
            updates=round(2 / eta),
            batch=batch,
            runs=800,
            saves=2,
            compiled=False,
        )
        return found.log_odds[:, -1].std()

    assert spread(0.08) / spread(0.02) == pytest.approx(2, rel=0.12)
    assert spread(0.08) / spread(0.08, batch=4) == pytest.approx(2, rel=0.12)


@pytest.mark.parametrize("hidden", [False, True])
def test_the_sampled_mean_follows_the_flow(hidden):
    task = random_task(np.random.default_rng(3), constraints=4, hidden=hidden)
    learner, start = dy.MaxEnt(dy.GaussianPrior(1, 0.3), nonnegative=True), [1, 2, 1, 1]
    found = dy.simulate(
        task, start, learner=learner, learning_rate=0.002, updates=1000, batch=3, runs=50, saves=3
    )
    wanted = dy.integrate(task, start, times=found.times, learner=learner).weights
    np.testing.assert_allclose(found.weights.mean(axis=0), wanted, atol=0.02)


@pytest.mark.parametrize("learner", SAMPLED, ids=repr)
def test_a_run_depends_only_on_the_seed_and_its_number(learner):
    options = {"learner": learner, "updates": 2100, "seed": 5}
    few = dy.simulate(DUTCH, runs=3, saves=4, compiled=False, **options).weights
    many = dy.simulate(DUTCH, runs=70, saves=22, compiled=True, **options).weights
    np.testing.assert_allclose(many[:3, ::7], few, atol=1e-9)
    assert not np.array_equal(few[0], few[1])


def test_ties_are_broken_evenly_and_the_gla_uses_signs():
    task = dy.Task.from_violations([[0, 0], [3, 0], [0, 3]], legal=[0])
    options = {"learning_rate": 1, "updates": 1, "runs": 900}
    steps = dy.simulate(task, learner=dy.NoisyHG(0), **options).weights[:, 1]
    np.testing.assert_allclose(steps.mean(axis=0), [1, 1], atol=0.15)
    clash = dy.Task.from_violations([[3, 0], [0, 2]], legal=[0])
    steps = dy.simulate(clash, learner=dy.StochasticOT(0), **options).weights[:, 1]
    assert set(map(tuple, steps)) == {(0, 0), (-1, 1)}
    assert steps[:, 1].mean() == pytest.approx(0.5, abs=0.06)
    assert (
        dy.simulate(clash, learner=dy.StochasticOT(nonnegative=True), **options).weights.min() == 0
    )


@pytest.mark.parametrize("learner", [dy.NoisyHG(), dy.StochasticOT()], ids=repr)
def test_read_outs_match_played_out_choices(learner):
    rng, book = np.random.default_rng(0), Textbook(DUTCH)
    weights = np.array([3.0, 0, 5, 1, 2])
    values = weights + rng.normal(0, 2, (40_000, 5))
    if isinstance(learner, dy.StochasticOT):
        deciding = np.where(book.differences != 0, values[..., None], -np.inf).argmax(axis=1)
        wins = np.take_along_axis(book.differences, deciding, axis=0) > 0
    else:
        wins = values @ book.differences > 0
    assert noisy_measures(DUTCH, learner, weights)[1] == pytest.approx(
        wins.mean(0) @ book.weight, abs=0.004
    )


@pytest.mark.parametrize("learner", [dy.NoisyHG(), dy.StochasticOT()], ids=repr)
def test_a_form_wins_when_any_of_its_parses_does(learner):
    task = dy.Task.from_scores(np.eye(3), legal=[0, 1], overt="aab")
    assert noisy_measures(task, learner, np.zeros((300, 3)))[1].mean() == pytest.approx(
        2 / 3, abs=0.015
    )


@pytest.mark.parametrize(
    "learner",
    [dy.MaxEnt(), dy.MaxEnt(plasticity=[1, 0, 2, 0.5, 0.3]), dy.NoisyHG(), dy.StochasticOT()],
    ids=repr,
)
def test_runs_agree_in_distribution_with_praat(learner):
    pytest.importorskip("parselmouth")
    from praat_peer import praat_runs

    options = {
        "start": [5, 5, 5, 5, 0],
        "learner": learner,
        "learning_rate": 0.1,
        "updates": 300,
        "runs": 600,
    }
    ours, theirs = (
        dy.simulate(DUTCH, saves=2, **options).weights[:, -1],
        praat_runs(DUTCH, **options),
    )
    assert ks_2samp(ours.round(6), np.round(theirs, 6)).pvalue.min() > 0.002


def test_noise_alone_is_seldom_called_abrupt():
    """Zero weights are the hard case: the true curve is nearly straight, and only just concave."""
    alarms = 0
    for measure, seed in product(("log_odds", "accuracy"), range(60)):
        runs = dy.simulate(FOUR, learning_rate=0.002, updates=40, runs=20, saves=41, seed=seed)
        alarms += ph.judge_runs(runs, measure=measure).abrupt
    assert alarms <= 0.05 * 120


def test_a_plateau_is_called_abrupt_for_the_learners_that_have_one():
    found = ph.compare_learners(
        FOUR, {"zero": None, "plateau": [6, -6, 0, 0]}, updates=300, runs=100
    )
    for name in "batch", "maxent", "noisy-hg":
        assert not found[name, "zero"].abrupt
        assert found[name, "plateau"].abrupt
    assert found["batch", "plateau"].time == pytest.approx(11, abs=0.5)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"learner": dy.NoisyHG(), "batch": None}, "batch size"),
        ({"learning_rate": 0}, "positive"),
        ({"updates": 1.5}, "whole number"),
        ({"runs": 10**9}, "limit"),
    ],
)
def test_bad_simulations_are_refused(options, message):
    with pytest.raises(ValueError, match=message):
        dy.simulate(FOUR, **options)
