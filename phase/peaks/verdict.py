"""The definitions: the peak, a tie, a fall, the certificate, and the verdict "abrupt".

One search and a sweep differ in how they find a curve's turning points. Both report those to a
`RunningPeak`, and nothing is decided anywhere else.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, Generic, NamedTuple, TypeVar

import numpy as np

from dynamics.model import RTOL, Expansion, MeasuredFlow
from dynamics.util import Array, Result, checks, namespace, norms

MARGIN = 1e-8  # ε, as a share of the ceiling on the rate at t = 0
LEAST_FALL = 1e-7  # some fifty times the error in a value; large weights add their rounding
HIDDEN_HORIZON = 1000.0

Number = TypeVar("Number")
Flag = TypeVar("Flag")


@dataclass(frozen=True, repr=False, eq=False)
class Findings(Result, Generic[Number, Flag]):
    """The fields of a `Peak`, as numbers or as arrays."""

    time: Number
    rate: Number
    initial_rate: Number
    ratio: Number
    abrupt: Flag
    certified: Flag
    initial_value: Number
    value: Number
    fall: Number
    recovery: Flag
    on_jump: Flag
    until: Number
    measure: str


class InitialPoint(NamedTuple):
    """The curve at t = 0, for one lane or many."""

    value: Array
    rate: Array
    speed: Array
    margin: Array  # ε
    least_fall: Array


def initial_point(measured: MeasuredFlow, states: Array) -> InitialPoint:
    return initial_point_at(measured, measured.flow.at(states))


def initial_point_at(measured: MeasuredFlow, at: Expansion) -> InitialPoint:
    gain, size = measured.measure.gain, norms(at.weights)
    reading, speed = measured.measure.read(at), norms(at.velocity[0])
    margin = gain * np.maximum(MARGIN * speed, measured.scale.least_speed(size))
    least_fall = LEAST_FALL + 10 * RTOL * gain * size
    return InitialPoint(reading.value, reading.rate[0], speed, margin, least_fall)


class RunningPeak(NamedTuple):
    """What is known of a curve so far, for one start or for many lanes, on NumPy or JAX.

    Points are reported in time order, through the ``with_`` methods.
    """

    margin: Array
    rate: Array  # the greatest so far: the initial rate or 0, until one of those is beaten
    time: Array
    value: Array
    low: Array  # the least value before `time`
    lowest: Array  # the least value so far
    nearest_jump: Array  # the moment nearest to `time` at which a weight reached 0
    last_jump: Array

    @classmethod
    def at_start(cls, first: InitialPoint) -> RunningPeak:
        zero, value = np.zeros_like(first.rate), first.value
        best = np.maximum(first.rate, 0)
        return cls(first.margin, best, zero, value, value, value, zero - 1, zero - 1)

    def with_value(self, value: Array) -> RunningPeak:
        return self._replace(lowest=namespace(self.margin).minimum(self.lowest, value))

    def is_beaten_by(self, rate: Array, since: Array) -> Array:
        """Whether the greatest `rate` of a stretch that began at `since` is a new peak.

        Of peaks that tie within ε the earliest stands, but a climb is followed to its top.
        """
        climbing = (self.time == since) & (since > 0)
        return rate > self.rate + self.margin * namespace(self.margin).where(climbing, 1e-5, 1.0)

    def with_peak(self, is_new: Array, time: Array, rate: Array, value: Array) -> RunningPeak:
        where = namespace(self.margin).where
        return self._replace(
            rate=where(is_new, rate, self.rate),
            time=where(is_new, time, self.time),
            value=where(is_new, value, self.value),
            low=where(is_new, self.lowest, self.low),
        )

    def with_jump(self, jumped: Array, time: Array) -> RunningPeak:
        where = namespace(self.margin).where
        last = where(jumped, time, self.last_jump)
        nearer = abs(last - self.time) < abs(self.nearest_jump - self.time)
        return self._replace(last_jump=last, nearest_jump=where(nearer, last, self.nearest_jump))

    def certificate_holds(self, ceiling: Array) -> Array:
        """The speed never grows, so the `ceiling` at this speed caps every later rate."""
        return ceiling <= self.rate + self.margin


def horizon(measured: MeasuredFlow, until: float | None) -> float:
    if until is not None:
        return checks.positive(until, "until", limit=checks.MAX_TIME)
    return np.inf if measured.flow.certifiable else HIDDEN_HORIZON


def judge(
    measured: MeasuredFlow, start: InitialPoint, peak: RunningPeak, until: Array, certified: Array
) -> dict[str, Any]:
    """The fields of `Findings`, as arrays, after a search that went as far as `until`."""
    # A new peak wins by ε. Half of that allows for an initial rate that was rounded another way.
    abrupt = peak.rate > np.maximum(start.rate, 0) + start.margin / 2
    falling = start.rate < -start.margin
    never = falling & ~abrupt
    defined = start.rate > measured.measure.gain * measured.scale.rounding()
    depth = start.value - np.where(abrupt, peak.low, peak.lowest)
    fell = falling | (abrupt & (depth > start.least_fall))
    return {
        "time": np.where(never, np.inf, peak.time),
        "rate": peak.rate,
        "initial_rate": start.rate,
        "ratio": peak.rate / np.where(defined, start.rate, np.nan),
        "abrupt": abrupt,
        "certified": certified > 0,
        "initial_value": start.value,
        "value": np.where(never, np.nan, peak.value),
        "fall": np.where(fell, depth, 0.0),
        "recovery": abrupt & fell,
        "on_jump": abrupt & (abs(peak.nearest_jump - peak.time) <= 1e-7 * peak.time),
        "until": until,
    }
