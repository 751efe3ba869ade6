"""What only the compiled engine does."""

import logging
from concurrent.futures import Executor, Future

import numpy as np
import pytest
from cases import assert_same, random_task

import dynamics as dy
import phase as ph
from dynamics.batch.euler_transform import euler_series
from dynamics.batch.harmony_coordinates import HarmonyScores, lane_coordinates
from dynamics.model import model_of

jax = pytest.importorskip("jax")
from dynamics.batch import jax_loop, mixed_precision, xla_options  # noqa: E402

FOUR = dy.examples.four_candidates()


def test_a_new_task_or_count_does_not_recompile(caplog):
    def compilations(task, count):
        caplog.clear()
        with jax.log_compiles(), caplog.at_level(logging.WARNING), ThisThread() as executor:
            ph.sweep(task, dy.noisy_starts(task, 1, count), executor=executor)
        return sum("Compiling" in message for message in caplog.messages)

    rng = np.random.default_rng(0)
    tasks = [dy.Task.from_scores(rng.normal(size=(3, 11)), legal=[k]) for k in range(3)]
    assert compilations(tasks[0], 300) > 0
    assert [compilations(tasks[1], 700), compilations(tasks[2], 9000)] == [0, 0]


class ThisThread(Executor):
    """JAX's settings are each thread's own."""

    def submit(self, work, job):
        (future := Future()).set_result(work(job))
        return future


def test_the_block_shape_for_a_gpu_gives_the_same_answers(monkeypatch):
    starts = dy.noisy_starts(FOUR, 1, 300)
    wanted = ph.sweep(FOUR, starts, until=3)
    monkeypatch.setattr(xla_options, "on_gpu", lambda: True)
    np.testing.assert_allclose(ph.sweep(FOUR, starts, until=3).rate, wanted.rate)


@pytest.fixture
def forgetful():
    """What was found out about XLA is forgotten before and after."""
    caches = xla_options.compiler_options, xla_options.can_fuse, jax_loop._compiled
    for each in caches:
        each.cache_clear()
    yield
    for each in caches:
        each.cache_clear()


@pytest.mark.parametrize("lost", ["option", "mark"])
def test_a_change_in_xla_costs_only_time_and_is_said(lost, monkeypatch, forgetful):
    if lost == "option":
        monkeypatch.setitem(xla_options.OPTIONS, "xla_cpu_renamed_since", True)
    else:
        monkeypatch.setattr(xla_options, "ONE_KERNEL", {})
    starts = dy.noisy_starts(FOUR, 2, 300)
    with pytest.warns(UserWarning, match="may be slower"):
        assert_same(ph.sweep(FOUR, starts), FOUR, starts[:20])


@pytest.mark.parametrize("shape", [(1, 2), (3, 40)])
def test_fused_kernels_of_extreme_shapes(shape):
    rng = np.random.default_rng(2)
    task = dy.Task.from_scores(rng.normal(size=shape), training=np.arange(shape[1]) % 3 + 0.5)
    starts = dy.noisy_starts(task, 2, 500)
    assert_same(ph.sweep(task, starts), task, starts[:20])


@pytest.mark.parametrize("size", [1e-5, 1, 1e5])
@pytest.mark.parametrize("kind", ["plain", "prior", "hidden", "harmonies"])
def test_single_precision_keeps_five_digits_at_any_scale(kind, size):
    rng = np.random.default_rng(1)
    like = FOUR if kind == "harmonies" else random_task(rng, hidden=kind == "hidden")
    task = dy.Task.from_scores(
        like.scores * size, training=like.frequencies, inputs=like.inputs, overt=like.overt
    )
    model = model_of(task, dy.MaxEnt(dy.GaussianPrior(0, 0.1 / size) if kind == "prior" else None))
    coordinates = lane_coordinates(model)
    assert isinstance(coordinates.flow.scores, HarmonyScores) == (kind == "harmonies")
    weights = rng.normal(0, 1 / size, (3, len(task.constraints)))
    flow, states = coordinates.flow, coordinates.from_states(model.states(weights).T)
    rho = np.full(3, 3 / model.scale.steepness)
    with jax.enable_x64(True):
        arrays = jax.tree.map(jax.numpy.asarray, (flow, states, rho))
        found = [*map(np.asarray, euler_series(*arrays, mixed_precision.narrow))]
    wanted = euler_series(flow, states, rho, None)
    assert found[-1].dtype == "float32"
    assert np.abs(np.subtract(found, wanted)).max() < 1e-5 * np.abs(wanted).max()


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
