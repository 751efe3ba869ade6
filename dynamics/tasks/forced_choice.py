"""The forced-choice test: a weighted list of (right, wrong) pairs, kept in factored form."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from ..util import Floats, Ints, checks, counted

RULES = {
    "attested": "attested against unattested",
    "most_frequent": "most frequent against the rest",
    "given": "weighted as given",
    "pairs": "listed pair by pair",
    "other": "another tableau's",
    "left_out": "no contrast",
}


class Side(NamedTuple):
    """The right or the wrong answers, sorted by block. The weights sum to 1."""

    items: Ints
    weights: Floats
    blocks: Ints

    def within(self, chosen: np.ndarray) -> Side:
        return Side(*(column[chosen[self.blocks]] for column in self))


@dataclass(frozen=True, eq=False, repr=False)
class ForcedChoice:
    """Within a block, every right item is paired with every wrong one.

    A block is an input, or one listed pair. An item is an overt form (without hidden structure,
    a candidate); held-out items are numbered after those.
    """

    right: Side
    wrong: Side
    item_count: int
    rules: dict[str, int]  # how many inputs each rule covered
    held_out: dict[str, Floats] = field(default_factory=dict)

    @property
    def positive(self) -> Floats:
        """r⁺, over items."""
        return np.bincount(self.right.items, self.right.weights, self.item_count).astype(float)

    @property
    def negative(self) -> Floats:
        """r⁻, over items."""
        return np.bincount(self.wrong.items, self.wrong.weights, self.item_count).astype(float)

    @property
    def pair_count(self) -> int:
        return int(np.bincount(self.right.blocks) @ np.bincount(self.wrong.blocks))

    def pairs(self) -> tuple[Ints, Ints, Floats]:
        """The right item, the wrong item and the weight of every pair."""
        checks.affordable(3 * self.pair_count, "listing every test pair")
        return pair_up(self.right, self.wrong)

    def require_pairs(self) -> None:
        if not self.right.items.size:
            raise ValueError(
                "there are no test pairs, as no input has one candidate more frequent than "
                "another; name the pairs yourself with task.with_test(pairs)"
            )

    def __repr__(self) -> str:
        parts = [f"{RULES[rule]} in {counted(n, 'input')}" for rule, n in self.rules.items() if n]
        if self.held_out:
            parts.append(counted(len(self.held_out), "held-out item"))
        return f"{counted(self.pair_count, 'pair')}: {'; '.join(parts)}"


def pair_up(right: Side, wrong: Side) -> tuple[Ints, Ints, Floats]:
    """A pair weighs r⁺ r⁻ / s, where s is its block's share of the test."""
    first = np.searchsorted(wrong.blocks, right.blocks)
    partners = np.searchsorted(wrong.blocks, right.blocks, side="right") - first
    i = np.repeat(np.arange(len(partners)), partners)
    j = np.arange(len(i)) + (first - np.cumsum(partners) + partners)[i]
    share = np.bincount(right.blocks, right.weights)[right.blocks[i]]
    return right.items[i], wrong.items[j], right.weights[i] * wrong.weights[j] / share


def _side(weights: Floats, inputs: Ints) -> Side:
    items = np.flatnonzero(weights)
    items = items[np.argsort(inputs[items], kind="stable")]
    return Side(items, weights[items] / weights[items].sum(), inputs[items])


def by_rule(frequencies: Floats, inputs: Ints, rule: str | None = None) -> ForcedChoice:
    """The test by one rule throughout or, by default, by the first that gives a contrast."""
    sizes = np.bincount(inputs)
    top = np.zeros(len(sizes))
    np.maximum.at(top, inputs, frequencies)
    winners = {
        "attested": frequencies > 0,
        "most_frequent": frequencies >= top[inputs] * (1 - 1e-12),  # sums of rows may round
    }
    right, covered, rules = np.zeros(len(inputs), bool), np.zeros(len(sizes), bool), {}
    for name in winners if rule is None else [checks.one_of(rule, winners, "test")]:
        won = np.bincount(inputs, winners[name])
        applies = (won > 0) & (won < sizes) & ~covered
        right |= winners[name] & applies[inputs]
        covered |= applies
        rules[name] = int(applies.sum())
    rules["left_out"] = int((~covered).sum())
    sides = [
        _side(chosen / np.bincount(inputs, chosen).clip(1)[inputs], inputs)
        for chosen in (right, covered[inputs] & ~right)
    ]
    return ForcedChoice(sides[0], sides[1], len(inputs), rules)


def from_distributions(
    positive: Floats, negative: Floats, inputs: Ints, input_names: list[str]
) -> ForcedChoice:
    plus, minus = (np.bincount(inputs, r / r.sum()) for r in (positive, negative))
    unequal = np.flatnonzero(~np.isclose(plus, minus, rtol=1e-9, atol=0))
    if unequal.size:
        x = unequal[0]
        raise ValueError(
            "a test pair shares its input, so positive and negative need the same mass on each; "
            f"input '{input_names[x]}' has {plus[x]:.6g} against {minus[x]:.6g}"
        )
    rules = {"given": int((plus > 0).sum()), "left_out": int((plus == 0).sum())}
    return ForcedChoice(_side(positive, inputs), _side(negative, inputs), len(inputs), rules)


def from_pairs(
    right: Ints, wrong: Ints, weights: Floats, inputs: Ints, held_out: dict[str, Floats]
) -> ForcedChoice:
    kept = weights > 0
    blocks, shares = np.arange(kept.sum()), weights[kept] / weights.sum()
    items = np.concatenate([right[kept], wrong[kept]])
    rules = {"pairs": len(np.unique(inputs[items[items < len(inputs)]]))}
    sides = Side(right[kept], shares, blocks), Side(wrong[kept], shares, blocks)
    return ForcedChoice(*sides, len(inputs) + len(held_out), rules, held_out)
