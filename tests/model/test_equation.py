import numpy as np
import pytest
from cases import Textbook, poster_task, random_learner, random_task, seeds
from hypothesis import given
from scipy import sparse
from scipy.optimize import approx_fprime

import dynamics as dy
import phase as ph
from dynamics.model import layout, measures

TIMES = [0, 0.5, 3, 20]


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
    diffrax, jax = map(pytest.importorskip, ["diffrax", "jax"])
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
    monkeypatch.setattr(layout, "SMALL", 0)
    thin = dy.Task.from_scores(sparse.csr_array(scores), **options)
    assert sparse.issparse(layout.layout_of(thin).flow.scores)
    np.testing.assert_allclose(answers(thin), wanted, rtol=1e-4, atol=1e-7)


@pytest.mark.parametrize("sd", [1, 300])
def test_many_pairs_are_convolved_as_if_listed(monkeypatch, sd):
    rng = np.random.default_rng(0)
    scores, start = rng.normal(size=(4, 90)), rng.normal(0, sd, 4)
    options = {"training": rng.poisson(0.7, 90), "inputs": np.arange(90) // 85}

    def answers():
        task = dy.Task.from_scores(scores, **options)
        run = dy.integrate(task, start, times=TIMES)
        turns = ph.inflections(task, start, measure="accuracy", until=3)
        return task, [*run.accuracy, *run.accuracy_rate, *(point.rate for point in turns)]

    listed = answers()[1]
    monkeypatch.setattr(measures, "MOST_LISTED", 5)
    task, summed = answers()
    assert dy.integrate(task, times=[0]).model.measure("accuracy").convolved
    np.testing.assert_allclose(summed, listed, atol=1e-9)
