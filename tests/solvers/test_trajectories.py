import subprocess
import sys

import diffrax
import jax
import numpy as np
import pytest
from cases import Textbook, poster_task, random_learner, random_task, seeds
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from scipy.optimize import approx_fprime
from scipy.special import lambertw

import dynamics as dy
import phase as ph
from dynamics.batch.taylor import Taylor
from dynamics.model import layout as geometry
from dynamics.model import measures
from dynamics.solvers import driver as stepping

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


@given(seeds)
def test_proposition_1(seed):
    """The likelihood rises at the rate ‖g‖², and the speed never grows."""
    rng = np.random.default_rng(seed)
    task = random_task(rng)
    run = dy.integrate(task, rng.normal(0, 3, len(task.constraints)), until=30)
    speed = np.linalg.norm(run.velocity, axis=1)
    assert np.diff(speed).max() < 1e-9
    slope = np.diff(run.at([0.999, 1.001]).log_likelihood)[0] / 0.002
    assert slope == pytest.approx(np.sum(run.at(1).velocity ** 2), rel=1e-4, abs=1e-9)


@given(seeds)
def test_the_speed_never_grows_under_a_prior_or_a_floor(seed):
    rng = np.random.default_rng(seed)
    task = random_task(rng)
    start = rng.exponential(1, len(task.constraints))
    run = dy.integrate(
        task, start, times=np.linspace(0, 20, 200), learner=random_learner(rng, task)
    )
    assert np.diff(np.linalg.norm(run.velocity, axis=1)).max() < 1e-8


@given(seeds)
def test_proposition_2(seed):
    """From zero, in the poster's experiment, α = (n − k)/n and the rate is greatest at first."""
    task = poster_task(np.random.default_rng(seed))
    if np.linalg.norm(Textbook(task).d) > 1e-9:
        assert dy.premise(task) == pytest.approx(np.mean(task.training == 0))
    rate = dy.integrate(task, until=50).rate
    assert np.abs(rate).max() <= rate[0] + 1e-10
    assert not ph.find_peak(task).abrupt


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


@pytest.mark.parametrize(
    "method", ["DOP853", "RK45", "Radau", "BDF", diffrax.Tsit5(), diffrax.Kvaerno5()]
)
@pytest.mark.parametrize("floor", [False, True])
def test_other_solvers_agree(method, floor):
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
    monkeypatch.setattr(stepping, "MAX_STEPS", 300)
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


@given(seeds)
def test_jacobians_match_differences(seed):
    rng = np.random.default_rng(seed)
    task = random_task(rng, hidden=seed % 2)
    start = rng.exponential(1, len(task.constraints)) + 0.01
    for field in (
        dy.vector_field(task, "replicator"),
        dy.vector_field(task, learner=random_learner(rng, task)),
    ):
        y = field.state(start)
        wanted = approx_fprime(y, lambda y, field=field: field.rhs(0, y))
        np.testing.assert_allclose(field.jacobian(0, y), wanted, atol=1e-5)


@pytest.mark.parametrize("coordinates", ["weights", "replicator"])
def test_fields_can_be_jitted_differentiated_and_given_to_diffrax(coordinates):
    task = random_task(np.random.default_rng(1), constraints=3)
    field, start = dy.vector_field(task, coordinates), [1.0, -1.0, 0.5]
    y, controller = field.state(start), diffrax.PIDController(1e-9, 1e-9)
    with jax.enable_x64(True):
        np.testing.assert_allclose(
            jax.jit(jax.jacfwd(field.rhs, 1))(0.0, y), field.jacobian(0, y), atol=1e-12
        )
        np.testing.assert_allclose(
            jax.jit(field.jacobian)(0.0, y), field.jacobian(0, y), atol=1e-12
        )
        term = diffrax.ODETerm(field.rhs)
        end = diffrax.diffeqsolve(
            term, diffrax.Tsit5(), 0, 3, None, y, stepsize_controller=controller
        ).ys[0]
    np.testing.assert_allclose(end, field.state(Textbook(task).weights(start, [3])[0]), atol=1e-6)


def test_the_taylor_step_is_a_diffrax_solver():
    start, term = (
        np.array([[2.0], [-2], [0], [0]]),
        diffrax.ODETerm(lambda t, y, flow: flow.velocity(y)),
    )
    with jax.enable_x64(True):
        options = {
            "args": FOUR.geometry.flow,
            "stepsize_controller": diffrax.PIDController(1e-9, 1e-9),
        }
        end = diffrax.diffeqsolve(term, Taylor(), 0, 5, 0.1, start, **options).ys
    np.testing.assert_allclose(
        np.ravel(end), Textbook(FOUR).weights(start[:, 0], [5])[0], atol=1e-7
    )


@pytest.mark.parametrize(("weight", "marks"), [(37, 1), (100, 10), (1e6, 1)])
def test_large_weights_neither_overflow_nor_lose_probability(weight, marks):
    task = dy.Task.from_violations([[marks], [marks + 1], [2 * marks]], training=[0, 1, 0])
    run = dy.integrate(task, [weight], times=[0, 1])
    np.testing.assert_allclose(run.probabilities.sum(axis=1), 1)
    assert run.log_likelihood[0] == pytest.approx(-weight)
    assert run.weights[1, 0] == pytest.approx(weight - 1)  # the update has the right sign


def test_inputs_weigh_by_their_counts():
    task = dy.Task.from_violations([[1], [0], [0], [1]], training=[1, 0, 100, 0], inputs="aabb")
    assert dy.vector_field(task).rhs(0, [0.0])[0] == pytest.approx((100 - 1) / 101 / 2)


def test_sparse_scores_give_the_same_answers(monkeypatch):
    rng = np.random.default_rng(0)
    scores = rng.poisson(0.4, (6, 40)) * 1.0
    scores[5] = scores[4]
    options = {"training": rng.poisson(0.5, 40), "inputs": np.arange(40) % 2}
    start, full = rng.normal(0, 2, 6), dy.Task.from_scores(scores, **options)

    def answers(task):
        best = dy.equilibrium(task)
        return [
            *(ph.find_peak(task, start, measure=m).rate for m in ("log_odds", "accuracy")),
            *ph.sweep(task, [start] * 9).rate,
            *dy.integrate(task, start, times=[1e4]).weights[0],
            *dy.integrate(task, start, times=[3], coordinates="replicator").weights[0],
            *dy.simulate(task, start, updates=20, runs=2).weights[1, -1],
            *best.probabilities,
            *best.rates,
            dy.bounds(task, 1).rate_gap,
        ]

    wanted = answers(full)
    monkeypatch.setattr(geometry, "SMALL", 0)
    thin = dy.Task.from_scores(sparse.csr_array(scores), **options)
    assert sparse.issparse(thin.geometry.flow.scores)
    np.testing.assert_allclose(answers(thin), wanted, rtol=1e-4, atol=1e-7)


@pytest.mark.parametrize("sd", [1, 300])
def test_crowds_of_pairs_are_summed_as_if_listed(monkeypatch, sd):
    rng = np.random.default_rng(0)
    scores, start = rng.normal(size=(4, 90)), rng.normal(0, sd, 4)
    options = {"training": rng.poisson(0.7, 90), "inputs": np.arange(90) // 85}

    def answers():
        task = dy.Task.from_scores(scores, **options)
        run = dy.integrate(task, start, times=TIMES)
        turns = ph.inflections(task, start, measure="accuracy", until=3)
        return task, [*run.accuracy, *run.accuracy_rate, *(point.rate for point in turns)]

    listed = answers()[1]
    monkeypatch.setattr(measures, "CROWDED", 5)
    task, summed = answers()
    assert dy.integrate(task, times=[0]).model.measure("accuracy").crowds
    np.testing.assert_allclose(summed, listed, atol=1e-9)


def test_light_work_loads_no_heavy_library_and_sweeps_leave_jax_alone():
    code = """
import sys, dynamics as dy, phase as ph
task = dy.examples.four_candidates()
ph.find_peak(task, [6, -6, 0, 0]), dy.integrate(task), ph.sweep(task, dy.noisy_starts(task, 3, 20))
assert not {"jax", "matplotlib", "pandas"} & set(sys.modules)
import jax
ph.sweep(task, dy.noisy_starts(task, 3, 20), compiled=True)
assert jax.numpy.ones(1).dtype == "float32"
"""
    subprocess.run([sys.executable, "-c", code], check=True)
