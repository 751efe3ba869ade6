"""Scoring new forms by a phonotactic grammar, and setting the scores against ratings."""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..files import (
    FORM_NAMES,
    FeatureChart,
    Grammar,
    Records,
    TableSource,
    first_word,
    is_blank,
    key,
    opened,
)
from ..util import Columns, FilePath, Floats, Tabular, checks, places_of
from .given_weights import GivenWeights, WeightSource


@dataclass(frozen=True, eq=False, repr=False)
class FormScores(Tabular):
    """A row for each form.

    Attributes
    ----------
    forms
        As they were scored, so only the onsets if those were asked for.
    scores, maxent_values
        The weighted sum of violations, and exp(−score), as Hayes and Wilson define them.
    ratings
        NaN where there is none.
    pearson, spearman
        Between the ratings and minus the scores, so that agreement is positive.

    Examples
    --------
    >>> import dynamics as dy
    >>> from pathlib import Path
    >>> _ = Path("chart.txt").write_text("\\tsonorant\\np\\t-\\nl\\t+")
    >>> _ = Path("grammar.txt").write_text("*[+sonorant][-word_boundary]\\t(tier=default)\\t2")
    >>> dy.score_forms(["l p"], "chart.txt", "grammar.txt").maxent_values.round(3)
    array([0.135])
    """

    forms: list[str] = field(repr=False)
    scores: Floats
    maxent_values: Floats
    ratings: Floats
    pearson: float
    spearman: float

    def columns(self) -> Columns:
        return {
            "form": self.forms,
            "score": self.scores,
            "maxent_value": self.maxent_values,
            "rating": self.ratings,
        }


def score_forms(
    forms: TableSource | Sequence[str],
    features: TableSource,
    grammar: FilePath,
    weights: WeightSource = None,
    *,
    column: str | int | None = None,
    ratings: str | int | ArrayLike | None = None,
    onsets: bool = False,
    temperature: float = 1,
) -> FormScores:
    """The scores of new forms, of any length, under a phonotactic grammar.

    Parameters
    ----------
    forms
        A list, a file or a data frame, with spaces between segments.
    features, grammar
        As for `read_phonotactics`.
    weights
        As for `predict`. The default is the grammar's own.
    column
        That of the forms, in a table with a header. By default one called `form`, or the first.
    ratings
        Their column, or a number for each form.
    onsets
        Score only as much of each form as comes before a segment that is not in the chart.
    temperature
        Divides the scores.

    Returns
    -------
    FormScores
        A score that infinite weights leave open is NaN.

    Examples
    --------
    >>> import dynamics as dy
    >>> from pathlib import Path
    >>> _ = Path("chart.txt").write_text("\\tsonorant\\np\\t-\\nl\\t+")
    >>> _ = Path("grammar.txt").write_text("*[+sonorant][-word_boundary]\\t(tier=default)\\t2")
    >>> forms = ["p l", "l p", "l l p"]
    >>> found = dy.score_forms(forms, "chart.txt", "grammar.txt", ratings=[5, 2, 1])
    >>> found.scores, round(found.spearman, 2)
    (array([0., 2., 4.]), 1.0)
    """
    chart = FeatureChart(features)
    rules, given = Grammar(grammar, chart), GivenWeights(grammar if weights is None else weights)
    spell = partial(chart.spelled, onset=onsets)
    if isinstance(forms, str | os.PathLike) or hasattr(forms, "columns"):
        words, ratings = _read_forms(forms, chart, spell, column, ratings)
    else:
        words = [*map(spell, forms)]
    rated = np.full(len(words), np.nan) if ratings is None else np.asarray(ratings, float)
    if rated.shape != (len(words),) or given.finite_part.ndim != 1:
        raise ValueError(f"give one set of weights, and one rating for each of {len(words)} forms")
    places = given.places([(name,) for name in rules.names])
    violations = np.zeros((len(given.escape), len(words)))
    for members in places_of(np.array([*map(len, words)], np.intp)).values():
        counts = np.array([*rules.violations([*np.transpose([words[k] for k in members])])])
        violations[places[places >= 0, None], members] = counts[places >= 0]
    scores = given.finite_part @ violations / checks.positive(temperature, "temperature")
    if given.escape.any():
        growth = given.escape @ violations
        sign = np.sign(growth) * (np.abs(growth) > 1e-9 * (np.abs(given.escape) @ violations))
        scores[sign != 0] = np.copysign(np.inf, sign[sign != 0])
        scores[~given.settles(violations * np.where(sign, sign, 1), sign == 0)] = np.nan
    segments = [*chart.segments]
    texts = [" ".join(segments[k] for k in word) for word in words]
    values = np.exp(-scores.clip(-700))
    return FormScores(texts, scores, values, rated, *_correlations(-scores, rated))


def _read_forms(
    source: Any,
    chart: FeatureChart,
    spell: Callable[[str], Any],
    column: str | int | None,
    ratings: Any,
) -> tuple[list[Any], Any]:
    named = isinstance(ratings, str | int)
    with opened(source) as grid:
        if not (
            first_word(grid, chart) or column or named or FORM_NAMES & {*map(key, grid.rows[0])}
        ):
            grid.rows[:0], grid.lines[:0] = [("form", "count")], [0]  # a bare list
        given = {"form": column, "rating": ratings if named else None}
        aliases = {"form": FORM_NAMES, "rating": {"rating", "ratings"}}
        records = Records(grid, aliases, (), {role: x for role, x in given.items() if x})
        codes, words = records.mapped(records.roles.get("form", 0), spell)
        if (place := records.roles.get("rating")) is not None and (named or ratings is None):
            kinds, is_missing = records.mapped(place, is_blank)
            ratings = np.where(
                np.array(is_missing)[kinds], np.nan, records.cells.numbers([place])[:, 0]
            )
    return [words[k] for k in codes], ratings


def _correlations(x: Floats, y: Floats) -> tuple[float, float]:
    def ranks(values: Floats) -> Floats:
        _, place, ties = np.unique(values.round(9), return_inverse=True, return_counts=True)
        return (np.cumsum(ties) - ties / 2)[place]

    def pearson(a: Floats, b: Floats) -> float:
        is_defined = len(a) > 2 and np.isfinite(a).all() and np.ptp(a) and np.ptp(b)
        return float(np.corrcoef(a, b)[0, 1]) if is_defined else np.nan

    known = ~np.isnan(x) & ~np.isnan(y)
    return pearson(x[known], y[known]), pearson(ranks(x[known]), ranks(y[known]))
