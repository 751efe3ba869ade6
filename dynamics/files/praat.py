"""Praat's OTGrammar, PairDistribution and Distributions text files."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

import numpy as np

from ..tasks import Source
from ..util import told_apart
from .cells import FileFormatError, check_size
from .rows import Rows

# Only the group is a token. Comments, indices in brackets and labels are decoration.
_TOKEN = re.compile(
    r"""("(?:[^"]|"")*+"?|<\w++>|[-+.]*+\d[^\s!"]*+|-*+undefined-*+)"""
    r"""|![^\n]*+|\[[\d ]{0,20}\]|[^\s"!=]++"""
)
_KIND = re.compile(r"\b(OTGrammar|PairDistribution|Distributions)\b(?: (\d{1,3}))?\"?")


_ARROW = re.compile(r"\s*(?:\\->|→)\s*")
_BODY = re.compile(r'^\s*(constraint|candidate) \[1\]:\s*"', re.MULTILINE)


def is_praat(text: str) -> bool:
    return _has_preamble(text) or bool(_BODY.search(text[:2000]))


def _has_preamble(text: str) -> bool:
    return "ootextfile" in text.lstrip()[:60].lower()


class _Stream:
    def __init__(self, text: str, *kinds: str) -> None:
        found = _KIND.search(text[:400]) if _has_preamble(text) else None
        if found is None and is_praat(text) and not _has_preamble(text):
            raise FileFormatError(
                'line 1: Praat\'s first two lines are missing; they are File type = "ooTextFile" '
                f'and Object class = "{kinds[0]}". Save it from Praat as a text file'
            )
        if found is None or found[1] not in kinds:
            other = f"; this is Praat's {found[1]}" if found else ""
            raise FileFormatError(f"expected a Praat {kinds[0]} saved as a text file{other}")
        self.kind = found[1]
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
        top, slash, bottom = token.removesuffix("%").partition("/")  # Praat reads 2/3 and 50%
        try:
            value = float(top) / (float(bottom) if slash else 1) / (100 if token[-1] == "%" else 1)
            if abs(value) < np.inf:
                return value
        except (ValueError, ZeroDivisionError):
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
    strategy = stream.take("the decision strategy") if stream.version else "<OptimalityTheory>"
    if not strategy.startswith("<"):
        raise stream.error("expected a decision strategy, such as <OptimalityTheory>")
    leak = stream.number("the leak") if stream.version >= 2 else 0.0
    constraints, rankings, plasticities = [], [], []
    for _ in range(stream.count("constraints", 3)):
        constraints.append(stream.string("a constraint's name"))
        rankings.append(stream.number("a ranking value"))
        stream.number("a disharmony")
        plasticities.append(stream.number("a plasticity") if stream.version >= 2 else 1.0)
    fixed = stream.count("fixed rankings", 2)
    for _ in range(2 * fixed):
        stream.number("a fixed ranking")
    names, sizes, candidates, marks = [], [], list[str](), []
    for _ in range(stream.count("tableaux", 2)):
        names.append(stream.string("an input"))
        sizes.append(stream.count("candidates", 1 + len(constraints)))
        check_size(len(candidates) + sizes[-1], len(constraints))
        for _ in range(sizes[-1]):
            candidates.append(stream.string("a candidate"))
            marks += [stream.number("a count of violations") for _ in constraints]
    stream.finish("tableaux")
    inputs = [
        name for name, size in zip(told_apart(names), sizes, strict=True) for _ in range(size)
    ]

    exponential = "exponential" in strategy.lower()
    source = _source(strategy, leak, dict(zip(constraints, plasticities, strict=True)))
    if fixed:
        source = replace(source, remarks=("fixed rankings are not enforced",))
    if len({*zip(inputs, candidates, strict=True)}) < len(inputs):
        remark = "a repeated name is a further parse, by Jarosz's convention and not Praat's"
        source = replace(source, remarks=(*source.remarks, remark))
    with np.errstate(over="ignore"):
        weights = np.exp(rankings) if exponential else np.array(rankings)
    violations = np.reshape(marks, (len(inputs), len(constraints)))
    return Rows(
        "praat", constraints, inputs, candidates, np.zeros(len(inputs)), violations, source,
        overt=candidates, weights=weights,
    )  # fmt: skip


def _source(strategy: str, leak: float, plasticities: dict[str, float]) -> Source:
    """With the settings under which Praat's learner is not ours."""
    path = limit = None
    if "exponential" in strategy.lower():
        path = (
            f"the grammar's strategy {strategy} learns log-weights, which Equation 1 does not "
            "model; fit still works, or change the strategy to <MaximumEntropy>"
        )
    if leak:
        path = limit = (
            f"the grammar has a leak of {leak:g}, which is not modelled; set it to 0, and use a "
            "prior for a pull towards 0"
        )
    own = {name: rho for name, rho in plasticities.items() if rho != 1} or None
    return Source(
        "the distribution", plasticity=own, changes_path=limit or path, changes_limit=limit
    )


def add_distribution(rows: Rows, text: str) -> None:
    """Give a grammar's candidates their frequencies, by whole name or by overt form.

    In ``overt \\-> parse``, a distribution that names only the overt form leaves the parse hidden.
    """
    stream = _Stream(text, "PairDistribution", "Distributions")
    heard = [_ARROW.split(name)[0] for name in rows.candidates]
    whole, inputs_of = set(zip(rows.inputs, rows.candidates, strict=True)), defaultdict(set)
    for x, name, form in zip(rows.inputs, rows.candidates, heard, strict=True):
        inputs_of[name].add(x)
        inputs_of[form].add(x)
    counts, names_parse = defaultdict[tuple[str, str], float](float), set()
    for x, output, weight in (_pairs if stream.kind == "PairDistribution" else _outputs)(stream):
        if weight < 0:
            raise stream.error(f"a frequency must not be negative; found {weight:g}")
        if not weight:
            continue
        options = inputs_of[output] & {x} if x or x in inputs_of[output] else inputs_of[output]
        if not options:
            place = f" for the input '{x}'" if x else ""
            raise stream.error(f"the grammar has no candidate '{output}'{place}")
        if len(options) > 1:
            raise stream.error(f"several inputs have '{output}'; a PairDistribution can say which")
        counts[pair := (min(options), output)] += weight
        if pair not in whole or _ARROW.search(output):
            names_parse.add(pair in whole)
        if len(names_parse) > 1:
            raise stream.error("some outputs name their parse and some do not; name all or none")
    rows.overt = rows.candidates if True in names_parse else heard
    rows.frequencies = np.array([counts[x] for x in zip(rows.inputs, rows.overt, strict=True)])


def _pairs(stream: _Stream) -> Iterator[tuple[str, str, float]]:
    for _ in range(stream.count("pairs", 3)):
        yield (
            stream.string("an input"),
            stream.string("an output"),
            stream.number("a pair's weight"),
        )
        while stream.place < len(stream.tokens) and stream.tokens[stream.place][0] != '"':
            stream.place += 1  # some tools add columns of their own
    stream.finish("pairs")


def _outputs(stream: _Stream) -> Iterator[tuple[str, str, float]]:
    if (columns := stream.count("columns", 1)) != 1:
        raise stream.error(f"this has {columns} columns of frequencies; save the one that you want")
    stream.string("the column's label")
    for _ in range(stream.count("rows", 2)):
        yield "", stream.string("an overt form"), stream.number("a frequency")
    stream.finish("rows")
