"""Finding the candidates that a user refers to by index, by name or by input and name."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from itertools import product
from typing import Any

import numpy as np

from ..util import Floats, Ints, checks


class Names:
    def __init__(
        self, candidates: Sequence[str], inputs: Sequence[Any], overt: Sequence[Any] | None = None
    ) -> None:
        self.candidates, self.inputs, self.overt = candidates, inputs, overt

    @cached_property
    def places(self) -> dict[Any, list[int]]:
        places: dict[Any, list[int]] = defaultdict(list)
        for j, (x, name) in enumerate(zip(self.inputs, self.candidates, strict=True)):
            for alias in {name} if self.overt is None else {name, str(self.overt[j])}:
                places[alias].append(j)
                places[x, alias].append(j)
        return places

    def matches(self, item: Any) -> list[int]:
        """Every candidate that `item` could mean."""
        if isinstance(item, int | np.integer):
            if not 0 <= item < len(self.candidates):
                last = len(self.candidates) - 1
                raise ValueError(f"a candidate's index must be from 0 to {last}; found {item}")
            return [int(item)]
        key = tuple(item) if isinstance(item, list | np.ndarray) else item
        if key not in self.places:
            alike = (k for k in self.places if isinstance(k, tuple) == isinstance(key, tuple))
            raise checks.unknown(key, alike, "candidate")
        return self.places[key]

    def mask(self, items: Any) -> np.ndarray:
        """Which candidates are among `items`, which may be a mask already."""
        items = [items] if np.isscalar(items) else list(items)
        if items and all(isinstance(item, bool | np.bool_) for item in items):
            if len(items) != len(self.candidates):
                raise ValueError(f"a mask needs {len(self.candidates)} entries; found {len(items)}")
            return np.array(items)
        places = [j for item in items for j in self.matches(item)]
        if len(set(places)) < len(places):
            raise ValueError(
                f"a candidate is listed twice in {items[:12]}; for a mask, use True and False"
            )
        return np.isin(np.arange(len(self.candidates)), places)

    def pairs(self, pairs: list[Sequence[Any]], forms: Ints, new: list[str]) -> tuple[Ints, Floats]:
        """The right items above the wrong ones, and the weights. `new` items come last."""
        n = len(self.candidates)
        places = {name: n + k for k, name in enumerate(new)}

        def options(item: Any) -> list[int]:
            if isinstance(item, str) and item in places:
                return [places[item]]
            return list({forms[j]: j for j in self.matches(item)}.values())

        found = []
        for pair in pairs:
            if isinstance(pair, str) or not hasattr(pair, "__len__") or len(pair) not in (2, 3):
                raise ValueError(
                    f"a test pair is (right, wrong) or (right, wrong, weight): {pair!r}"
                )
            fits = [
                (i, j)
                for i, j in product(options(pair[0]), options(pair[1]))
                if max(i, j) >= n or self.inputs[i] == self.inputs[j]
            ]
            if not fits:
                raise ValueError(f"the two items of a test pair must share an input: {pair!r}")
            if len(fits) > 1:
                raise ValueError(f"the test pair {pair!r} is ambiguous; write (input, candidate)")
            found.append(fits[0])
        if not found:
            raise ValueError("the test needs at least one pair")
        weights = [pair[2] if len(pair) == 3 else 1 for pair in pairs]
        return np.array(found).T, checks.amounts(weights, "pair weights", len(pairs))
