"""What a careful user would write by hand, with SciPy or with diffrax."""

import numpy as np
from scipy.integrate import solve_ivp
from scipy.optimize import minimize


class Script:
    """Candidates must be in order of input."""

    def __init__(self, task):
        self.C, self.target, self.index = task.scores, task.training, task.input_index
        self.firsts = np.unique(self.index, return_index=True)[1]
        self.mass = np.bincount(self.index, self.target)[self.index]
        self.observed = self.C @ self.target
        self.d = self.C @ (task.test.positive - task.test.negative)
        self.pull, self.tokens = self.d @ self.C, task.tokens

    def total(self, x):
        return x.sum() if len(self.firsts) == 1 else np.add.reduceat(x, self.firsts)[self.index]

    def probabilities(self, w):
        h = w @ self.C
        top = h.max() if len(self.firsts) == 1 else np.maximum.reduceat(h, self.firsts)[self.index]
        odds = np.exp(h - top)
        return odds / self.total(odds)

    def gradient(self, t, w):
        return self.observed - self.C @ (self.mass * self.probabilities(w))

    def peak_rate(self, start):
        """DOP853 to t = 100, with an event at each maximum of the rate."""

        def acceleration(t, w):
            p = self.probabilities(w)
            fitness = (self.observed - self.C @ (self.mass * p)) @ self.C
            return -self.pull @ (self.mass * p * (fitness - self.total(p * fitness)))

        acceleration.direction = -1
        options = {"method": "DOP853", "events": acceleration, "rtol": 1e-8, "atol": 1e-8}
        found = solve_ivp(self.gradient, (0, 100), start, **options)
        return max(0, *(self.d @ self.gradient(0, w) for w in (start, *found.y_events[0])))

    def fit(self, sd, tolerance):
        """L-BFGS-B with an analytic gradient, under a prior."""
        stiffness = 1 / (sd**2 * self.tokens)

        def loss(w):
            p = self.probabilities(w)
            value = stiffness * (w @ w) / 2 - self.target @ np.log(p)
            return value, self.C @ (self.mass * p) - self.observed + stiffness * w

        options = {"gtol": tolerance, "ftol": 0, "maxiter": 10_000}
        return minimize(loss, np.zeros(len(self.C)), jac=True, method="L-BFGS-B", options=options).x
