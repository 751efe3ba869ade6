import subprocess
import sys

import numpy as np
import pytest
from cases import Textbook, needs_jax, random_task, seeds
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import lambertw

import dynamics as dy
from dynamics.solvers import driver

TIMES = [0, 0.5, 3, 20]
FOUR = dy.examples.four_candidates()


@given(seeds)
def test_both_coordinates_follow_the_textbook(seed):
    rng = np.random.default_rng(seed)
    task = random_task(rng)
    start, book = rng.normal(0, 2, len(task.constraints)), Textbook(task)
    wanted = book.weights(start, TIMES)
    for coordinates in "weights", "replicator":
        run = dy.integrate(task, start, times=TIMES, coordinates=coordinates)
        np.testing.assert_allclose(run.weights, wanted, atol=1e-7)
        np.testing.assert_allclose(run.probabilities[2], book.probabilities(wanted[2]), atol=1e-7)
        assert run.accuracy[2] == pytest.approx(book.accuracy(wanted[2]))


def test_a_closed_form_out_to_1e8():
    # With two candidates, ẇ = 1 / (1 + e^w), so w + e^w = t + 1.
    task = dy.Task.from_scores([[1, 0]], legal=[0])
    for coordinates in "weights", "replicator":
        run = dy.integrate(task, times=[1, 100, 1e8], coordinates=coordinates)
        w = run.weights[:, 0]
        np.testing.assert_allclose(w + np.exp(w), run.times + 1, rtol=1e-7)
    assert w[0] == pytest.approx(2 - lambertw(np.exp(2)).real)
    assert run.time_to(accuracy=0.9) == pytest.approx(np.log(9) + 8)
    assert run.time_to(accuracy=0.5) == 0
    assert run.time_to(log_odds=50) == np.inf


@pytest.mark.parametrize("coordinates", ["weights", "replicator"])
def test_stiff_tails_take_few_steps(coordinates):
    task = dy.examples.shj(4)
    run = dy.integrate(task, dy.noisy_starts(task, 1, 1)[0], until=1e8, coordinates=coordinates)
    assert run.stats.steps < 3000
    assert run.stats["jacobians"] > 0
    per_decade = np.diff(run.at([1e6, 1e7, 1e8]).log_odds)
    assert per_decade[0] == pytest.approx(per_decade[1], rel=1e-3)
    assert run.rate[-1] * 1e8 == pytest.approx(per_decade[1] / np.log(10), rel=1e-2)


@pytest.mark.parametrize("method", ["DOP853", "RK45", "Radau", "BDF", "Tsit5", "Kvaerno5"])
@pytest.mark.parametrize("floor", [False, True])
def test_other_solvers_agree(method, floor):
    if method.endswith("5") and method != "RK45":
        method = getattr(pytest.importorskip("diffrax"), method)()
    task, options = (
        dy.examples.dutch_syllables(),
        {"times": TIMES, "learner": dy.MaxEnt(None, floor)},
    )
    start = [0.1, 2, 0, 0.01, 0]
    run = dy.integrate(task, start, method=method, rtol=1e-9, atol=1e-10, **options)
    wanted = dy.integrate(task, start, **options)
    np.testing.assert_allclose(run.weights, wanted.weights, atol=3e-6)
    np.testing.assert_allclose(run.at(7.7).weights, wanted.at(7.7).weights, atol=3e-6)


def test_a_stall_with_hidden_structure_is_crossed():
    task = dy.Task.from_violations(
        [[3, 1, 2], [1, 1, 3], [1, 3, 3], [1, 1, 0], [3, 1, 3], [3, 0, 1], [1, 2, 0], [0, 0, 0]],
        training=[45, 2, 1, 2, 11, 0, 2, 2],
        inputs="xxxxyyyy",
        overt="aabcaabc",
    )
    run, wanted = (
        dy.integrate(task, [-60, 60, -40], times=[1e5], method=m) for m in (None, "Radau")
    )
    assert run.stats.steps < 10_000
    np.testing.assert_allclose(run.weights, wanted.weights, atol=1e-6)


@given(seeds, st.integers(2, 9))
def test_no_size_of_start_stalls_the_solver(seed, digits):
    rng = np.random.default_rng(seed)
    task, size = random_task(rng, inputs=rng.integers(1, 4), hidden=seed % 2), 10.0**digits
    start = size * rng.random(len(task.constraints))
    run = dy.integrate(task, start, times=[0, 1000 * size], learner=dy.MaxEnt(None, seed % 3 == 0))
    assert run.stats.steps < 15_000
    assert run.log_likelihood[1] >= run.log_likelihood[0]


def test_a_wider_tolerance_takes_fewer_steps():
    steps = [dy.integrate(FOUR, [6, -6, 0, 0], rtol=t, atol=t).stats.steps for t in (1e-4, 1e-10)]
    assert 2 * steps[0] < steps[1]


def test_a_solver_that_gives_up_raises(monkeypatch):
    monkeypatch.setattr(driver, "MAX_STEPS", 300)
    with pytest.raises(dy.SolverError, match="stiff"):
        dy.integrate(dy.examples.shj(4), until=1e6, method="RK45")


def test_a_weight_stops_at_zero_and_leaves_again():
    task = dy.Task.from_violations([[0, 0], [1, 1]], training=[7, 3])
    start, options = (
        [0.3, 4],
        {"times": [0, 2, 60], "learner": dy.MaxEnt(dy.GaussianPrior(0, 1), True)},
    )
    book, w = Textbook(task), np.array(start)
    for _ in range(12_000):
        w = np.maximum(w + 0.005 * (book.gradient(w) - w / 10), 0)
    many = dy.ensemble(task, [start], compiled=False, **options)
    for weights in dy.integrate(task, start, **options).weights, many.weights[0]:
        assert weights[1, 0] == 0
        assert weights[2, 0] > 0.1
        np.testing.assert_allclose(weights[2], w, atol=1e-4)


@needs_jax
def test_light_work_loads_no_heavy_library_and_sweeps_leave_jax_alone():
    code = """
import sys, dynamics as dy, phase as ph
task = dy.examples.four_candidates()
ph.find_peak(task, [6, -6, 0, 0]), dy.integrate(task), ph.sweep(task, dy.noisy_starts(task, 3, 20))
assert not {"jax", "matplotlib", "pandas"} & set(sys.modules)
import jax
ph.sweep(task, dy.noisy_starts(task, 3, 20), compiled=True)
assert jax.numpy.ones(1).dtype == "float32"
assert "diffrax" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", code], check=True)
