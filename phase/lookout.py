"""Following the peak of each lane in a sweep, from the Taylor series of its rate."""

from typing import NamedTuple

from dynamics import lanes
from dynamics.arrays import Array, antiderivative, derivative, namespace, polynomial
from dynamics.flow import Expansion
from dynamics.lanes import Lanes
from dynamics.measures import Measure, Reading

from .verdicts import settled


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


class Lookout(NamedTuple):
    measure: Measure
    floor: Array | None
    certifies: Array  # False with hidden structure

    def look(self, series: Expansion, allowed: Array) -> tuple[Reading, Array]:
        reading = self.measure.read(series)
        if reading.haste is None:
            return reading, 0.0
        sizes = [abs(term) for term in reading.rate[-2:]]
        own = lanes.haste(sizes, allowed * self.measure.gain + 1e-300)
        return reading, namespace(own).maximum(own, reading.haste)

    def record(
        self, seen: Reading, before: Lanes, after: Lanes, length: Array, speed: Array
    ) -> tuple[Notes, Array]:
        xp, old = namespace(length), Notes(*before.notes)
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
        may_stop = self.certifies & settled(self.measure.gain, speed, best, old.margin)
        notes = Notes(
            margin=old.margin,
            rate=best,
            time=time,
            value=xp.where(better, -polynomial(depth, when), old.value),
            low=xp.where(better, low, old.low),
            lowest=xp.minimum(low, -polynomial(depth, length)),
            landing=landing,
            last_landing=last_landing,
            certified=xp.where(may_stop, 1.0, old.certified),
        )
        return notes, may_stop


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
