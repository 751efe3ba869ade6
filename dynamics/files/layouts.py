"""The body of a table in the OTSoft, maxent.ot, HGR or Prickett layout."""

from unicodedata import normalize

import numpy as np

from ..arrays import Floats, Ints, numbered
from .cells import FileFormatError, Grid
from .header import WEIGHT_LABELS, Header, recognise
from .numerals import read_numbers
from .rows import Rows


def read_table(grid: Grid, layout: str | None) -> Rows:
    header = recognise(grid, layout)
    roles, body = header.roles, _body(grid, header)
    amounts = [roles["frequency"], roles.get("share", roles["frequency"])]
    weights_rows = [] if header.weights_row is None else [header.weights_row]
    numbers = read_numbers(grid, body, [*amounts, *header.constraints], counts=2)
    if (numbers[:, :2] < 0).any():
        row, column = np.argwhere(numbers[:, :2] < 0)[0]
        problem = f"a frequency must not be negative; found {numbers[row, column]:g}"
        raise grid.error(body[row], amounts[column], problem)
    frequencies, shares, violations = numbers[:, 0], numbers[:, 1], numbers[:, 2:]

    inputs, outputs = (
        _filled_down(_texts(grid, body, roles["input"])),
        _texts(grid, body, roles["output"]),
    )
    if not inputs[0]:
        raise grid.error(body[0], roles["input"], "the first candidate has no input")
    candidates, overt = outputs, None
    if "hidden" in roles:
        parses = _texts(grid, body, roles["hidden"])
        overt = _filled_down(outputs)
        staircase = header.layout == "prickett"
        candidates = parses if staircase else [p or o for p, o in zip(parses, outputs, strict=True)]
        forms = numbered(zip(inputs, overt, strict=True))
        frequencies = _stated_once(grid, body, amounts[0], frequencies, forms, "overt form")

    named = np.array([*map(bool, candidates)])
    orphaned = violations.any(axis=1) | (frequencies > 0)
    if overt is not None:  # a form's own row may lack a parse, if the rows below give one
        orphaned = violations.any(axis=1) | (orphaned & (np.bincount(forms, named) == 0)[forms])
    if (orphaned & ~named).any():
        problem = "this row has numbers but no candidate; name it, or remove the row"
        raise grid.error(
            body[np.argmax(orphaned & ~named)], roles.get("hidden", roles["output"]), problem
        )

    if header.layout == "hgr":
        index = numbered(inputs)
        once = frequencies if overt is None else frequencies / np.bincount(forms)[forms]
        frequencies = frequencies / np.bincount(index, once).clip(1e-300)[index]
        if "share" in roles:
            frequencies *= _stated_once(grid, body, amounts[1], shares, index, "input")

    kept = np.flatnonzero(named).tolist()
    return Rows(
        layout=header.layout,
        constraints=[*header.constraints.values()],
        inputs=[inputs[k] for k in kept],
        candidates=[candidates[k] for k in kept],
        frequencies=frequencies[named],
        violations=violations[named],
        overt=None if overt is None else [overt[k] for k in kept],
        short_names=[header.short_names.get(i, name) for i, name in header.constraints.items()],
        weights=read_numbers(grid, weights_rows, [*header.constraints])[0]
        if weights_rows
        else None,
    )


def _body(grid: Grid, header: Header) -> list[int]:
    """The rows of data. Every cell in them must be under a name."""
    named = {*header.roles.values(), *header.constraints}
    first, width = header.roles["input"], max(named) + 1
    gaps = [i for i in range(min(named), width) if i not in named]
    body = []
    for k in range(header.first_row, len(grid.rows)):
        row = grid.rows[k]
        opening = row[first].strip().casefold() if first < len(row) else ""
        if opening.startswith("[end of tableaux]"):
            break
        if len(row) > width or gaps:
            for i in (*gaps, *range(width, len(row))):
                if i < len(row) and row[i].strip():
                    problem = f"'{row[i].strip()[:40]}' is in a column with no constraint name"
                    raise grid.error(k, i, problem)
        if (
            opening in WEIGHT_LABELS
            and len(row) > first + 3
            and not "".join(row[first + 1 : first + 3]).strip()
        ):
            header.weights_row = k
        else:
            body.append(k)
    if not body:
        raise FileFormatError("there is a header but no candidates")
    return body


def _texts(grid: Grid, body: list[int], column: int) -> list[str]:
    rows = (grid.rows[k] for k in body)
    cells = [row[column].strip() if column < len(row) else "" for row in rows]
    # An accent can be typed in two ways that look the same; the first spelling stands for both.
    first: dict[str, str] = {}
    return [c if c.isascii() else first.setdefault(normalize("NFC", c), c) for c in cells]


def _filled_down(cells: list[str]) -> list[str]:
    above = ""
    return [above := cell or above for cell in cells]


def _stated_once(
    grid: Grid, body: list[int], column: int, values: Floats, groups: Ints, what: str
) -> Floats:
    """A number that belongs to a group of rows, and that some or all of them repeat."""
    stated = np.zeros(groups.max() + 1)
    np.maximum.at(stated, groups, values)
    clashes = np.flatnonzero((values > 0) & (values != stated[groups]))
    if clashes.size:
        k = clashes[0]
        problem = f"this {what} has {values[k]:g} here but {stated[groups[k]]:g} on another line"
        raise grid.error(body[k], column, problem)
    return stated[groups]
