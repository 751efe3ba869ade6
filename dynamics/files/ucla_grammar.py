"""The UCLA Phonotactic Learner's grammars: constraints against sequences of natural classes."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from functools import reduce
from typing import NamedTuple

import numpy as np

from ..util import Array, FilePath
from .cells import FileFormatError, decode, naming_file, read_bytes
from .feature_chart import FeatureChart
from .numerals import complaint, is_word, parse

_CLASS = re.compile(r"\[([^][]*)]")
_LINE = re.compile(
    r"""[\s"']*(?P<name>\*?\s*(?:\[[^][]*]\s*)+)[\s",;]*"""
    r"""(?:\(\s*tier\s*=\s*(?P<tier>[^)]*)\))?[\s",;]*(?P<weight>.*?)[\s",;]*""",
    re.IGNORECASE,
)


class Rule(NamedTuple):
    line: int
    name: str
    weight: float | None


def is_ucla_grammar(text: str) -> bool:
    return bool(re.search(r"(?im)\(tier\s*=|^\*(\[\^?[-+][^][]*])+(\t[\d.]+)?$", text[:2000]))


def read_rules(text: str) -> list[Rule]:
    """Lines before the first that looks like a constraint are a title."""
    rules: dict[str, Rule] = {}
    for line, row in enumerate(text.split("\n"), 1):
        if not row.strip(" \t,;") or not (rules or re.search(r"^\s*\*|\[|\(tier", row)):
            continue
        if len(row) > 10_000 or not (found := _LINE.fullmatch(row)):
            problem = complaint(row, "a constraint, such as *[+labial][-voice]")
        elif (found["tier"] or "default").strip().casefold() != "default":
            problem = f"only the default tier is supported; found '{found['tier']}'"
        elif found["weight"] and (is_word(found["weight"]) or _weight(found["weight"]) is None):
            problem = complaint(found["weight"], "a weight")
        elif (name := found["name"].strip()) in rules:
            problem = f"this constraint is already on line {rules[name].line}"
        else:
            rules[name] = Rule(line, name, _weight(found["weight"]))
            continue
        raise FileFormatError(f"line {line}: {problem}")
    if not rules:
        raise FileFormatError("found no constraint, such as *[+labial][-voice]")
    return [*rules.values()]


def _weight(cell: str) -> float | None:
    return parse(cell.replace(",", ".")) if cell else None


def weights_of(rules: list[Rule]) -> dict[str, float]:
    if missing := [rule for rule in rules if rule.weight is None]:
        raise FileFormatError(f"line {missing[0].line}: this constraint has no weight")
    return {rule.name: rule.weight or 0.0 for rule in rules}


class Grammar:
    def __init__(self, path: FilePath, chart: FeatureChart) -> None:
        self.chart, self.patterns = chart, list[list[np.ndarray]]()
        with naming_file(path):
            self.rules = read_rules(decode(read_bytes(path)))
            for rule in self.rules:
                with naming_file(f"line {rule.line}"):
                    self.patterns.append([*map(chart.natural_class, _CLASS.findall(rule.name))])
        self.names = [rule.name for rule in self.rules]

    def violations(self, places: Sequence[Array]) -> Iterator[np.ndarray]:
        """Each constraint's count, for words of one length.

        `places` has the segments at each place in them, as arrays that broadcast together.
        """
        edge, shape = len(self.chart.segments), np.broadcast_shapes(*(x.shape for x in places))
        padded = [edge, *places, edge]
        for pattern in self.patterns:
            count = np.zeros(shape, np.int16)
            for first in range(len(padded) - len(pattern) + 1):
                count += reduce(np.logical_and, map(np.take, pattern, padded[first:]))
            yield count.ravel()
