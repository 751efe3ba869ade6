"""The measures of performance on the test, as Taylor series along a trajectory.

Each has a `gain`, such that |rate| ≤ gain × speed. That is the certificate's ceiling.
"""

from __future__ import annotations

from typing import NamedTuple, TypeAlias

import numpy as np

from ..tasks import SMALL, Side, pair_up
from ..util import (
    Array,
    Floats,
    Ints,
    dense,
    distinct_rows,
    is_sparse,
    namespace,
    norms,
    padded,
    squared_norms,
)
from .ceilings import Ceiling, error_gains, spectral_gain
from .equation import Expansion, Flow
from .groups import Groups, as_table, runs_of
from .layout import Layout
from .pair_convolution import PairBlock
from .softmax import Softmax

MEASURE_NAMES = ("log_odds", "accuracy", "production")
MOST_LISTED = 100  # pairs per item, beyond which a block is summed on a grid


class _Straight(NamedTuple):
    weights: Array
    velocity: list[Array]


Motion: TypeAlias = Expansion | _Straight


class Reading(NamedTuple):
    """A quantity at one moment, with the Taylor series of its rate."""

    value: Array
    rate: list[Array]  # the rate, the acceleration, ...
    # The curve can turn sharply wherever one of these nears 0, even if the weights move in a
    # straight line. So whoever follows the curve must bound how far they move.
    logits: tuple[Reading, ...] = ()


class Items(NamedTuple):
    """What the test offers. An overt form's harmony is the log-sum-exp of its parses'."""

    scores: Array  # items by dimensions
    parses: Groups | None

    def harmonies(self, at: Motion) -> Reading:
        value, *rate = (self.scores @ term for term in (at.weights, *at.velocity))
        if self.parses is None:
            return Reading(value, rate)
        parses = Softmax(value, self.parses)
        for fitness in rate:
            parses.extend(fitness)
        shares = Reading(parses.shifted, parses.growth)
        return Reading(parses.log_total, parses.log_total_rate, (shares,))


class LogOdds(NamedTuple):
    """E[λ] = d·w."""

    d: Array
    gain: Array

    def read(self, at: Motion) -> Reading:
        return Reading(self.d @ at.weights, [self.d @ term for term in at.velocity])


class FormLogOdds(NamedTuple):
    """E[λ] between overt forms, which is not linear in the weights."""

    items: Items
    contrast: Array  # r⁺ − r⁻
    gain: Array

    def read(self, at: Motion) -> Reading:
        value, rate, logits = self.items.harmonies(at)
        return Reading(self.contrast @ value, [self.contrast @ term for term in rate], logits)


class Accuracy(NamedTuple):
    """The mean of logistic(h_right − h_wrong) over pairs: proportion correct, or production."""

    items: Items
    right: Array | None  # None where each item is already the difference within a pair
    wrong: Array | None
    weight: Array
    convolved: tuple[PairBlock, ...]  # blocks with too many pairs to list
    gain: Array

    def _differences(self, h: Array) -> Array:
        if self.right is None:
            return h
        if self.right.ndim == 1:
            return h[self.right] - h[self.wrong]
        rights = len(self.right)  # which come first, and meet every other item
        return (h[:rights, None] - h[None, rights:]).reshape(len(self.weight), h.shape[1])

    def read(self, at: Motion) -> Reading:
        xp, harmonies = namespace(at.weights), self.items.harmonies(at)
        x, *dx = map(self._differences, (harmonies.value, *harmonies.rate))
        sign = xp.where(x > 0, 1, -1).astype(x.dtype)  # abs and sign have wrong derivatives at 0
        small = xp.exp(-sign * x)
        large = 1 / (1 + small)
        # With s = logistic(x) and u = s − ½: ṡ = bend ẋ, where bend = s (1 − s) = ¼ − u².
        bend, u = [small * large * large], [sign * (1 - small) * large / 2]
        ds: list[Array] = []
        for k in range(len(dx)):
            if k:
                u.append(ds[-1] * (1 / k))
                bend.append(-_square_term(u))
            ds.append(_product_term(bend, dx[: k + 1]))
        series = [self.weight @ term for term in (xp.where(x > 0, large, small * large), *ds)]
        logits = [*harmonies.logits, Reading(x, dx)]
        for block in self.convolved:
            extra = block.series(harmonies.value, harmonies.rate)
            series = [a + b for a, b in zip(series, extra, strict=True)]
            logits.append(Reading(block.neighbouring_gaps(harmonies.value), []))
        return Reading(series[0], series[1:], tuple(logits))


Measure: TypeAlias = LogOdds | FormLogOdds | Accuracy


def read_still(measure: Measure, states: Array) -> Reading:
    """The value and the logits, which need none of the flow's arithmetic."""
    return read_along(measure, states, 0 * states)


def read_along(measure: Measure, states: Array, direction: Array) -> Reading:
    """The value, and its derivative in a `direction`."""
    return measure.read(_Straight(states, [direction]))


def _product_term(a: list[Array], b: list[Array]) -> Array:
    """The newest Taylor coefficient of a product."""
    return sum((x * y for x, y in zip(a[1:], b[-2::-1], strict=True)), a[0] * b[-1])


def _square_term(a: list[Array]) -> Array:
    """Likewise of a square, in half the products."""
    half = len(a) // 2
    twice = 2 * _product_term(a[:half], a[-half:])
    return twice + a[half] * a[half] if len(a) % 2 else twice


def sorted_sides(layout: Layout) -> tuple[Side, Side, Groups]:
    """The test's sides with items renumbered in sorted order, and each item's columns."""
    layout.test.require_pairs()
    parses = runs_of(layout.item_of_column)
    place = np.argsort(layout.item_of_column[parses.firsts])
    right, wrong = (
        s._replace(items=place[s.items]) for s in (layout.test.right, layout.test.wrong)
    )
    return right, wrong, parses


def forced_choice_measure(name: str, layout: Layout, scores: Array) -> Measure:
    """The measure called `name`, given the test items' `scores` in the model's coordinates."""
    right, wrong, parses = sorted_sides(layout)
    hidden = layout.flow.forms is not None
    items = Items(scores.T, parses if hidden else None)
    if hidden and not is_sparse(scores) and (table := as_table(parses)):
        items = Items(scores.T[table[0].ravel()], table[1])
    if name == "log_odds":
        plus, minus = (np.bincount(s.items, s.weights, len(parses.firsts)) for s in (right, wrong))
        if hidden:
            return FormLogOdds(items, plus - minus, _loose_gain(scores))
        d = scores @ (plus - minus)
        return LogOdds(d, np.linalg.norm(d))

    right, wrong = (_without_twins(side, layout.twins) for side in (right, wrong))
    (i, j, weight), convolved = _listed(right, wrong)
    if hidden:
        gain = _loose_gain(scores) / 4
    else:
        distance = _mean_over_pairs(scores, (i, j, weight), convolved)
        gain = min(distance / 4, spectral_gain(scores, right, wrong))
    gain, size = np.float64(gain), len(i) * scores.shape[0]
    if not (hidden or convolved) and 2 * len(used := np.union1d(i, j)) <= scores.shape[1]:
        scores = scores[:, used]
        scores = dense(scores) if scores.shape[0] * len(used) <= SMALL else scores
        items, (i, j) = Items(scores.T, None), np.searchsorted(used, [i, j])
        right, wrong = (s._replace(items=np.searchsorted(used, s.items)) for s in (right, wrong))
    if not (hidden or convolved or right.blocks[-1]) and len(i) >= len(right.items) + len(
        wrong.items
    ):
        both = Items(scores[:, np.append(right.items, wrong.items)].T, None)
        return Accuracy(both, right.items[:, None], None, weight, (), gain)
    if hidden or convolved or is_sparse(scores) or size > min(50 * scores.shape[1] + 10**4, 10**7):
        return Accuracy(items, padded(i), padded(j), padded(weight), convolved, gain)
    # With few dimensions one product beats picking out harmonies, and like pairs count once.
    differences = (scores[:, i] - scores[:, j]).T
    if len(i) > 1000:
        differences, kind = np.unique(differences, axis=0, return_inverse=True)
        weight = np.bincount(kind, weight)
    return Accuracy(Items(padded(differences.T).T, None), None, None, padded(weight), (), gain)


def accuracy_ceiling(layout: Layout, flow: Flow, scores: Array, gain: Array) -> Ceiling:
    """A pair's slope is at most p_wrong / p_right, and a small gradient leaves p near to p⁺."""
    right, wrong, _ = sorted_sides(layout)
    if layout.test.held_out or (rows := error_gains(flow)) is None:
        return Ceiling(gain)
    sizes, shares = norms(rows.T), flow.training[:, 0]
    if shares[wrong.items].any() or not shares[right.items].all():
        return Ceiling(gain)
    slope = mean_distance(layout, scores) * sizes[wrong.items].max() / shares[right.items].min()
    return Ceiling(gain, slope, (sizes[right.items] / shares[right.items]).max())


def _listed(right: Side, wrong: Side) -> tuple[tuple[Ints, Ints, Floats], tuple[PairBlock, ...]]:
    """The pairs, and the blocks that have too many to list."""
    rights, wrongs = np.bincount(right.blocks), np.bincount(wrong.blocks)
    too_many = rights * wrongs > MOST_LISTED * (rights + wrongs)
    blocks = (np.arange(len(too_many)) == block for block in np.flatnonzero(too_many))
    convolved = tuple(PairBlock(right.within(block), wrong.within(block)) for block in blocks)
    return pair_up(right.within(~too_many), wrong.within(~too_many)), convolved


def mean_distance(layout: Layout, scores: Array) -> float:
    """D, the mean of ‖Δc‖ over the test's pairs, or a little more."""
    sides = (_without_twins(side, layout.twins) for side in sorted_sides(layout)[:2])
    return _mean_over_pairs(scores, *_listed(*sides))


def _mean_over_pairs(
    scores: Array, pairs: tuple[Ints, Ints, Floats], convolved: tuple[PairBlock, ...]
) -> float:
    i, j, weight = pairs
    return float(weight @ distances_between(scores, i, j)) + sum(
        _spread(scores, c) for c in convolved
    )


def _without_twins(side: Side, twins: Ints) -> Side:
    if (twins == np.arange(len(twins))).all() or side.items.max() >= len(twins):
        return side
    kind, firsts = distinct_rows(side.blocks, twins[side.items])
    return Side(side.items[firsts], np.bincount(kind, side.weights), side.blocks[firsts])


def _loose_gain(scores: Array) -> float:
    """Hidden structure has no certificate, so this only sets the scale of the tolerances."""
    return float(norms(scores).max())


def distances_between(scores: Array, i: Ints, j: Ints) -> Floats:
    parts = np.array_split(np.arange(len(i)), 1 + len(i) * scores.shape[0] // 10**7)
    return np.concatenate([norms(scores[:, i[part]] - scores[:, j[part]]) for part in parts])


def _spread(scores: Array, block: PairBlock) -> float:
    """A block's share of D, by the root mean square distance: an upper bound, in linear time."""
    share = block.right.weights.sum()
    columns = [scores[:, side.items] for side in block]
    means = [c @ side.weights / share for c, side in zip(columns, block, strict=True)]
    squares = sum(squared_norms(c) @ s.weights for c, s in zip(columns, block, strict=True))
    return float(share * np.sqrt(max(squares / share - 2 * means[0] @ means[1], 0)))
