"""The Taylor method as a diffrax solver."""

from __future__ import annotations

from typing import Any, ClassVar

import diffrax

from ..model import Expansion, Flow
from ..util import Array, antiderivative, polynomial
from . import mixed_precision
from .taylor_step import ORDER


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

    degree: int = ORDER  # of the velocity's series
    unit: Any = None  # of time; if it is given, the later terms are in single precision

    def order(self, terms: Any) -> int:
        return self.degree + 1

    def init(self, terms: Any, t0: Any, t1: Any, y0: Array, args: Flow) -> None:
        return None

    def func(self, terms: Any, t0: Any, y0: Array, args: Flow) -> Array:
        return args.velocity(y0)

    def step(
        self, terms: Any, t0: Any, t1: Any, y0: Array, args: Flow, solver_state: Any, made_jump: Any
    ) -> tuple[Any, Any, dict[str, Any], None, Any]:
        if self.unit is None:
            series = args.expand(y0, self.degree)
        else:
            series = mixed_precision.expand(args, y0, self.degree, self.unit)
        y1 = _Interpolation(t0, t1, series).evaluate(t1)
        error = series.velocity[-1] * (t1 - t0) ** self.order(terms) / self.order(terms)
        return y1, error, {"series": series}, None, diffrax.RESULTS.successful
