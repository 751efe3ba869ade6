"""Following the peak of each lane in a sweep, from the Taylor series of its rate.

Most steps come after the peak, and only show that nothing beats it. There a lane may *coast*:
take longer steps, whose error is small beside the peak's lead. If the lead wears too thin to be
sure of, the lane is spoilt, and must begin again without coasting.
"""

from typing import NamedTuple

import numpy as np

from dynamics.arrays import Array, antiderivative, derivative, haste, namespace, polynomial
from dynamics.flow import Expansion
from dynamics.lanes import ORDER, Lanes
from dynamics.measures import Measure, Reading
from dynamics.model import Gauge

from .verdicts import Opening, Summit, settled

LEEWAY = 1e-3  # the error that coasting allows in the rate, as a share of the peak's lead


class Notes(NamedTuple):
    margin: Array
    rate: Array  # the best so far, or the initial rate or 0 until one of those is beaten
    time: Array
    value: Array
    low: Array  # the least value before that time
    lowest: Array  # the least value so far
    landing: Array  # when a weight reached 0, nearest to `time`
    last_landing: Array
    certified: Array
    blur: Array  # how far coasting may have moved the rate; infinite once the lane is spoilt


def first_notes(gauge: Gauge, first: Opening) -> Notes:
    best, zeros = np.maximum(first.rate, 0), np.zeros(len(first.rate))
    return Notes(
        margin=first.margin,
        rate=best,
        time=zeros,
        value=first.value,
        low=first.value,
        lowest=first.value,
        landing=zeros - 1,
        last_landing=zeros - 1,
        certified=settled(gauge.measure.gain, first.speed, best, first.margin) & gauge.flow.concave,
        blur=zeros,
    )


def summit(lanes: Lanes) -> Summit:
    notes = Notes(*lanes.notes)
    return Summit(
        time=notes.time,
        rate=notes.rate,
        value=notes.value,
        low=np.where(notes.time > 0, notes.low, notes.lowest),
        on_jump=abs(notes.landing - notes.time) <= 1e-7 * notes.time,
        until=lanes.time,
        certified=notes.certified,
    )


class Lookout(NamedTuple):
    measure: Measure
    floor: Array | None
    certifies: Array  # False with hidden structure
    steepness: float
    until: float
    leeway: float  # 0 forbids coasting

    def look(
        self, series: Expansion, lane: Lanes, allowed: Array
    ) -> tuple[tuple[Reading, Array], Array, Array]:
        xp, reading, gain = namespace(allowed), self.measure.read(series), self.measure.gain
        lead = Notes(*lane.notes).rate - xp.maximum(reading.rate[0], 0)
        # Steps lengthen with time, and what a step adds to the blur grows with its length.
        slack = self.leeway * lead / (1 + self.steepness * lane.time)
        slack = xp.where(slack > allowed * gain, slack, 0.0)
        allowed = xp.maximum(allowed, slack / (gain + 1e-300))
        if reading.haste is None:
            return (reading, slack), allowed, 0.0
        own = haste([abs(term) for term in reading.rate[-2:]], allowed * gain + 1e-300, ORDER)
        return (reading, slack), allowed, xp.maximum(own, reading.haste)

    def record(
        self,
        looked: tuple[Reading, Array],
        before: Lanes,
        after: Lanes,
        length: Array,
        speed: Array,
    ) -> tuple[Notes, Array]:
        xp, old, (seen, slack) = namespace(length), Notes(*before.notes), looked
        when, rate = _highest(seen.rate, length, refinements=3)
        # Of peaks that tie, the earliest stands; but a climb that has begun is followed to its top.
        climbing = (old.time == before.time) & (old.time > 0)
        better = (rate > old.rate + old.margin * xp.where(climbing, 1e-5, 1.0)) & (length > 0)

        depth = [-term for term in antiderivative(seen.value, seen.rate)]
        reach = xp.where(better, when, length)
        low = xp.minimum(old.lowest, -_highest(depth, reach, refinements=1)[1])
        time = xp.where(better, xp.where(when == length, after.time, before.time + when), old.time)

        landing, last_landing = old.landing, old.last_landing
        if self.floor is not None:
            landed = ((after.state == 0) & (before.state > 0)).any(axis=0)
            last_landing = xp.where(landed, after.time, last_landing)
            landing = xp.where(
                abs(last_landing - time) < abs(landing - time), last_landing, landing
            )
        best = xp.where(better, rate, old.rate)
        # Nearby learners never move apart, so errors in the weights only add up.
        blur = old.blur + slack * (before.live + self.steepness * length)
        surely, perhaps = (
            settled(self.measure.gain, speed, best + x, old.margin) for x in (-blur, blur)
        )
        certified = self.certifies & surely
        undecided = perhaps & ~surely & (after.time >= self.until)
        rivalled = _ceiling(seen.rate, length) + blur > old.rate
        spoilt = (blur > 0) & (length > 0) & (rivalled | undecided)
        notes = Notes(
            margin=old.margin,
            rate=best,
            time=time,
            value=xp.where(better, -polynomial(depth, when), old.value),
            low=xp.where(better, low, old.low),
            lowest=xp.minimum(low, -polynomial(depth, length)),
            landing=landing,
            last_landing=last_landing,
            certified=xp.where(certified, 1.0, old.certified),
            blur=xp.where(spoilt, xp.inf, blur),
        )
        return notes, certified | spoilt


def _ceiling(series: list[Array], length: Array) -> Array:
    """No less than the polynomial anywhere in the step: Horner's rule, ignoring what falls."""
    xp, value = namespace(length), series[-1]
    for term in series[-2::-1]:
        value = xp.maximum(value, 0) * length + term
    return value


def _highest(series: list[Array], length: Array, refinements: int) -> tuple[Array, Array]:
    """Where a step's polynomial is greatest, and its value there.

    Error control keeps the polynomial close to a cubic, which has one local maximum at most.
    Newton's method starts from that.
    """
    xp, slope, middle = namespace(length), derivative(series), length / 2
    bend = derivative(slope)
    a, b, c = (polynomial(terms, middle) for terms in (slope, bend, derivative(bend)))
    root = xp.sqrt(xp.maximum(b * b - 2 * a * c, 0))
    shift = xp.where(b < 0, 2 * a, -b - root) / xp.where(b < 0, root - b, c)
    x = xp.clip(xp.where(shift == shift, middle + shift, 0), 0, length)
    for _ in range(refinements):
        curvature = xp.minimum(polynomial(bend, x), -1e-300)
        x = xp.clip(x - polynomial(slope, x) / curvature, 0, length)
    inside, last = polynomial(series, x), polynomial(series, length)
    x, top = xp.where(last >= inside, length, x), xp.maximum(last, inside)
    return xp.where(series[0] > top, 0.0, x), xp.maximum(series[0], top)
