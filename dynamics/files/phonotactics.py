"""A phonotactic task from a word list, a feature chart and a grammar."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import replace
from itertools import chain, product
from typing import Any

import numpy as np

from ..tasks import SMALL, Source, Task
from ..util import FilePath, checks, counted
from .cells import FileFormatError, Grid, naming_file
from .feature_chart import FeatureChart
from .header import SEARCHED
from .names import key
from .numerals import Cells, is_number
from .sources import TableSource, opened
from .ucla_grammar import Grammar

MAX_STRINGS = 3_000_000
FORM_NAMES = {"word", "words", "form", "forms", "onset", "onsets", "string", "transcription"}


def read_phonotactics(
    words: TableSource, features: TableSource, grammar: FilePath, max_length: int | None = None
) -> Task:
    """A task from files in the formats of the UCLA Phonotactic Learner (Hayes and Wilson, 2008).

    The candidates are all strings of segments, and each length is an input of its own.

    Parameters
    ----------
    words
        A word on each line, with spaces between its segments, and perhaps a count.
    features
        A chart with a row of ``+``, ``-`` and ``0`` for each segment.
    grammar
        A constraint on each line. `read_weights` reads any weights that it has.
    max_length
        Of the strings, if that is to be more than the longest word's.

    Returns
    -------
    Task
        Its test sets each word against the unattested strings of its length.

    Examples
    --------
    >>> import dynamics as dy
    >>> from pathlib import Path
    >>> _ = Path("words.txt").write_text("p\\t9\\np l\\t4\\nl\\t5")
    >>> _ = Path("chart.txt").write_text("\\tsonorant\\np\\t-\\nl\\t+")
    >>> _ = Path("grammar.txt").write_text("*[+sonorant][-word_boundary]")
    >>> task = dy.read_phonotactics("words.txt", "chart.txt", "grammar.txt")
    >>> task.candidates, task.scores[0].tolist()
    (('p', 'l', 'p p', 'p l', 'l p', 'l l'), [0.0, 0.0, 0.0, 0.0, -1.0, -1.0])
    """
    chart = FeatureChart(features)
    rules, size = Grammar(grammar, chart), len(chart.segments)
    if max_length is not None and (
        problem := _too_long(size, checks.whole(max_length, "max_length"))
    ):
        raise ValueError(problem)
    counts = _word_counts(words, chart, max_length)
    lengths = range(1, 1 + (max_length or max(map(len, counts))))
    firsts = np.cumsum([0, *(size**n for n in lengths)])
    checks.affordable(firsts[-1] * len(rules.names), "this grammar's violations")
    frequencies = np.zeros(firsts[-1])
    for word, count in counts.items():
        frequencies[firsts[len(word) - 1] + np.ravel_multi_index(word, [size] * len(word))] = count
    by_length = [rules.violations(np.ix_(*[np.arange(size)] * n)) for n in lengths]
    rows = (np.negative(np.concatenate(parts)) for parts in zip(*by_length, strict=True))
    if firsts[-1] * len(rules.names) <= SMALL:
        scores: Any = np.array([*rows])
    else:
        from scipy import sparse

        scores = sparse.vstack([sparse.csr_array(row[None]) for row in rows])
    task = Task.from_scores(
        scores,
        training=frequencies,
        inputs=chain.from_iterable([f"length {n}"] * size**n for n in lengths),
        constraints=rules.names,
        candidates=[" ".join(word) for n in lengths for word in product(chart.segments, repeat=n)],
    )
    # Where every string of a length is a word, the rarer ones are not wrong answers.
    task = task.with_test("attested") if task.test.rules["attested"] else task
    remark = f"every string of up to {lengths[-1]} of {counted(size, 'segment')}"
    return replace(
        task, layout="words", source=Source(counted(len(counts), "word"), remarks=(remark,))
    )


def _too_long(size: int, length: int) -> str | None:
    if length <= 30 and sum(size**n for n in range(1, length + 1)) <= MAX_STRINGS:
        return None
    return (
        f"{counted(size, 'segment')} give more than the limit of {MAX_STRINGS:,} strings "
        f"at a length of {length}"
    )


def _word_counts(
    source: TableSource, chart: FeatureChart, max_length: int | None
) -> dict[tuple[int, ...], float]:
    counts, spellings = defaultdict[tuple[int, ...], float](float), dict[str, tuple[int, ...]]()
    with opened(source) as grid:
        body = range(first_word(grid, chart), len(grid.rows))
        for k, count in zip(body, Cells(grid, body, [1]).numbers([1], counts=1)[:, 0], strict=True):
            text, *rest = grid.rows[k]
            if len(rest) > 1 or count < 0:
                raise grid.error(k, len(rest), "expected a word, and perhaps a count of 0 or more")
            if text not in spellings:
                with naming_file(f"line {grid.lines[k]}"):
                    spellings[text] = word = chart.spelled(text)
                    if max_length and len(word) > max_length:
                        raise ValueError(f"this word is longer than max_length, {max_length}")
                    if problem := _too_long(len(chart.segments), len(word)):
                        raise ValueError(problem)
            counts[spellings[text]] += count if rest else 1
        if not any(counts.values()):
            raise FileFormatError("there are no words")
    return counts


def first_word(grid: Grid, chart: FeatureChart) -> int:
    """The first row under any header or title."""
    rows = grid.rows[:SEARCHED]
    for k, (text, *rest) in enumerate(rows):
        begins_well = not chart.segments.keys().isdisjoint(text.split()[:1])
        if begins_well or (rest and is_number(rest[0])):
            # A line with no count is a title only over a header, or over words that all have one.
            has_header = k and (len(rows[k - 1]) > 1 or key(rows[k - 1][0]) in FORM_NAMES)
            return k if has_header or all(len(row) > 1 for row in rows[k:]) else 0
    return 0
