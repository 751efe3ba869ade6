"""Reading starts, keyed by constraint name."""

from __future__ import annotations

import re
from collections import Counter
from typing import NamedTuple

import numpy as np
import orjson

from ..util import FilePath, Floats, checks, told_apart, unescaped
from . import grammar_tool, praat, workbook
from .cells import FileFormatError, Grid, decode, naming_file, read_bytes, split
from .numerals import is_number, read_numbers
from .roles import Choices
from .rows import Rows
from .table_body import read_table
from .ucla_grammar import is_ucla_grammar, read_rules, weights_of

_INFINITE = "some weights are infinite, so they cannot be a start; fit with a prior instead"


def read_weights(path: FilePath, *, sheet: str | int | None = None) -> dict[str, float]:
    """Weights from a file, for use as a start.

    Parameters
    ----------
    path
        Lines of name and weight, the output of ``fit``, a Praat grammar, a MaxEnt Grammar Tool
        report, or a tableau with a row of weights.
    sheet
        Of a workbook.

    Returns
    -------
    dict
        From constraint names to weights.

    Examples
    --------
    >>> import dynamics as dy
    >>> from pathlib import Path
    >>> _ = Path("start.csv").write_text("*Coda,10\\nMax,0")
    >>> dy.read_weights("start.csv")
    {'*Coda': 10.0, 'Max': 0.0}
    """
    weights = stored_weights(path, sheet).weights
    if not np.isfinite([*weights.values()]).all():
        raise FileFormatError(f"{path}: {_INFINITE}")
    return weights


class StoredWeights(NamedTuple):
    weights: dict[str, float]  # a fit's may be infinite
    limit: Floats | None = None  # its finite part above its escape, which only `fit --json` keeps


def stored_weights(path: FilePath, sheet: str | int | None = None) -> StoredWeights:
    with naming_file(path):
        data = read_bytes(path)
        if workbook.is_workbook(data):
            grid = workbook.read_sheet(data, sheet)[1]
        else:
            text = decode(data)
            if re.match(r'\s*(\[\s*)?\{\s*"', text):
                return _from_json(orjson.loads(text))
            if praat.is_praat(text):
                return StoredWeights(_stored(praat.read_grammar(text)))
            if grammar_tool.is_report(text):
                return StoredWeights(grammar_tool.read_report(text))
            if is_ucla_grammar(text):
                return StoredWeights(weights_of(read_rules(text)))
            grid = split(text)
        if grid.rows and len(grid.rows[-1]) <= 2 and sum(len(r) > 3 for r in grid.rows) < 2:
            signs = {row[0]: row[-1] for row in grid.rows if row[-1] in ("inf", "-inf")}
            grid.rows = [(row[0], "0") if row[0] in signs else row for row in grid.rows]
            _, names, values = numbers_by_name(grid, 1)
            infinite = {unescaped(name.strip()): float(sign) for name, sign in signs.items()}
            return StoredWeights(dict(zip(names, values[:, 0].tolist(), strict=True)) | infinite)
        try:
            rows = read_table(grid, Choices())
        except FileFormatError as error:
            raise FileFormatError(
                f"expected lines of name and weight, or a tableau: {error}"
            ) from None
        return StoredWeights(_stored(rows))


def _stored(rows: Rows) -> dict[str, float]:
    if rows.weights is None:
        raise FileFormatError("this tableau has no row of weights")
    return dict(zip(told_apart(rows.constraints), rows.weights.tolist(), strict=True))


def _from_json(content: object) -> StoredWeights:
    limit = None
    try:
        if isinstance(content, list):
            content = {row["constraint"]: row["weight"] for row in content}
        assert isinstance(content, dict)
        if "constraints" in content:
            if None in content["weights"] and "escape" in content:
                limit = checks.numbers([content["finite_part"], content["escape"]], "weights")
            content = dict(zip(content["constraints"], content["weights"], strict=True))
    except (KeyError, TypeError):
        raise FileFormatError("expected names with weights, or the output of fit") from None
    if limit is not None:
        values = np.where(limit[1], np.copysign(np.inf, limit[1]), limit[0])
    elif None in content.values():  # JSON's null has no sign
        raise FileFormatError(_INFINITE)
    else:
        values = checks.numbers([*content.values()], "weights")
    return StoredWeights(dict(zip(content, values.tolist(), strict=True)), limit)


def numbers_by_name(grid: Grid, count: int) -> tuple[tuple[str, ...], list[str], Floats]:
    """The header if there is one, the names, and `count` numbers for each name."""
    numeric = (
        k for k, row in enumerate(grid.rows) if any(c.strip() and is_number(c) for c in row[1:])
    )
    first = next(numeric, None)
    if first is None:
        raise FileFormatError("found no line with a constraint's name and its numbers")
    header = grid.rows[first - 1] if first else ()
    if len(header) == 2 == count + 1 and not header[1].strip().casefold().startswith(
        ("w", "val", "rank", "start")
    ):
        first, header = first - 1, ()  # a weight that is a word, not a header
    body = range(first, len(grid.rows))
    for k in body:
        if len(grid.rows[k]) > count + 1:
            raise grid.error(k, count + 1, f"expected only a name and {count} number(s)")
    names = [unescaped(grid.rows[k][0].strip()) for k in body]
    if len(set(names)) < len(names):
        raise FileFormatError(f"'{Counter(names).most_common(1)[0][0]}' is listed twice")
    return header, names, read_numbers(grid, body, range(1, count + 1))
