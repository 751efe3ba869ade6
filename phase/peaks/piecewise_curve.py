"""A learning curve as consecutive polynomial arcs, each with a known level of noise.

Every measure comes through here, for peaks, inflections and spurts. Polynomials show every
root, which a solver's events do not: they miss two sign changes inside one step.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from dynamics.model import NEGLIGIBLE, RTOL, MeasuredFlow, WeightSpace, expand, read_still
from dynamics.solvers import (
    NODES,
    Step,
    Stepper,
    Trajectory,
    Work,
    opening_length,
    sample,
    suits_collocation,
)
from dynamics.util import EPS, Floats, SolverError, chebyshev, norms

STEPS_PER_ARC = 24
AMPLIFICATION = 200  # of noise, by differentiating an interpolant on an arc of length 1
SPLITS_IN_A_STEP = 5  # once the nodes see all that a step does; what is rough after that is noise
LOGIT_SWING = 16.0  # either way, in one arc: a logit then moves by under 2 between nodes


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

    def at(self, where: Floats) -> Floats:
        """Rows of time, value and rate, at fractions of the arc."""
        return np.vstack([self.time(where), chebyshev.evaluate(self.series[:2], where)])

    def zeros(self, row: int) -> Floats:
        """Where a row vanishes, as fractions of the arc."""
        return chebyshev.roots(self.series[row], self.noise[row] / 1000)

    def jump_from(self, before: Arc) -> float:
        """The jump in the rate where this arc begins, as when a weight has just reached 0."""
        if self.steps[0].system is before.steps[-1].system:
            return 0.0
        jump = self.samples[1, 0] - before.samples[1, -1]
        return jump if abs(jump) > 30 * (self.noise[1] + before.noise[1]) else 0.0


def arcs(
    measured: MeasuredFlow, state: Floats, until: float, rate_error: float, age: float = 0.0
) -> Iterator[Arc]:
    """The curve up to `until`, computed only as far as it is asked for.

    `rate_error` is the error allowed in the velocity at each step.
    """
    atol = max(rate_error / measured.scale.steepness, 8 * EPS * (1 + np.abs(state).max()))
    lead = max(opening_length(measured.scale), age) if suits_collocation(measured.flow) else 0.0
    stepper = Stepper(WeightSpace(measured.flow), measured.scale, None, RTOL, atol, Work())
    return _arcs_along(measured, stepper.steps(state, 0.0, until, lead))


def arcs_of(run: Trajectory, measure: str) -> list[Arc]:
    """The curve of a finished run, with no further integration."""
    return list(_arcs_along(run.model.measured(measure), run.path.steps_in_weights()))


def _arcs_along(measured: MeasuredFlow, steps: Iterable[Step]) -> Iterator[Arc]:
    for span in _spans(steps):
        if span[-1].end > span[0].start:
            yield from _resolve(measured, span, span[0].start, span[-1].end, SPLITS_IN_A_STEP)


def _spans(steps: Iterable[Step]) -> Iterator[list[Step]]:
    """Runs of solver steps with no kink inside."""
    span: list[Step] = []
    for step in steps:
        if span and step.origin != span[0].origin:
            yield span
            span = []
        span.append(step)
        if len(span) == STEPS_PER_ARC or step.piece.nodes == NODES:
            yield span
            span = []
    if span:
        yield span


def _resolve(
    measured: MeasuredFlow, steps: list[Step], start: float, end: float, splits: int
) -> Iterator[Arc]:
    """One arc if a polynomial fits the curve down to its noise, and otherwise two halves."""
    grid, length, steepness = chebyshev.grid(NODES), end - start, measured.scale.steepness
    states = sample(steps, start + length * grid.nodes)

    # The field multiplies the solver's error by the stiffness. On a long arc, differentiating
    # the path multiplies it by less.
    stiff = steepness * length > AMPLIFICATION
    if stiff:
        value, _, logits = read_still(measured.measure, states)
        rate = (value - value[0]) @ grid.differentiate / length
        acceleration = rate @ grid.differentiate / length
        velocity = (states - states[:, :1]) @ grid.differentiate[:, -1] / length
    else:
        at = expand(steps[0].system.flow, states, 1)
        value, (rate, acceleration), logits = measured.measure.read(at)
        velocity = at.velocity[0][:, -1]
    factor = AMPLIFICATION / length if stiff else steepness
    per_weight = measured.measure.gain * np.array([1, factor, factor**2])
    size = np.abs(states[:, -1]).max()
    resolution = per_weight * (steps[-1].atol + (steps[-1].rtol - RTOL) * size)
    noise = resolution + per_weight * RTOL * size

    samples = np.array([value, rate, acceleration])
    series = samples @ grid.to_series
    tails = chebyshev.tail(series)
    rough = tails[0] > 10 * resolution[0] or (not stiff and tails[1] > 30 * resolution[1])
    rough = rough and tails[0] > 8 * EPS * abs(value[0])
    unseen = any(_may_turn_between_nodes(logit.value) for logit in logits)
    if (unseen or (rough and splits)) and length > 1000 * EPS * end:
        middle = (start + end) / 2
        for a, b in (start, middle), (middle, end):
            inside = [step for step in steps if step.end > a and step.start < b]
            left = splits if unseen or len(inside) > 1 else splits - 1
            yield from _resolve(measured, inside, a, b, left)
    elif unseen:
        raise SolverError(f"near t = {end:.6g} the curve turns within the rounding of the time")
    else:
        noise = np.maximum(noise, 3 * tails)
        yield Arc(start, end, samples, series, noise, float(norms(velocity)), steps, stiff)


def _may_turn_between_nodes(logits: Floats) -> bool:
    """Whether some row, given at the nodes, moves far in this arc and comes near 0.

    Two candidates can change places while the weights move in a straight line, and the nodes
    would show nothing. But no Chebyshev polynomial exceeds 1, so a series bounds its own range.
    """
    sizes = np.abs(logits @ chebyshev.grid(NODES).to_series)
    swing = sizes[:, 1:].sum(axis=1)
    return bool(((swing > LOGIT_SWING) & (sizes[:, 0] - swing < NEGLIGIBLE)).any())
