"""The model of responses as a careful user would script it, for two phases of classification.

With two categories only the difference of their weights matters, so that is the state.
"""

from itertools import product

import numpy as np
import pandas as pd
from scipy.integrate import solve_ivp
from scipy.optimize import minimize
from scipy.special import expit

STIMULI = np.array([*product((0, 1), repeat=3)])
MATCHES = np.array(
    [((c == STIMULI) | (c == 2)).all(axis=1) for c in map(np.array, product(range(3), repeat=3))],
    dtype=float,
)


class ResponseScript:
    def __init__(self, path):
        table = pd.read_csv(path)
        self.person = pd.factorize(table.participant, sort=True)[0]
        self.phase, self.trial = table.phase.to_numpy() - 1, table.trial.to_numpy() - 1
        self.stimulus = (4 * table.f1 + 2 * table.f2 + table.f3).to_numpy()
        self.people = self.person.max() + 1
        self.targets = np.zeros((2, self.people, 8))
        self.targets[self.phase, self.person, self.stimulus] = table.category
        self.ends = np.zeros((2, self.people), int)
        np.maximum.at(self.ends, (self.phase, self.person), self.trial + 1)
        self.sign = np.where(table.category == table.correct, 1.0, -1.0)  # of the answer given

    def log_likelihoods(self, rate, lapse, carry_over):
        """Each person's. All are stacked in one solve."""
        start, logits = np.zeros((self.people, 27)), np.empty(len(self.sign))
        rate = np.reshape(rate, (-1, 1))
        for phase, (target, ends) in enumerate(zip(self.targets, self.ends, strict=True)):

            def field(n, w, target=target):
                return (
                    rate / 4 * (target - expit(w.reshape(-1, 27) @ MATCHES)) @ MATCHES.T
                ).ravel()

            options = {"t_eval": np.arange(ends.max() + 1), "rtol": 1e-8, "atol": 1e-8}
            path = solve_ivp(field, (0, ends.max()), start.ravel(), "DOP853", **options).y
            path, now = path.reshape(self.people, 27, -1), self.phase == phase
            weights = path[self.person[now], :, self.trial[now]]
            logits[now] = np.einsum("nc,cn->n", weights, MATCHES[:, self.stimulus[now]])
            start = carry_over * path[np.arange(self.people), :, ends]
        return np.bincount(self.person, np.log((1 - lapse) * expit(self.sign * logits) + lapse / 2))

    def fit(self):
        """L-BFGS-B by finite differences. It gives the three parameters, and the log-likelihood."""
        found = minimize(
            lambda x: -self.log_likelihoods(np.exp(x[0]), *x[1:]).sum(),
            [np.log(0.1), 0.1, 0.0],
            method="L-BFGS-B",
            bounds=[(-8, 3), (1e-9, 0.99), (-2, 2)],
        )
        return np.exp(found.x[0]), *found.x[1:], -found.fun

    def individual_fitter(self):
        """L-BFGS-B on `vmap` of diffrax with its adjoint. It gives the log-likelihood."""
        import diffrax
        import jax
        import jax.numpy as jnp

        shape = 2, self.people, self.ends.max() + 1
        signs, shown = np.zeros(shape), np.zeros(shape, int)
        signs[self.phase, self.person, self.trial] = self.sign
        shown[self.phase, self.person, self.trial] = self.stimulus

        def curve(rate, lapse, start, target, end, sign, stimulus):
            path = diffrax.diffeqsolve(
                diffrax.ODETerm(
                    lambda n, w, _: rate / 4 * MATCHES @ (target - jax.nn.sigmoid(w @ MATCHES))
                ),
                diffrax.Tsit5(),
                0.0,
                end * 1.0,
                None,
                start,
                saveat=diffrax.SaveAt(dense=True, t1=True),
                stepsize_controller=diffrax.PIDController(1e-6, 1e-6),
                max_steps=256,
            )
            weights = jax.vmap(path.evaluate)(jnp.minimum(jnp.arange(shape[2]), end) * 1.0)
            logits = (weights * jnp.asarray(MATCHES.T)[stimulus]).sum(axis=1)
            chances = (1 - lapse) * jax.nn.sigmoid(sign * logits) + lapse / 2
            return (abs(sign) * jnp.log(chances)).sum(), path.ys[0]

        @jax.jit
        @jax.value_and_grad
        def loss(x):
            start, total = jnp.zeros((self.people, 27)), 0.0
            for data in zip(self.targets, self.ends, signs, shown, strict=True):
                axes = 0, None, 0, 0, 0, 0, 0
                heights, last = jax.vmap(curve, axes)(jnp.exp(x[2:]), x[0], start, *data)
                start, total = x[1] * last, total - heights.sum()
            return total

        def fit():
            first = [0.1, 0.0, *[np.log(0.1)] * self.people]
            bounds = [(1e-9, 0.99), (-1, 1), *[(-8, 2)] * self.people]
            with jax.enable_x64(True):
                return -minimize(loss, first, jac=True, method="L-BFGS-B", bounds=bounds).fun

        return fit
