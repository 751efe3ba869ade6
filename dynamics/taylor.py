"""The Taylor method as a diffrax solver, and its compiled loop over lanes."""

from functools import partial
from typing import Any, ClassVar

import diffrax
import jax

from .arrays import Array, antiderivative, polynomial
from .flow import Expansion, Flow
from .lanes import ORDER, Lanes, Problem, step


class _Interpolation(diffrax.AbstractLocalInterpolation):
    t0: Any
    t1: Any
    series: Expansion

    def evaluate(self, t0: Any, t1: Any = None, left: bool = True) -> Array:
        if t1 is not None:
            return self.evaluate(t1) - self.evaluate(t0)
        return polynomial(antiderivative(self.series.weights, self.series.velocity), t0 - self.t0)


class Taylor(diffrax.AbstractAdaptiveSolver):
    """Steps a `Flow`, given as ``args``, by its Taylor series.

    One softmax serves the whole step, where Tsit5 takes six, and the series is also the dense
    output. It does not depend on the step's length, so each lane can choose its own afterwards.
    """

    term_structure: ClassVar = diffrax.ODETerm
    interpolation_cls: ClassVar = _Interpolation

    def order(self, terms: Any) -> int:
        return ORDER + 1

    def init(self, terms: Any, t0: Any, t1: Any, y0: Array, args: Flow) -> None:
        return None

    def func(self, terms: Any, t0: Any, y0: Array, args: Flow) -> Array:
        return args.velocity(y0)

    def step(
        self, terms: Any, t0: Any, t1: Any, y0: Array, args: Flow, solver_state: Any, made_jump: Any
    ) -> tuple[Any, Any, dict[str, Any], None, Any]:
        series = args.expand(y0, ORDER)
        y1 = _Interpolation(t0, t1, series).evaluate(t1)
        error = series.velocity[-1] * (t1 - t0) ** (ORDER + 1) / (ORDER + 1)
        return y1, error, {"series": series}, None, diffrax.RESULTS.successful


def _expand(flow: Flow, states: Array) -> Expansion:
    return Taylor().step(None, 0.0, 1.0, states, flow, None, False)[2]["series"]


@jax.jit
def _advance(problem: Problem, lanes: Lanes, count: Array) -> Lanes:
    return jax.lax.fori_loop(
        0, count, lambda _, now: step(problem, now, _expand(problem.flow, now[: problem.size])), lanes
    )
