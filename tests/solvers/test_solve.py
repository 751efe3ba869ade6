"""`solve` and its derivatives, against another solver and finite differences; and other methods."""

import numpy as np
import pytest
from cases import Textbook, random_task
from scipy.integrate import Radau, solve_ivp

import dynamics as dy

jax, diffrax = pytest.importorskip("jax"), pytest.importorskip("diffrax")
FOUR = dy.examples.four_candidates()


def test_every_derivative_at_zero_weights():
    task = random_task(np.random.default_rng(3), constraints=3)
    book = Textbook(task)

    def plain(x):
        start, rho, (t, mean, sd) = x[:3], x[3:6], x[6:]

        def field(_, w):
            return rho * (book.gradient(w) + (mean - w) / (sd**2 * task.tokens))

        end = solve_ivp(field, (0, t), start, "DOP853", rtol=1e-12, atol=1e-13).y[:, -1]
        return book.accuracy(start) + book.accuracy(end)

    def ours(x):
        learner = dy.MaxEnt(dy.GaussianPrior(x[7], x[8]), plasticity=x[3:6])
        return dy.solve(task, x[:3], [0, x[6]], learner=learner).accuracy.sum()

    x = np.array([0, 0, 0, 1, 0, 2, 3, 0.5, 0.4])
    with jax.enable_x64(True):
        value, gradient = jax.jit(jax.value_and_grad(ours))(x)
    assert float(value) == pytest.approx(plain(x), abs=1e-7)
    wanted = [(plain(x + h) - plain(x - h)) / 2e-5 for h in 1e-5 * np.eye(9)]
    np.testing.assert_allclose(gradient, wanted, atol=1e-6)


@pytest.mark.parametrize(("double", "error"), [(True, 1e-6), (False, 5e-3)])
def test_a_plateau_in_the_users_precision(double, error):
    starts, times = np.array([[60.0, -60, 0, 0], [0, 0, 0, 0]]), [0, 100, 120, 125, 300]
    with jax.enable_x64(double):
        found = jax.vmap(lambda start: dy.solve(FOUR, start, times))(starts)
    assert found.weights.dtype == (np.float64 if double else np.float32)
    book = Textbook(FOUR)
    for k, start in enumerate(starts):
        weights = book.weights(start, times)
        p = np.array([*map(book.probabilities, weights)])
        np.testing.assert_allclose(np.array(found.log_odds)[k], weights @ book.d, atol=error)
        np.testing.assert_allclose(np.array(found.production)[k], p[:, :2].sum(1), atol=error)
        likelihood = np.log(p) @ FOUR.training
        np.testing.assert_allclose(np.array(found.log_likelihood)[k], likelihood, atol=error)


def test_a_stiff_task_reaches_its_optimum():
    task = dy.Task.from_scores([[1000, 0, 0], [0, 0.1, 0]], training=[1, 2, 4])
    with jax.enable_x64(True):
        weights = np.array(dy.solve(task, None, [1e6]).weights)[0]
    np.testing.assert_allclose(weights * [1000, 0.1], np.log([1 / 4, 2 / 4]), atol=1e-6)


def test_a_floor_is_refused():
    with pytest.raises(ValueError, match="floor"):
        dy.solve(FOUR, None, [1], learner=dy.MaxEnt(nonnegative=True))


def test_eulers_method_is_the_batch_rule():
    book, w = Textbook(FOUR), np.array([6.0, -6, 0, 0])
    found = dy.integrate(FOUR, w, times=[150], method=diffrax.Euler(), step=0.25).weights[0]
    for _ in range(600):
        w = w + 0.25 * book.gradient(w)
    np.testing.assert_allclose(found, w, atol=1e-9)
    with pytest.raises(ValueError, match="needs step="):
        dy.integrate(FOUR, method=diffrax.Euler())


def test_a_scipy_class_is_a_method():
    run = dy.integrate(FOUR, [6, -6, 0, 0], times=[20], method=Radau)
    np.testing.assert_allclose(run.weights, Textbook(FOUR).weights([6, -6, 0, 0], [20]), atol=1e-7)
    assert run.stats["jacobians"]
