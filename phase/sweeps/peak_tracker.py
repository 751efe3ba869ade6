"""Following the peak of each lane in a sweep, from the Taylor series of its rate.

Most steps come after the peak, and only show that nothing beats it. There a lane
relaxes its tolerance, to an error that is small beside the peak's lead, and keeps a bound on that
error. If the lead falls within the bound, the lane must begin again at the full tolerance.
"""

from __future__ import annotations

from typing import NamedTuple

from dynamics.batch import ORDER, TOLERANCE, Lanes
from dynamics.model import (
    MOST_CLIMB,
    NEGLIGIBLE,
    Ceiling,
    Expansion,
    Floor,
    LogOdds,
    Measure,
    Reading,
)
from dynamics.util import Array, antiderivative, derivative, inverse_step, namespace, polynomial

from ..peaks import RunningPeak

RELAXATION = 5e-3  # the error allowed in the rate, as a share of the peak's lead


class Tracked(NamedTuple):
    """What a lane carries besides its state."""

    peak: RunningPeak
    certified: Array
    error_bound: Array  # on the rate, from relaxed steps; infinite if it must begin again

    @classmethod
    def of(cls, lanes: Lanes) -> Tracked:
        *peak, certified, error_bound = lanes.tracked
        return cls(RunningPeak(*peak), certified, error_bound)

    def flat(self) -> tuple[Array, ...]:
        return (*self.peak, self.certified, self.error_bound)


class PeakTracker(NamedTuple):
    measure: Measure
    ceiling: Ceiling
    floor: Floor | None
    certifies: Array  # False with hidden structure
    steepness: float
    until: float
    relaxation: float  # 0 keeps the full tolerance

    def observe(
        self, series: Expansion, lane: Lanes, allowed: Array
    ) -> tuple[tuple[Reading, Array], Array]:
        xp, reading, gain = namespace(allowed), self.measure.read(series), self.measure.gain
        lead = Tracked.of(lane).peak.rate - xp.maximum(reading.rate[0], 0)
        # Steps lengthen with time, and what a step adds to the error bound grows with its length.
        slack = self.relaxation * lead / (1 + self.steepness * lane.time)
        slack = xp.where(slack > allowed * gain, slack, 0.0)
        return (reading, slack), xp.maximum(allowed, slack / (gain + 1e-300))

    def launched(self, state: Array, tracked: list[Tracked]) -> Lanes:
        [own] = tracked
        return Lanes(state, 0.0 * own.certified, ~own.certified, own.flat())

    def views(self, lanes: Lanes) -> list[Lanes]:
        return [lanes]

    def shorten(self, seen: tuple[Reading, Array], length: Array, allowed: Array) -> Array:
        xp, (reading, slack) = namespace(length), seen
        if isinstance(self.measure, LogOdds):  # a linear measure is as accurate as the weights
            return length
        sizes = [abs(term) for term in reading.rate[-2:]]
        for_rate = inverse_step(sizes, allowed * self.measure.gain + 1e-300, ORDER)
        # Over a long step, a small error in the rate would add up to a false fall.
        for_value = xp.where(slack > 0, 0.0, inverse_step(sizes, xp.asarray(TOLERANCE), ORDER + 1))
        length = xp.minimum(length, 1 / xp.maximum(for_rate, for_value))
        for logit in reading.logits:
            length = _before_turn(logit, length)
        return length

    def record(
        self, seen: tuple[Reading, Array], before: Lanes, after: Lanes, length: Array, speed: Array
    ) -> tuple[tuple[Array, ...], Array]:
        xp, old, (reading, slack) = namespace(length), Tracked.of(before), seen
        when, rate = _highest(reading.rate, length, refinements=3)
        is_new = old.peak.is_beaten_by(rate, before.time) & (length > 0)
        time = xp.where(when == length, after.time, before.time + when)
        depth = [-term for term in antiderivative(reading.value, reading.rate)]
        deepest = _highest(depth, xp.where(is_new, when, length), refinements=1)[1]
        peak = old.peak.with_value(-deepest).with_peak(is_new, time, rate, -polynomial(depth, when))
        peak = peak.with_value(-polynomial(depth, length))
        if self.floor is not None:
            peak = peak.with_jump(((after.state == 0) & (before.state > 0)).any(axis=0), after.time)

        # Nearby learners never move apart, so errors in the weights only add up.
        error = old.error_bound + slack * (before.live + self.steepness * length)
        doubt = error / (self.measure.gain + 1e-300)  # in the speed
        surely, perhaps = (peak.certificate_holds(self.ceiling(speed + x)) for x in (doubt, -doubt))
        certified = self.certifies & surely
        undecided = perhaps & ~surely & (after.time >= self.until)
        rivalled = _upper_bound(reading.rate, length) + error > old.peak.rate
        in_doubt = (error > 0) & (length > 0) & (rivalled | undecided)
        tracked = Tracked(
            peak, xp.where(certified, 1.0, old.certified), xp.where(in_doubt, xp.inf, error)
        )
        return tracked.flat(), certified | in_doubt


def _before_turn(logit: Reading, length: Array) -> Array:
    """Shorten the step, so that no logit comes from afar to near 0: the series would not show it.

    The bound on the mean speed towards 0 holds on any shorter step too.
    """
    xp = namespace(length)
    towards = xp.where(logit.value > 0, -1.0, 1.0)
    speed = _upper_bound(antiderivative(0, [towards * term for term in logit.rate])[1:], length)
    room = xp.maximum(abs(logit.value) - NEGLIGIBLE, MOST_CLIMB / 2)
    # With a second use XLA stores these, where it would find them one lane at a time.
    inverse = speed / room
    return xp.minimum(length, 1 / xp.maximum(inverse.max(axis=0, initial=1e-300), inverse[0]))


def _upper_bound(series: list[Array], length: Array) -> Array:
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
