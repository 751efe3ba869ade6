"""Praat's OTGrammar and PairDistribution text files."""

import re
from collections import defaultdict
from itertools import islice

import numpy as np

from .cells import FileFormatError, check_size
from .rows import Rows

# Only the group is a token. Comments, indices in brackets and labels are decoration.
_TOKEN = re.compile(
    r"""("(?:[^"]|"")*+"?|<\w++>|[-+.]*+\d[^\s!"]*+|-*+undefined-*+)"""
    r"""|![^\n]*+|\[[\d ]{0,20}\]|[^\s"!=]++"""
)
_KIND = re.compile(r"\b(OTGrammar|PairDistribution)\b(?: (\d{1,3}))?\"?")


def is_praat(text: str) -> bool:
    return "ootextfile" in text.lstrip()[:60].lower()


class _Stream:
    def __init__(self, text: str, kind: str) -> None:
        found = _KIND.search(text[:400]) if is_praat(text) else None
        if found is None or found[1] != kind:
            other = f"; this is Praat's {found[1]}" if found else ""
            raise FileFormatError(f"expected a Praat {kind} saved as a text file{other}")
        self.text, self.begin, self.version = text, found.end(), int(found[2] or 0)
        self.tokens, self.place = [*filter(None, _TOKEN.findall(text, self.begin))], 0

    def error(self, problem: str) -> FileFormatError:
        matches = (m for m in _TOKEN.finditer(self.text, self.begin) if m[1])
        match = next(islice(matches, max(self.place - 1, 0), None), None)
        line = self.text.count("\n", 0, match.start() if match else len(self.text)) + 1
        return FileFormatError(f"line {line}: {problem}")

    def take(self, what: str) -> str:
        self.place += 1
        if self.place > len(self.tokens):
            raise self.error(f"the file ends where {what} should be")
        return self.tokens[self.place - 1]

    def string(self, what: str) -> str:
        token = self.take(what)
        if token[0] != '"' or token.count('"') % 2:
            raise self.error(f"expected {what} in quotation marks; found {token[:40]}")
        return token[1:-1].replace('""', '"')

    def number(self, what: str) -> float:
        token = self.take(what)
        try:
            if abs(value := float(token)) < np.inf:
                return value
        except ValueError:
            pass
        raise self.error(f"expected {what}, a number; found {token[:40]}")

    def count(self, what: str, tokens_each: int) -> int:
        value = self.number(f"the number of {what}")
        if not (value.is_integer() and 0 <= value * tokens_each <= len(self.tokens) - self.place):
            raise self.error(f"the file declares {value:,.0f} {what} but does not hold that many")
        return int(value)

    def finish(self, what: str) -> None:
        if self.place < len(self.tokens):
            extra = self.take("more")
            raise self.error(f"found {extra[:40]} after the last of the declared {what}")


def read_grammar(text: str) -> Rows:
    """A grammar's tableaux, with no frequencies yet. Its ranking values are the weights."""
    stream = _Stream(text, "OTGrammar")
    if stream.version > 2:
        raise FileFormatError(f"OTGrammar versions 0 to 2 are known; found {stream.version}")
    if stream.version >= 1 and not stream.take("the decision strategy").startswith("<"):
        raise stream.error("expected a decision strategy, such as <OptimalityTheory>")
    if stream.version >= 2:
        stream.number("the leak")
    constraints, rankings = [], []
    for _ in range(stream.count("constraints", 3)):
        constraints.append(stream.string("a constraint's name"))
        rankings.append(stream.number("a ranking value"))
        for what in ("a disharmony", "a plasticity")[: 1 + (stream.version >= 2)]:
            stream.number(what)
    for _ in range(2 * stream.count("fixed rankings", 2)):
        stream.number("a fixed ranking")
    inputs: list[str] = []
    candidates, marks = [], []
    for _ in range(stream.count("tableaux", 2)):
        name = stream.string("an input")
        size = stream.count("candidates", 1 + len(constraints))
        check_size(len(inputs) + size, len(constraints))
        inputs += [name] * size
        for _ in range(size):
            candidates.append(stream.string("a candidate"))
            marks += [stream.number("a count of violations") for _ in constraints]
    stream.finish("tableaux")
    violations = np.reshape(marks, (len(inputs), len(constraints)))
    return Rows(
        "praat", constraints, inputs, candidates, np.zeros(len(inputs)), violations,
        overt=candidates, weights=np.array(rankings),
    )  # fmt: skip


def add_distribution(rows: Rows, text: str) -> None:
    """Give a grammar's candidates their frequencies, by input and output name."""
    stream = _Stream(text, "PairDistribution")
    known, counts = (
        set(zip(rows.inputs, rows.candidates, strict=True)),
        defaultdict[tuple, float](float),
    )
    for _ in range(stream.count("pairs", 3)):
        pair = stream.string("an input"), stream.string("an output")
        weight = stream.number("a pair's weight")
        if weight < 0:
            raise stream.error(f"a frequency must not be negative; found {weight:g}")
        if weight and pair not in known:
            raise stream.error(
                f"the grammar has no candidate '{pair[1]}' for the input '{pair[0]}'"
            )
        counts[pair] += weight
        while stream.place < len(stream.tokens) and stream.tokens[stream.place][0] != '"':
            stream.place += 1  # some tools add columns of their own
    stream.finish("pairs")
    rows.frequencies = np.array([counts[x] for x in zip(rows.inputs, rows.candidates, strict=True)])
