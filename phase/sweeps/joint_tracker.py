"""Following several measures' peaks along one integration."""

from __future__ import annotations

from functools import reduce
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from dynamics.batch import Lanes
from dynamics.model import Expansion
from dynamics.util import Array, namespace

from .peak_tracker import PeakTracker, Tracked


class JointTracker(NamedTuple):
    """A lane goes on until every certificate holds. Each measure stays as it was when its own did.

    The lane carries, for each measure, how far it was followed and then what its tracker keeps.
    """

    trackers: tuple[PeakTracker, ...]

    def launched(self, state: Array, tracked: list[Tracked]) -> Lanes:
        zeros, done = 0.0 * tracked[0].certified, np.all([x.certified for x in tracked], axis=0)
        return Lanes(state, zeros, ~done, tuple(x for own in tracked for x in (zeros, *own.flat())))

    def views(self, lanes: Lanes) -> list[Lanes]:
        """The lanes as each tracker would have them by itself."""
        size, found = len(lanes.tracked) // len(self.trackers), []
        for first in range(0, len(lanes.tracked), size):
            time, *tracked = lanes.tracked[first : first + size]
            own = Lanes(lanes.state, time, lanes.live, tuple(tracked))
            found.append(own._replace(live=lanes.live * (1 - Tracked.of(own).certified)))
        return found

    def observe(self, series: Expansion, lanes: Lanes, allowed: Array) -> tuple[list[Any], Array]:
        """A step is relaxed only as far as every open measure allows."""
        xp, views = namespace(allowed), self.views(lanes)
        found = [
            t.observe(series, own, allowed) for t, own in zip(self.trackers, views, strict=True)
        ]
        wishes = (
            xp.where(own.live > 0, x, xp.inf) for own, (_, x) in zip(views, found, strict=True)
        )
        agreed = xp.where(lanes.live > 0, reduce(xp.minimum, wishes), allowed)
        slack = xp.where(agreed > allowed, agreed, 0.0)
        seen = zip(self.trackers, views, found, strict=True)
        return [
            (own, (reading, slack * t.measure.gain)) for t, own, ((reading, _), _) in seen
        ], agreed

    def shorten(self, seen: list[Any], length: Array, allowed: Array) -> Array:
        for tracker, (own, x) in zip(self.trackers, seen, strict=True):
            length = namespace(length).where(
                own.live > 0, tracker.shorten(x, length, allowed), length
            )
        return length

    def record(
        self, seen: list[Any], before: Lanes, after: Lanes, length: Array, speed: Array
    ) -> tuple[tuple[Array, ...], Array]:
        xp, kept, done, in_doubt = namespace(length), [], True, False
        for tracker, (own, x) in zip(self.trackers, seen, strict=True):
            new = after.time, *tracker.record(x, own, after, length, speed)[0]
            pairs = zip(new, (own.time, *own.tracked), strict=True)
            kept.append([xp.where(own.live > 0, *pair) for pair in pairs])
            now = Tracked.of(own._replace(tracked=tuple(kept[-1][1:])))
            done, in_doubt = done & (now.certified > 0), in_doubt | xp.isinf(now.error_bound)
        return tuple(chain(*kept)), done | in_doubt
