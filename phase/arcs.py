"""A learning curve as consecutive polynomial arcs, each with a known level of noise.

Both measures come through here, and so do `find_peak` and `inflections`. Polynomials show every
root, which a solver's events do not: they miss two sign changes inside one step.
"""

from collections.abc import Iterator
from itertools import groupby, islice
from typing import NamedTuple

import numpy as np

from dynamics import chebyshev
from dynamics.arrays import EPS, Floats, norms
from dynamics.collocation import NODES, opening_steps
from dynamics.model import RTOL, Gauge
from dynamics.stepping import Step, Stepper, Work, sample

STEPS_PER_ARC = 24
AMPLIFICATION = 200  # of noise, by differentiating an interpolant on an arc of length 1
MAX_SPLITS = 24


class Arc(NamedTuple):
    """The curve from `start` to `end`. Rows are its value, its rate and its acceleration."""

    start: float
    end: float
    samples: Floats  # at the Chebyshev nodes
    series: Floats
    noise: Floats
    final_speed: float
    steps: list[Step]
    stiff: bool

    def time(self, where: Floats) -> Floats:
        return self.start + (self.end - self.start) * where

    def zeros(self, row: int) -> Floats:
        """Where a row vanishes, as fractions of the arc."""
        return chebyshev.roots(self.series[row], self.noise[row] / 1000)

    def jump_from(self, before: "Arc") -> float:
        """The jump in the rate where this arc begins, as when a weight has just reached 0."""
        if self.steps[0].flow is before.steps[-1].flow:
            return 0.0
        jump = self.samples[1, 0] - before.samples[1, -1]
        return jump if abs(jump) > 30 * (self.noise[1] + before.noise[1]) else 0.0


def arcs(
    gauge: Gauge, state: Floats, until: float, rate_error: float, age: float = 0.0
) -> Iterator[Arc]:
    """The curve up to `until`, computed only as far as it is asked for.

    `rate_error` is the error allowed in the velocity at each step.
    """
    atol = max(rate_error / gauge.scale.steepness, 8 * EPS * (1 + np.abs(state).max()))
    for steps in _spans(gauge, state, until, atol, age):
        yield from _resolve(gauge, steps, steps[0].start, steps[-1].end, MAX_SPLITS)


def _spans(
    gauge: Gauge, state: Floats, until: float, atol: float, age: float
) -> Iterator[list[Step]]:
    """Runs of solver steps with no kink inside."""
    step = None
    for step in opening_steps(gauge.flow, gauge.scale, state, until, atol, age):
        yield [step]
    t, state = (0.0, state) if step is None else (step.end, step(np.array([step.end]))[:, 0])
    stepper = Stepper(gauge.flow, gauge.scale, "LSODA", RTOL, atol, Work())
    for _, smooth in groupby(stepper.steps(state, t, until), lambda s: s.origin):
        while steps := list(islice(smooth, STEPS_PER_ARC)):
            yield steps


def _resolve(
    gauge: Gauge, steps: list[Step], start: float, end: float, splits: int
) -> Iterator[Arc]:
    """One arc if a polynomial fits the curve down to its noise, and otherwise two halves."""
    grid, length, steepness = chebyshev.grid(NODES), end - start, gauge.scale.steepness
    states = sample(steps, start + length * grid.nodes)
    at = steps[0].flow.expand(states, 1)
    value, (rate, acceleration), haste = gauge.measure.read(at)
    velocity = at.velocity[0][:, -1]

    # The field multiplies the solver's error by the stiffness. On a long arc, differentiating
    # the path multiplies it by less.
    stiff = steepness * length > AMPLIFICATION
    if stiff:
        rate = (value - value[0]) @ grid.differentiate / length
        acceleration = rate @ grid.differentiate / length
        velocity = (states - states[:, :1]) @ grid.differentiate[:, -1] / length
    factor = AMPLIFICATION / length if stiff else steepness
    error = gauge.measure.gain * (steps[-1].atol + RTOL * np.abs(states[:, -1]).max())
    noise = error * np.array([1, factor, factor**2])

    samples = np.array([value, rate, acceleration])
    series = samples @ grid.to_series
    tails = chebyshev.tail(series)
    rough = tails[0] > 10 * noise[0] or (not stiff and tails[1] > 30 * noise[1])
    # A pair of candidates can swap places between two nodes while the flow itself is straight.
    hurried = haste is not None and haste.max() * length > NODES
    if (
        splits
        and length > 1e-9 * end
        and (hurried or (rough and tails[0] > 8 * EPS * abs(value[0])))
    ):
        middle = (start + end) / 2
        for a, b in (start, middle), (middle, end):
            inside = [step for step in steps if step.end > a and step.start < b]
            left = splits - 1 if hurried or len(inside) > 1 else min(splits - 1, 4)
            yield from _resolve(gauge, inside, a, b, left)
    else:
        noise = np.maximum(noise, 3 * tails)
        yield Arc(start, end, samples, series, noise, float(norms(velocity)), steps, stiff)
