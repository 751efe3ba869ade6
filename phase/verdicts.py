"""What "abrupt" means, and when a search may stop. One search and a sweep both judge by this."""

from dataclasses import dataclass
from typing import Any, Generic, NamedTuple, TypeVar

import numpy as np

from dynamics import checks
from dynamics.arrays import Array, norms
from dynamics.model import Gauge
from dynamics.tables import Result

MARGIN = 1e-8  # ε, as a share of the ceiling on the rate at t = 0
HIDDEN_HORIZON = 1000.0

Number = TypeVar("Number")
Flag = TypeVar("Flag")


@dataclass(frozen=True, repr=False, eq=False)
class Findings(Result, Generic[Number, Flag]):
    time: Number  # of the greatest rate; infinite if the curve only falls
    rate: Number
    initial_rate: Number
    ratio: Number  # NaN unless the initial rate is positive and above rounding
    abrupt: Flag
    certified: Flag  # no later rate can be greater
    initial_value: Number
    value: Number  # of the curve at the peak
    fall: Number  # how far below its start the curve goes before the peak, or before `until`
    recovery: Flag  # abrupt, but only after a fall
    on_jump: Flag  # the peak is where a weight reaches 0
    until: Number  # how far the search went
    measure: str


class Opening(NamedTuple):
    """The curve at t = 0, for one lane or many."""

    value: Array
    rate: Array
    speed: Array
    margin: Array  # ε


class Summit(NamedTuple):
    """What a search found."""

    time: Array
    rate: Array
    value: Array
    low: Array  # the curve's least value before `time`
    on_jump: Array
    until: Array
    certified: Array


def opening(gauge: Gauge, states: Array) -> Opening:
    at = gauge.flow.expand(states)
    reading, speed = gauge.measure.read(at), norms(at.velocity[0])
    margin = gauge.measure.gain * np.maximum(MARGIN * speed, gauge.scale.least_speed(states))
    return Opening(reading.value, reading.rate[0], speed, margin)


def settled(gain: Array, speed: Array, best: Array, margin: Array) -> Array:
    """The certificate. The speed never grows, so gain × speed caps every later rate.

    `best` is the greatest rate so far, or 0 if that is more.
    """
    return gain * speed <= best + margin


def horizon(gauge: Gauge, until: float | None) -> float:
    if until is not None:
        return checks.positive(until, "until", limit=checks.MAX_TIME)
    return np.inf if gauge.flow.concave else HIDDEN_HORIZON


def judge(gauge: Gauge, start: Opening, summit: Summit) -> dict[str, Any]:
    """The fields of `Findings`, as arrays."""
    abrupt = summit.rate > np.maximum(start.rate, 0) + start.margin
    never = ~abrupt & (start.rate < -start.margin)
    rate = np.where(abrupt, summit.rate, np.maximum(start.rate, 0))
    defined = start.rate > gauge.measure.gain * gauge.scale.rounding()
    fall = np.where(abrupt | never, start.value - summit.low, 0.0)
    fall = np.where((fall > 1e-9) | (start.rate < -start.margin), np.maximum(fall, 0), 0.0)
    return {
        "time": np.where(abrupt, summit.time, np.where(never, np.inf, 0.0)),
        "rate": rate,
        "initial_rate": start.rate,
        "ratio": rate / np.where(defined, start.rate, np.nan),
        "abrupt": abrupt,
        "certified": summit.certified > 0,
        "initial_value": start.value,
        "value": np.where(abrupt, summit.value, np.where(never, np.nan, start.value)),
        "fall": fall,
        "recovery": abrupt & ((fall > 0) | (start.rate < -start.margin)),
        "on_jump": abrupt & (summit.on_jump > 0),
        "until": summit.until,
    }
