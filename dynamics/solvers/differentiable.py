"""The flow and its read-outs as a pure JAX function."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from ..model import MaxEnt, Prior, WeightSpace, model_of, per_constraint
from ..tasks import Task
from ..util import Array, checks, is_sparse, is_traced


class Solution(NamedTuple):
    """What `solve` gives: JAX arrays with time on their first axis.

    Attributes
    ----------
    times, weights, log_likelihood
        As for `Curves`.
    log_odds, rate, accuracy, accuracy_rate, production, production_rate
        Each measure and its rate. Production is None if the test has held-out items.

    Examples
    --------
    >>> import dynamics as dy
    >>> "production" in dy.Solution._fields
    True
    """

    times: Array
    weights: Array
    log_likelihood: Array
    log_odds: Array
    rate: Array
    accuracy: Array
    accuracy_rate: Array
    production: Array | None = None
    production_rate: Array | None = None


def solve(
    task: Task,
    start: Any,
    times: Any,
    *,
    learner: MaxEnt | None = None,
    solver: Any = None,
    adjoint: Any = None,
    rtol: float | None = None,
    atol: float | None = None,
    max_steps: int = 16_384,
) -> Solution:
    """Follow one learner, in a function that JAX can `jit`, `vmap` and `grad`.

    It is differentiable in the start, the times, the plasticities and the prior's mean and sd. It
    computes in your program's precision, which is single unless you turn on JAX's 64-bit mode.

    Parameters
    ----------
    task
        What is to be learned.
    start
        The weights at t = 0: an array, a mapping from constraint names with the rest 0, or None.
    times
        When to report, in increasing order.
    learner
        It may have a prior and plasticities. A floor is refused, as its kinks have no derivative.
    solver, adjoint
        diffrax's. The defaults are ``Kvaerno5()``, which copes with stiffness, and
        ``RecursiveCheckpointAdjoint()``.
    rtol, atol
        By default 1e-9 in double precision, and 1e-5 in single.
    max_steps
        More than this is an error.

    Returns
    -------
    Solution
        The weights and the curves.

    Examples
    --------
    >>> import dynamics as dy
    >>> task = dy.examples.four_candidates()
    >>> round(float(dy.solve(task, [6, -6, 0, 0], [10.0]).accuracy[0]), 2)
    0.61
    """
    import jax.numpy as jnp

    from ..util.jax_settings import for_user
    from .diffrax_steps import weights_at

    model, learner = model_of(task, MaxEnt(plasticity=1), reduce=False), learner or MaxEnt()
    if not isinstance(learner, MaxEnt) or learner.nonnegative:
        raise ValueError("solve takes a MaxEnt learner with no floor; use integrate or simulate")
    measures = [*map(model.measure, model.measure_names)]
    if is_sparse(model.flow.scores) or any(getattr(x, "convolved", ()) for x in measures):
        raise ValueError("this task is too large for solve; use integrate")
    if not is_traced(start):
        start = task.weights(start)
    if not is_traced(times):
        times = checks.moments(times)
    start, times = per_constraint(task, start, "start", 0.0), jnp.atleast_1d(jnp.asarray(times))

    dtype = jnp.result_type(float, start.dtype if is_traced(start) else float)
    start, times = (jnp.asarray(x, dtype) for x in (start, times))
    flow, measures = for_user((model.compact, measures), dtype)
    if learner.prior is not None:
        prior = Prior(*(jnp.asarray(x, dtype)[:, None] for x in learner.prior.pull(task)))
        flow = flow._replace(prior=prior)
    if (rho := learner.rates(task)) is not None:
        flow = flow._replace(plasticity=jnp.asarray(rho, dtype)[:, None])
    usual = 1e-9 if dtype == np.float64 else 1e-5
    tolerances = rtol or usual, atol or usual
    weights = weights_at(WeightSpace(flow), start, times, solver, adjoint, tolerances, max_steps)

    at = flow.at(weights.T)
    curves = (
        x for reading in (m.read(at) for m in measures) for x in (reading.value, *reading.rate)
    )
    every_candidate = for_user(model.flow, dtype)
    likelihood = every_candidate.log_likelihood(every_candidate.at(weights.T))
    return Solution(times, weights, likelihood, *curves)
