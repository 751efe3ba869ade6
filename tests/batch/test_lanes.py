"""Sweeps and ensembles: many starts at once, held to the answers for one at a time."""

import threading
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import contextmanager
from multiprocessing import get_context
from unittest.mock import patch

import jax
import numpy as np
import pytest
from cases import Textbook, random_learner, random_task, seeds
from hypothesis import assume, given, settings
from scipy.optimize import brentq
from threadpoolctl import threadpool_info, threadpool_limits

import dynamics as dy
import phase as ph
from dynamics.batch import jax_loop as compiled_lanes
from dynamics.batch import mixed_precision as precision
from dynamics.batch import scheduler as engine
from dynamics.batch import taylor_step as lanes
from dynamics.model import model_of
from dynamics.util import parallel
from phase.sweeps import jobs as sweep_jobs
from phase.sweeps.peak_tracker import Notes

FOUR = dy.examples.four_candidates()
FIELDS = ("rate", "initial_rate", "value", "fall")


def assert_same(found, task, starts, **how):
    for k, start in enumerate(starts):
        one, other = ph.find_peak(task, start, **how), found[k]
        assert (other.abrupt, other.certified, other.recovery) == (
            one.abrupt,
            one.certified,
            one.recovery,
        )
        assert other.time == pytest.approx(one.time, rel=1e-4, abs=1e-4)
        for name in FIELDS if one.abrupt else FIELDS[:2]:
            close = pytest.approx(getattr(one, name), abs=1e-7 if "rate" in name else 1e-4)
            assert getattr(other, name) == close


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


def test_slow_and_stiff_lanes_are_finished():
    starts = np.vstack([dy.noisy_starts(FOUR, 3, 2000), [[8.1, 7.9, -4, -9]]])
    counted = []
    found = ph.sweep(FOUR, starts, progress=counted.append)
    assert found.certified.all()
    assert sum(counted) == len(starts)
    slowest = np.argsort(found.until)[-5:]
    assert found.until[-1] > 1e4
    assert_same([found[k] for k in slowest], FOUR, starts[slowest])
    late = dy.ensemble(FOUR, starts[:9], times=[1, 1e8]).weights
    np.testing.assert_allclose(
        late[3], dy.integrate(FOUR, starts[3], times=[1, 1e8]).weights, atol=1e-6
    )


def test_look_alike_inputs_are_merged_without_changing_the_flow():
    violations = np.tile([[0, 1], [2, 0], [1, 1], [0, 0], [1, 3]], (3, 1))
    inputs = np.repeat(np.arange(6), [3, 2] * 3)
    task = dy.Task.from_violations(
        violations, training=[5, 1, 0, 2, 0, 9, 0, 3, 4, 1, 1, 0, 0, 7, 0], inputs=inputs
    )
    assert len(task.geometry.compact(task.geometry.flow).training) == 6
    found = dy.ensemble(task, [[2, -1]], times=[4], compiled=False).weights[0]
    np.testing.assert_allclose(found, Textbook(task).weights([2, -1], [4]), atol=1e-8)


def test_a_new_task_or_count_does_not_recompile():
    def compiled_count():
        return sum(drain._cache_size() for drain in compiled_lanes._DRAINS.values())

    ph.sweep(FOUR, dy.noisy_starts(FOUR, 1, 300))
    before, rng = compiled_count(), np.random.default_rng(0)
    for count, last in (700, rng.normal(size=4)), (9000, np.zeros(4)):
        task = dy.Task.from_scores([*rng.integers(0, 3, (2, 4)), last * 2, last], legal=[1])
        ph.sweep(task, dy.noisy_starts(task, 1, count))
    assert compiled_count() == before


def test_the_block_shape_for_a_gpu_gives_the_same_answers(monkeypatch):
    starts = dy.noisy_starts(FOUR, 1, 300)
    wanted = ph.sweep(FOUR, starts, until=3)
    monkeypatch.setattr(compiled_lanes, "on_gpu", lambda: True)
    np.testing.assert_allclose(ph.sweep(FOUR, starts, until=3).rate, wanted.rate)


def test_an_empty_sweep():
    assert len(ph.sweep(FOUR, np.empty((0, 4))).to_pandas()) == 0


def test_results_do_not_depend_on_the_executor():
    starts = dy.noisy_starts(FOUR, 3, 2500)

    def results(executor):
        how = {"executor": executor, "compiled": False}
        return [
            ph.sweep(FOUR, starts, **how).time,
            dy.ensemble(FOUR, starts, times=[1], **how).weights,
            dy.simulate(FOUR, updates=30, runs=120, **how).weights,
        ]

    wanted = results(None)
    for executor in ThreadPoolExecutor(3), ProcessPoolExecutor(2, get_context("spawn")):
        with executor:
            for found, expected in zip(results(executor), wanted, strict=True):
                np.testing.assert_array_equal(found, expected)


@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_worker_forked_from_jax_does_not_hang():
    starts = dy.noisy_starts(FOUR, 2, 300)
    wanted = ph.sweep(FOUR, starts)
    with ProcessPoolExecutor(1, get_context("fork")) as executor:
        np.testing.assert_allclose(ph.sweep(FOUR, starts, executor=executor).rate, wanted.rate)


@contextmanager
def watching():
    """Runs the compiled engine's method on NumPy, and lists the lanes around each step."""
    history, step = [], lanes.step

    def watched(problem, before, series):
        history.append((before, step(problem, before, series)))
        return history[-1][1]

    with patch.object(engine, "jax_is_usable", lambda: False), patch.object(lanes, "step", watched):
        yield history


def steps_in(history):
    return sum(before.live.sum() for before, _ in history)


@settings(max_examples=12)
@given(seeds)
def test_coasting_changes_no_finding(seed):
    rng = np.random.default_rng(seed)
    task = random_task(rng, inputs=rng.integers(1, 4))
    starts = rng.normal(0, 2, (40, len(task.constraints)))
    how = {
        "learner": dy.MaxEnt(random_learner(rng, task).prior),
        "measure": ("log_odds", "accuracy")[seed % 2],
    }
    with watching():
        assert_same(ph.sweep(task, starts, compiled=True, **how), task, starts, **how)


def test_coasting_saves_steps_and_misses_no_later_peak(monkeypatch):
    task = dy.examples.shj(4)
    starts = dy.noisy_starts(task, 1, 600)
    with watching() as history:
        found = ph.sweep(task, starts, compiled=True)
    monkeypatch.setattr(sweep_jobs, "LEEWAY", 0.0)
    with watching() as strict_history:
        wanted = ph.sweep(task, starts, compiled=True)
    assert any(np.isinf(Notes.of(after).error_bound).any() for _, after in history)
    assert steps_in(history) < 0.75 * steps_in(strict_history)
    for name in (*FIELDS, "time", "abrupt", "certified"):
        np.testing.assert_allclose(getattr(found, name), getattr(wanted, name), atol=1e-10)


@given(seeds)
def test_the_blur_covers_the_error_of_coasting(seed):
    rng = np.random.default_rng(seed)
    task = random_task(rng, inputs=rng.integers(1, 4))
    start, book, model = rng.normal(0, 2, len(task.constraints)), Textbook(task), model_of(task)
    with watching() as history:
        ph.sweep(task, [start], compiled=True, until=30)
    coasted = [after for _, after in history if 0 < Notes.of(after).error_bound[0] < np.inf]
    assume(coasted)
    last = coasted[-1]
    state = engine.packing(model.compact, False).unpack(last.state[:, 0], model.states(start))
    error = book.gradient(model.weights(state, start)) - book.gradient(
        book.weights(start, last.time)[0]
    )
    assert np.linalg.norm(book.d) * np.linalg.norm(error) < Notes.of(last).error_bound[0]


def test_coasting_does_not_cost_a_certificate_that_comes_just_in_time():
    start, book = [6, -6, 0, 0], Textbook(FOUR)
    peak = ph.find_peak(FOUR, start)

    def excess(t):
        speed = np.linalg.norm(book.gradient(book.weights(start, [t])[0]))
        return np.linalg.norm(book.d) * speed - peak.rate

    moment = brentq(excess, peak.time, 100)
    with watching():
        found = [ph.sweep(FOUR, [start], until=moment + x, compiled=True) for x in (-1e-6, 1e-6)]
    assert [each.certified[0] for each in found] == [False, True]


def test_stretched_steps_are_few_and_true():
    task = dy.examples.five_features()
    starts = dy.noisy_starts(task, 0.5, 3)
    wanted = [Textbook(task).weights(start, [100]) for start in starts]
    with watching() as history:
        np.testing.assert_allclose(
            dy.ensemble(task, starts, times=[100], compiled=True).weights, wanted, atol=5e-8, rtol=0
        )
    # At this task's greatest decay rate, 3.2, a plain series of that order is stable only to 1.9.
    assert steps_in(history) / len(starts) < 0.75 * 100 / 1.9
    np.testing.assert_allclose(
        dy.ensemble(task, starts, times=[100], compiled=True).weights, wanted, atol=5e-8, rtol=0
    )


@pytest.mark.parametrize("size", [1e-5, 1, 1e5])
@pytest.mark.parametrize("kind", ["plain", "prior", "hidden", "harmonies"])
def test_single_precision_keeps_five_digits_at_any_scale(kind, size):
    rng = np.random.default_rng(1)
    like = FOUR if kind == "harmonies" else random_task(rng, hidden=kind == "hidden")
    task = dy.Task.from_scores(
        like.scores * size, training=like.frequencies, inputs=like.inputs, overt=like.overt
    )
    model = model_of(task, dy.MaxEnt(dy.GaussianPrior(0, 0.1 / size) if kind == "prior" else None))
    flow = engine.packing(model.compact, False).flow
    assert (flow.metric is not None) == (kind == "harmonies")
    states = engine.packing(model.compact, False).pack(
        model.states(rng.normal(0, 1 / size, (3, len(task.constraints)))).T
    )
    with jax.enable_x64(True):
        arrays = jax.tree.map(jax.numpy.asarray, (flow, states, 0.3 / model.scale.steepness))
        found = precision.expand(*arrays[:2], 7, arrays[2]).velocity
    for term, wanted in zip(found, flow.expand(states, 7).velocity, strict=True):
        assert np.abs(np.asarray(term) - wanted).max() < 1e-5 * np.abs(wanted).max()


@pytest.mark.parametrize("shape", [(1, 2), (3, 40)])
def test_fused_and_untuned_kernels_agree(shape, monkeypatch):
    rng = np.random.default_rng(2)
    task = dy.Task.from_scores(
        rng.normal(size=shape), training=np.arange(shape[1]) % 3 + 0.5
    ).with_test("most_frequent")
    starts = dy.noisy_starts(task, 2, 500)
    fused = ph.sweep(task, starts)
    assert_same(fused, task, starts[:20])
    monkeypatch.setattr(compiled_lanes, "TUNED", False)
    monkeypatch.setattr(compiled_lanes, "_DRAINS", {False: compiled_lanes._compiled(False)})
    np.testing.assert_allclose(ph.sweep(task, starts).rate, fused.rate, atol=1e-8)


def test_a_tall_task_runs_in_narrow_blocks():
    rng = np.random.default_rng(3)
    task = dy.Task.from_scores(rng.normal(size=(3, 20_000)), legal=range(5))
    starts = dy.noisy_starts(task, 1, 20)
    model = model_of(task)
    assert engine.choose_engine(model, len(starts), None, model.measure("log_odds")).width == 4
    assert_same(ph.sweep(task, starts), task, starts[:4])
    found = dy.ensemble(task, starts, times=[20]).weights[7]
    np.testing.assert_allclose(found, Textbook(task).weights(starts[7], [20]), atol=1e-7)


def test_overlapping_sweeps_leave_blas_as_they_found_it():
    first_began, second_began, first_ended = (threading.Event() for _ in range(3))

    def first(_):
        first_began.set()
        assert second_began.wait(30)

    def second(_):
        second_began.set()
        assert first_ended.wait(30)

    with (
        threadpool_limits(2, "blas"),
        patch.object(parallel, "cores", lambda: 2),
        ThreadPoolExecutor(2) as pool,
    ):
        before = [each["num_threads"] for each in threadpool_info()]
        one = pool.submit(list, parallel.run_jobs(first, [0], None))
        assert first_began.wait(30)
        other = pool.submit(list, parallel.run_jobs(second, [0], None))
        one.result(), first_ended.set(), other.result()
        assert [each["num_threads"] for each in threadpool_info()] == before


def test_the_users_own_jax_does_not_disturb_ours():
    task, start = dy.examples.shj(4), np.linspace(-1, 1, 27)
    floor = dy.MaxEnt(nonnegative=True)
    kept = [jax.jit(dy.vector_field(task, learner=x).rhs) for x in (None, floor)]
    assert [rhs(0.0, start).dtype for rhs in kept] == ["float32"] * 2
    with (
        jax.numpy_dtype_promotion("strict"),
        jax.numpy_rank_promotion("raise"),
        jax.debug_nans(True),
    ):
        for learner in None, floor:
            found = ph.sweep(task, [abs(start)], learner=learner, compiled=True)
            assert_same(found, task, [abs(start)], learner=learner)
        runs = [dy.simulate(task, updates=5, runs=2, compiled=x).weights for x in (True, False)]
    np.testing.assert_allclose(*runs, atol=1e-12)
