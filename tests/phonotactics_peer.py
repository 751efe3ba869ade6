"""A phonotactic task as a plain script would build it: with Python's loops."""

import re
from itertools import product
from pathlib import Path

import numpy as np


def plain_tableau(words, features, grammar):
    """The strings, their counts, and their violations."""
    names, *rows = (line.split("\t") for line in Path(features).read_text().splitlines())
    chart = {row[0]: {*map("".join, zip(row[1:], names[1:], strict=True))} for row in rows}
    segments = [*chart]
    chart = {s: values | {"-word_boundary"} for s, values in chart.items()} | {
        "#": {"+word_boundary"}
    }

    def members(text):
        wanted = {*filter(None, text.lstrip("^").split(","))} or {"-word_boundary"}
        found = {s for s in chart if wanted <= chart[s]}
        return {*segments} - found if text.startswith("^") else found

    lines = Path(grammar).read_text().splitlines()
    patterns = [[*map(members, re.findall(r"\[(.*?)]", line))] for line in lines]
    counts = {}
    for line in Path(words).read_text().splitlines():
        word, count = re.split("[\t,]", line)
        counts[word] = counts.get(word, 0) + float(count)
    longest = max(len(word.split()) for word in counts)
    strings = [s for n in range(1, longest + 1) for s in product(segments, repeat=n)]

    def matches(padded, pattern):
        firsts = range(len(padded) - len(pattern) + 1)
        return sum(all(padded[i + k] in c for k, c in enumerate(pattern)) for i in firsts)

    violations = [[matches(("#", *s, "#"), pattern) for pattern in patterns] for s in strings]
    return strings, np.array([counts.get(" ".join(s), 0) for s in strings]), np.array(violations)
