"""Sweeps and ensembles: many starts at once, held to the answers for one at a time."""

from contextlib import contextmanager
from unittest.mock import patch

import numpy as np
import pytest
from cases import Textbook, assert_same, random_learner, random_task, seeds
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from scipy.integrate import solve_ivp
from scipy.optimize import brentq

import dynamics as dy
import phase as ph
from dynamics.batch import dense_output, scheduler, taylor_step, tuning
from dynamics.batch.harmony_coordinates import lane_coordinates
from dynamics.model import model_of
from phase.sweeps import jobs, sweep_part
from phase.sweeps.peak_tracker import Tracked

FOUR = dy.examples.four_candidates()
FIELDS = ("rate", "initial_rate", "value", "fall")


@settings(max_examples=20)
@given(seeds)
def test_lanes_agree_with_single_solves(seed):
    rng = np.random.default_rng(seed)
    task = random_task(rng, inputs=rng.integers(1, 4), hidden=seed % 3 == 0)
    learner, starts = random_learner(rng, task), rng.exponential(1.5, (6, len(task.constraints)))
    how = {
        "learner": learner,
        "measure": ("log_odds", "accuracy")[seed % 2],
        "until": 50 if task.hidden else None,
    }
    assert_same(ph.sweep(task, starts, compiled=False, **how), task, starts, **how)
    runs = dy.ensemble(task, starts, times=[0, 1, 1, 15], learner=learner, compiled=False)
    for k in 0, 5:
        one = dy.integrate(task, starts[k], times=runs.times, learner=learner)
        np.testing.assert_allclose(runs.weights[k], one.weights, atol=1e-6)
        np.testing.assert_allclose(runs.accuracy[k], one.accuracy, atol=1e-6)


@pytest.mark.parametrize("hidden", [False, True])
def test_compiled_lanes_cover_every_kind_of_learner(hidden):
    rng = np.random.default_rng(4)
    task = random_task(rng, hidden=hidden)
    how = {"learner": dy.MaxEnt(dy.GaussianPrior(0.5, 2), True), "measure": "accuracy", "until": 80}
    starts = rng.exponential(2, (300, len(task.constraints)))
    assert_same(ph.sweep(task, starts, **how), task, starts[:25], **how)


def test_look_alike_inputs_are_merged_without_changing_the_flow():
    violations = np.tile([[0, 1], [2, 0], [1, 1], [0, 0], [1, 3]], (3, 1))
    inputs = np.repeat(np.arange(6), [3, 2] * 3)
    task = dy.Task.from_violations(
        violations, training=[5, 1, 0, 2, 0, 9, 0, 3, 4, 1, 1, 0, 0, 7, 0], inputs=inputs
    )
    assert len(model_of(task).compact.training) == 6
    found = dy.ensemble(task, [[2, -1]], times=[4], compiled=False).weights[0]
    np.testing.assert_allclose(found, Textbook(task).weights([2, -1], [4]), atol=1e-8)


@contextmanager
def watching():
    """Runs the compiled engine's method on NumPy, and lists the lanes around each step."""
    history, step = [], taylor_step.taylor_step

    def watched(problem, before, series):
        history.append((before, step(problem, before, series)))
        return history[-1][1]

    with (
        patch.object(scheduler, "jax_is_usable", lambda: False),
        patch.object(tuning, "jax_is_installed", lambda: True),
        patch.object(taylor_step, "taylor_step", watched),
    ):
        yield history


def steps_in(history):
    return sum(before.live.sum() for before, _ in history)


@settings(max_examples=12)
@given(seeds)
def test_relaxing_changes_no_finding(seed):
    rng = np.random.default_rng(seed)
    task = random_task(rng, inputs=rng.integers(1, 4))
    starts = rng.normal(0, 2, (40, len(task.constraints)))
    how = {
        "learner": dy.MaxEnt(random_learner(rng, task).prior),
        "measure": ("log_odds", "accuracy")[seed % 2],
    }
    with watching():
        assert_same(ph.sweep(task, starts, compiled=True, **how), task, starts, **how)


def test_relaxing_saves_steps_and_misses_no_later_peak(monkeypatch):
    task = dy.examples.shj(4)
    starts = dy.noisy_starts(task, 1, 600)
    with watching() as history:
        found = ph.sweep(task, starts, compiled=True)
    monkeypatch.setattr(jobs, "RELAXATION", 0.0)
    with watching() as strict_history:
        wanted = ph.sweep(task, starts, compiled=True)
    assert any(np.isinf(Tracked.of(after).error_bound).any() for _, after in history)
    assert steps_in(history) < 0.75 * steps_in(strict_history)
    for name in (*FIELDS, "time", "abrupt", "certified"):
        np.testing.assert_allclose(getattr(found, name), getattr(wanted, name), atol=1e-10)


@given(seeds)
def test_the_error_bound_covers_the_error_of_relaxed_steps(seed):
    rng = np.random.default_rng(seed)
    task = random_task(rng, inputs=rng.integers(1, 4))
    start, book, model = rng.normal(0, 2, len(task.constraints)), Textbook(task), model_of(task)
    with watching() as history:
        ph.sweep(task, [start], compiled=True, until=30)
    relaxed = [after for _, after in history if 0 < Tracked.of(after).error_bound[0] < np.inf]
    assume(relaxed)
    last = relaxed[-1]
    state = lane_coordinates(model).to_states(last.state[:, 0], model.states(start))
    error = book.gradient(model.weights(state, start)) - book.gradient(
        book.weights(start, last.time)[0]
    )
    assert np.linalg.norm(book.d) * np.linalg.norm(error) < Tracked.of(last).error_bound[0]


def test_relaxing_does_not_cost_a_certificate_that_comes_just_in_time():
    start, book = [6, -6, 0, 0], Textbook(FOUR)
    peak = ph.find_peak(FOUR, start)

    def excess(t):
        speed = np.linalg.norm(book.gradient(book.weights(start, [t])[0]))
        return np.linalg.norm(book.d) * speed - peak.rate

    moment = brentq(excess, peak.time, 100)
    with watching():
        found = [ph.sweep(FOUR, [start], until=moment + x, compiled=True) for x in (-1e-6, 1e-6)]
    assert [each.certified[0] for each in found] == [False, True]


def test_euler_steps_are_few_and_true():
    task = dy.examples.five_features()
    starts = dy.noisy_starts(task, 0.5, 3)
    wanted = [Textbook(task).weights(start, [100]) for start in starts]
    with patch.object(dense_output, "_piece", wraps=dense_output._piece) as steps:
        found = dy.ensemble(task, starts, until=100, compiled=False).weights[:, -1:]
    np.testing.assert_allclose(found, wanted, atol=5e-9, rtol=0)
    # At this task's greatest decay rate, 3.2, a plain series of that order is stable only to 1.9.
    assert steps.call_count < 100 / 1.9
    found = dy.ensemble(task, starts, times=[100], compiled=True).weights
    np.testing.assert_allclose(found, wanted, atol=5e-8, rtol=0)


@pytest.mark.parametrize("compiled", [False, True])
@pytest.mark.parametrize("size, until", [(2, 30), (300, 2000), (2, 1e7)])
def test_whole_curves_are_true_between_the_steps(size, until, compiled):
    starts, times = dy.noisy_starts(FOUR, size, 9), np.linspace(0, until, 41)
    field, how = Textbook(FOUR).gradient, {"t_eval": times, "rtol": 1e-12, "atol": 1e-12}
    paths = (solve_ivp(lambda t, w: field(w), (0, until), x, "LSODA", **how) for x in starts)
    wanted = np.array([path.y.T for path in paths])
    runs = dy.ensemble(FOUR, starts, times=times, compiled=compiled)
    np.testing.assert_allclose(runs.log_odds, wanted @ [0.5, 0.5, -0.5, -0.5], atol=5e-7 * size)
    np.testing.assert_allclose(runs.weights, wanted, atol=5e-7 * size)
    assert (runs.weights[:, 0] == starts).all()
    assert dy.ensemble(FOUR, starts[:0], compiled=compiled).accuracy.shape == (0, 201)


@given(seeds, st.sampled_from(["accuracy", "production"]), st.floats(-6, 1))
def test_no_rate_passes_its_ceiling(seed, measure, log_size):
    rng = np.random.default_rng(seed)
    counts = np.append([1, 0, 2, 0], rng.integers(3, size=3))
    scores = rng.normal(size=(rng.choice([3, 8]), 7))
    task = dy.Task.from_scores(scores, training=counts, inputs=[0, 0, 1, 1, 0, 1, seed % 2])
    runs = dy.ensemble(task, rng.normal(0, 3, (20, len(scores))), times=[0, 10**-log_size / 100])
    ceiling = model_of(task).measured(measure).ceiling(np.linalg.norm(runs.velocity, axis=-1))
    assert (runs.curve(measure)[1] <= ceiling * (1 + 1e-9) + 1e-15).all()


@pytest.mark.parametrize("size", [2, 300])
def test_a_sweep_of_production_agrees_with_single_solves(size):
    for task in FOUR, dy.examples.dutch_syllables():
        starts = dy.noisy_starts(task, size, 12)
        assert_same(
            ph.sweep(task, starts, measure="production"), task, starts, measure="production"
        )


@settings(max_examples=10)
@given(seeds)
def test_one_integration_serves_every_measure(seed):
    rng = np.random.default_rng(seed)
    task = random_task(rng, inputs=rng.integers(1, 4), hidden=seed % 4 == 0)
    how = {"learner": random_learner(rng, task), "until": 50 if task.hidden else None}
    starts, model = rng.exponential(2, (12, len(task.constraints))), model_of(task, how["learner"])
    with watching():
        sweeps = sweep_part(model, starts, model.measure_names, how["until"], compiled=True)
    for found in sweeps:
        assert_same(found, task, starts, measure=found.measure, **how)


def test_a_tall_task():
    rng = np.random.default_rng(3)
    task = dy.Task.from_scores(rng.normal(size=(3, 20_000)), legal=range(5))
    starts = dy.noisy_starts(task, 1, 20)
    assert_same(ph.sweep(task, starts), task, starts[:4])
    found = dy.ensemble(task, starts, times=[20]).weights[7]
    np.testing.assert_allclose(found, Textbook(task).weights(starts[7], [20]), atol=1e-7)
