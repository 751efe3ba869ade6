"""Each weight's own learning rate, against ẇ = ρ g solved directly."""

from dataclasses import replace

import numpy as np
import pytest
import writers
from cases import Textbook, assert_same, needs_jax, random_learner, random_task, seeds
from hypothesis import given, settings
from scipy.integrate import solve_ivp

import dynamics as dy
import phase as ph
from phase.cli import main

TIMES = np.append(0, np.geomspace(0.01, 60, 200))


def case(seed, plain=True):
    rng = np.random.default_rng(seed)
    task = random_task(rng)
    rho = np.append(3, rng.choice([0, 0.1, 1, 4], len(task.constraints) - 1))
    learner = dy.MaxEnt() if plain else random_learner(rng, task)
    return task, 4 * rng.random(len(rho)), rho, replace(learner, plasticity=rho)


@given(seeds)
@settings(max_examples=20)
def test_paths_and_certified_peaks(seed):
    task, start, rho, learner = case(seed)
    book = Textbook(task)
    tight = {"t_eval": TIMES, "rtol": 1e-11, "atol": 1e-12}
    true = solve_ivp(lambda _, w: rho * book.gradient(w), (0, 60), start, "DOP853", **tight).y.T
    velocity = rho * np.array([*map(book.gradient, true)])
    run = dy.integrate(task, start, times=TIMES, learner=learner)
    np.testing.assert_allclose([run.weights, run.velocity], [true, velocity], atol=1e-5)
    many = dy.ensemble(task, [start] * 9, times=TIMES[::50], learner=learner)
    np.testing.assert_allclose(many.weights[3], true[::50], atol=1e-6)
    np.testing.assert_allclose(
        dy.vector_field(task, learner=learner).rhs(0, start), velocity[0], atol=1e-12
    )
    peak = ph.find_peak(task, start, learner=learner)
    assert peak.certified and (velocity @ book.d).max() <= max(peak.rate, 0) + 1e-7
    limit = dy.large_start_limit(task, start, learner=learner)
    gaps = np.linalg.norm((true - limit.at(TIMES)) / np.where(rho, rho, 1) ** 0.5, axis=1)
    assert (gaps <= limit.error_bound(TIMES) + 1e-8).all()
    if rho.all():
        run = dy.integrate(task, start, times=TIMES, learner=learner, coordinates="replicator")
        np.testing.assert_allclose(run.weights, true, atol=1e-5)
        field = dy.vector_field(task, "replicator", learner=learner)
        end = solve_ivp(field.rhs, (0, 60), field.state(start), rtol=1e-9, atol=1e-9).y[:, -1]
        np.testing.assert_allclose(np.exp(end), book.probabilities(true[-1]), atol=1e-5)


@given(seeds)
@settings(max_examples=25)
def test_with_a_prior_or_floor_everything_agrees_with_small_updates(seed):
    task, start, rho, learner = case(seed, plain=False)
    how = {"learner": learner}
    steps = dy.simulate(task, start, batch=None, learning_rate=1e-3, updates=2000, runs=1, **how)
    np.testing.assert_allclose(steps.weights[0], steps.limit.weights, atol=0.02)
    end = dy.integrate(task, start, times=[1e6], **how)
    best = dy.equilibrium(task, start, **how)
    np.testing.assert_allclose(best.probabilities, end.probabilities[0], atol=1e-3)
    assert (best.weights[rho == 0] == start[rho == 0]).all()
    starts = start + np.random.default_rng(seed).random((12, len(rho))) * (rho > 0)
    assert_same(ph.sweep(task, starts, **how), task, starts[:3], **how)
    a, b = (dy.integrate(task, x, times=TIMES, **how) for x in starts[:2])
    near = dy.bounds(task, dy.distance(task, *starts[:2], **how), **how)
    assert np.abs(a.log_odds - b.log_odds).max() <= near.log_odds_gap + 1e-8
    assert np.abs(a.rate - b.rate).max() <= near.rate_gap + 1e-8
    gap = dy.convergence(task, start, **how).likelihood_gap(1e6)
    assert 0 <= gap < 0.1


@needs_jax
def test_a_compiled_sweep():
    task, learner = dy.examples.four_candidates(), dy.MaxEnt(plasticity=[4, 0.2, 0, 1])
    starts = dy.noisy_starts(task, 3, 10, seed=0)
    assert_same(
        ph.sweep(task, starts, learner=learner, compiled=True), task, starts, learner=learner
    )


def test_sensitivities_and_the_safe_ball():
    task, how = dy.examples.four_candidates(), {"learner": dy.MaxEnt(plasticity=[4, 2, 0, 1])}
    start = np.array([6.0, -6, 0, 0])
    up, down = (
        [ph.find_peak(task, start + sign * h, **how).time for h in 1e-3 * np.eye(4)]
        for sign in (1, -1)
    )
    wanted = np.subtract(up, down) / 2e-3
    np.testing.assert_allclose(ph.sensitivity(task, start, **how).time, wanted, atol=1e-3)
    near = ph.nearest_abrupt(task, **how)
    assert near.distance == pytest.approx(dy.distance(task, near.start, **how))
    assert 0.5 * near.distance < dy.safe_radius(task, balls=5000, **how) < near.distance


def test_a_praat_grammar_brings_its_own(save, capsys):
    task, rho = dy.examples.dutch_syllables(), [1, 0, 2, 1, 0.3]
    grammar, pairs = map(save, writers.praat(task, None, "MaximumEntropy", rho), ["g.txt", "p.txt"])
    read = dy.integrate(dy.read_tableau(grammar, distribution=pairs), times=[5])
    typed = dy.integrate(task, times=[5], learner=dy.MaxEnt(plasticity=rho))
    np.testing.assert_allclose(read.weights, typed.weights, atol=1e-8)
    assert main(["run", "--example", "dutch", "--plasticity", "Faith=0.3", "Onset=0"]) == 0
    assert "Faith=0.3" in capsys.readouterr().out
