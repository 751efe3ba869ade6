from importlib import import_module

import numpy as np
import pytest
from cases import Textbook, poster_task, random_learner, random_task, seeds
from hypothesis import assume, given

import dynamics as dy
import phase as ph
from dynamics.model import model_of

smoothness = import_module("dynamics.bounding.smoothness")
FOUR = dy.examples.four_candidates()
TIMES = np.concatenate([[0], np.geomspace(0.01, 300, 40)])


def sphere(rng, task, radius, count, learner=None):
    basis = model_of(task, learner).directions
    points = rng.normal(size=(count, basis.shape[1])) @ basis.T
    return radius * points / np.linalg.norm(points, axis=1, keepdims=True).clip(1e-300)


@given(seeds)
def test_gaps_are_never_exceeded(seed):
    rng = np.random.default_rng(seed)
    task = random_task(rng, inputs=rng.integers(1, 4))
    learner = random_learner(rng, task)
    a = rng.exponential(1, len(task.constraints))
    b = np.abs(a + rng.normal(0, rng.choice([0.01, 1]), len(a)))
    near = dy.bounds(task, dy.distance(task, a, b, learner=learner), learner=learner)
    one, other = (dy.integrate(task, w, times=TIMES, learner=learner) for w in (a, b))
    for name in "log_odds", "accuracy", "rate":
        gap = np.abs(getattr(one, name) - getattr(other, name)).max()
        assert gap <= getattr(near, f"{name}_gap") + 1e-8


def test_gaps_are_tight_for_two_candidates():
    task = dy.Task.from_scores([[1, 0]], legal=[0])
    near = dy.bounds(task, 1e-3)
    one, other = (dy.integrate(task, [w], times=[0]) for w in (0, 1e-3))
    for name in "log_odds", "accuracy", "rate":
        gap = abs(getattr(one, name) - getattr(other, name))[0]
        assert gap == pytest.approx(getattr(near, f"{name}_gap"), rel=1e-6)


@given(seeds)
def test_the_peak_ratio_is_never_exceeded(seed):
    rng = np.random.default_rng(seed)
    task, radius = poster_task(rng), rng.choice([0.02, 0.1, 0.3])
    learner = dy.MaxEnt(dy.GaussianPrior(0, 2) if seed % 2 else None)
    limit = dy.bounds(task, radius, learner=learner).peak_ratio
    assume(np.isfinite(limit))
    starts = sphere(rng, task, radius, 40, learner)
    assert ph.sweep(task, starts, learner=learner).ratio.max() <= limit
    # The proof bounds the alignment at t = 0, which is the sharper thing to check.
    at = dy.ensemble(task, starts, times=[0], learner=learner)
    ceiling = np.linalg.norm(Textbook(task).d) * np.linalg.norm(at.velocity, axis=-1)
    assert (ceiling / at.rate).max() <= limit + 1e-9


@given(seeds)
def test_convergence_bounds_hold(seed):
    rng = np.random.default_rng(seed)
    task = random_task(rng, inputs=rng.integers(1, 3))
    learner, start = random_learner(rng, task), rng.exponential(2, len(task.constraints))
    path, run = (
        dy.convergence(task, start, learner=learner),
        dy.integrate(task, start, times=TIMES, learner=learner),
    )
    objective = run.log_likelihood.copy()
    if learner.prior:
        objective -= (
            (((run.weights - learner.prior.mean) / learner.prior.sd) ** 2).sum(1) / 2 / task.tokens
        )
    gap = dy.equilibrium(task, learner=learner).objective - objective
    assert (gap > -1e-10).all()
    assert (gap <= path.likelihood_gap(TIMES) + 1e-10).all()
    assert (np.linalg.norm(run.velocity, axis=1) <= path.speed(TIMES) + 1e-9).all()
    assert (path.earliest_time(run.log_odds) <= TIMES + 1e-8).all()
    assert path.likelihood_gap(1e6) < 0.01


def test_convergence_bounds_are_tight_at_first_and_useful_at_infinity():
    path, run = dy.convergence(FOUR), dy.integrate(FOUR, times=[0, 1e-3, 1e4])
    assert path.distance == np.inf
    assert path.speed(0) == pytest.approx(0.5)
    assert path.likelihood_gap(0) == pytest.approx(np.log(2))
    assert path.earliest_time(run.log_odds[1]) == pytest.approx(1e-3, rel=1e-3)
    assert path.likelihood_gap(1e4) < 50 * (-np.log(2) - run.log_likelihood[2])


def test_distance_leaves_out_directions_that_change_nothing():
    task = dy.Task.from_scores([[1, 0], [1, 0], [4, 4]], training=[3, 1])
    assert dy.distance(task, [5, -5, 9]) == pytest.approx(0, abs=1e-12)
    assert dy.convergence(task, [5, -5, 9]).distance == pytest.approx(np.log(3) / np.sqrt(2))
    assert dy.distance(task, [3, 0, 4], learner=dy.MaxEnt(nonnegative=True)) == 5


@given(seeds)
def test_no_start_in_the_safe_ball_is_abrupt(seed):
    rng = np.random.default_rng(seed)
    task = poster_task(rng) if seed % 2 else random_task(rng)
    learner = dy.MaxEnt(dy.GaussianPrior(0.2, 1) if seed % 3 == 0 else None)
    centre = rng.normal(0, 0.5, len(task.constraints)) * (seed % 5 == 0)
    radius = min(dy.safe_radius(task, centre, learner=learner, balls=1 + 500 * (seed % 4 > 1)), 5)
    assume(radius > 0)
    starts = centre + sphere(rng, task, radius, 60, learner)
    assert not ph.sweep(task, starts, learner=learner).abrupt.any()


def test_the_safe_radius_beats_the_one_from_global_constants():
    tasks = [FOUR, *map(dy.examples.shj, range(1, 7))]
    for task, loose in zip(
        tasks, [0.194, 0.0468, 0.0129, 0.0343, 0.0421, 0.0245, 0.00298], strict=True
    ):
        assert 1.4 * loose < dy.safe_radius(task) < 1
    assert dy.safe_radius(FOUR, [6, -6, 0, 0]) == 0


def test_a_covering_improves_with_its_budget_and_stops_short_of_the_nearest_abrupt_start():
    tried = []
    radii = [dy.safe_radius(FOUR, balls=n, progress=tried.append) for n in (1, 1000, 10_000)]
    assert radii[0] < radii[1] < radii[2] and 0.9 * 1.6162 < radii[2] < 1.6162
    assert sum(tried) == 999 + 9999


def test_very_large_inputs_get_constants_no_smaller_than_the_exact_ones(monkeypatch):
    model = model_of(random_task(np.random.default_rng(2)), reduce=False)
    exact = smoothness.smoothness(model)
    monkeypatch.setattr(smoothness, "CELLS_AT_ONCE", 1)
    bounded = smoothness.smoothness(model)
    assert exact.diameter <= bounded.diameter <= 2 * exact.diameter
    assert bounded.spread == pytest.approx(exact.spread)


def test_bounds_outside_their_assumptions_are_refused():
    floor = dy.MaxEnt(nonnegative=True)
    near = dy.bounds(FOUR, 0.1, learner=floor)
    assert (near.rate_gap, near.peak_ratio, near.log_odds_gap) == (np.inf, np.inf, 0.1)
    assert "floor" in near.refused["rate_gap"]
    assert "one input" in dy.bounds(dy.examples.dutch_syllables(), 0.1).refused["peak_ratio"]
    skewed = dy.Task.from_scores(np.eye(3), training=[9, 1, 0])
    assert "premise" in dy.bounds(skewed, 0.1).refused["peak_ratio"]
    assert dy.bounds(FOUR, 1e4).peak_ratio == np.inf
    with pytest.raises(ValueError, match="floor"):
        dy.safe_radius(FOUR, learner=floor)
    hidden = random_task(np.random.default_rng(0), hidden=True)
    for call in dy.safe_radius, dy.convergence, lambda task: dy.bounds(task, 1):
        with pytest.raises(ValueError, match="hidden structure"):
            call(hidden)
