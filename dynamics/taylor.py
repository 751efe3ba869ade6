"""The Taylor method as a diffrax solver, and its compiled loop over lanes."""

from functools import partial
from typing import Any, ClassVar

import diffrax
import jax
import numpy as np

from .arrays import Array, Floats, antiderivative, polynomial
from .flow import Expansion, Flow
from .lanes import ORDER, Lanes, Problem, step, unpacked


class _Interpolation(diffrax.AbstractLocalInterpolation):
    t0: Any  # type: ignore[misc]
    t1: Any  # type: ignore[misc]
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


# NaN need not pass through min and max: a lane that has one keeps it in its state.
@partial(jax.jit, compiler_options={"xla_cpu_enable_fast_min_max": True})
def _advance(problem: Problem, blocks: Array, used: Array, count: Array) -> Array:
    def unfinished(loop: tuple[Array, Lanes]) -> Array:
        return (loop[0] < count) & (loop[1].live.max() > 0)

    def one_step(loop: tuple[Array, Lanes]) -> tuple[Array, Lanes]:
        taken, lanes = loop
        dense = Taylor().step(None, 0.0, 1.0, lanes.state, problem.flow, None, False)[2]
        return taken + 1, step(problem, lanes, dense["series"])

    def one_block(k: Array, blocks: Array) -> Array:
        _, lanes = jax.lax.while_loop(
            unfinished, one_step, (0, unpacked(blocks[:, k], problem.flow))
        )
        return blocks.at[:, k].set(lanes.packed(), mode="promise_in_bounds")

    return jax.lax.fori_loop(0, used, one_block, blocks)


def advance(problem: Problem, rows: Floats, count: int, blocks: int, width: int) -> Floats:
    """Up to `count` steps of packed lanes. The compiled shape is fixed, whatever their number."""
    size = rows.shape[1]
    used = -(-size // width)
    padded = np.empty((len(rows), blocks * width))
    padded[:, :size], padded[:, size : used * width] = rows, rows[:, :1]
    with jax.enable_x64(True), jax.numpy_rank_promotion("allow"):
        result = _advance(problem, padded.reshape(-1, blocks, width), used, count)
        return np.asarray(result).reshape(padded.shape)[:, :size]


def on_gpu() -> bool:
    return jax.default_backend() != "cpu"
