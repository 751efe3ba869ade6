"""The body of a table in the OTSoft, maxent.ot, HGR or Prickett layout."""

from __future__ import annotations

from itertools import pairwise
from unicodedata import normalize

import numpy as np

from ..tasks import Source
from ..util import Floats, Ints, counted, numbered, told_apart
from .cells import Fault, FileFormatError, Grid
from .columns import ColumnSorter
from .header import Header, find_header
from .names import PRIOR, ROLES, WEIGHTS, key
from .numerals import Cells, complaint, is_number, read_numbers
from .roles import Choices, assign_roles
from .rows import Rows
from .stimuli import refuse_other_tables

DITTOS = '"', "〃", "″"


def read_table(grid: Grid, choices: Choices) -> Rows:
    if not (choices.layout or choices.roles):
        refuse_other_tables(grid)
    header = find_header(grid, choices.roles, choices.weighted or ())
    layout, roles = assign_roles(grid, header, choices)
    body, weights_row = _body(grid, header, roles)
    outputs = _texts(grid, body, roles["candidate"])
    parses = _texts(grid, body, roles["hidden"]) if "hidden" in roles else None
    candidates = outputs
    if parses is not None:
        staircase = layout == "prickett"
        candidates = parses if staircase else [p or o for p, o in zip(parses, outputs, strict=True)]
    inputs = _inputs(_texts(grid, body, roles["input"], ditto=False), candidates)
    named, index = np.array([*map(bool, candidates)]), numbered(inputs)

    texts = {roles[role] for role in ("input", "candidate", "hidden") if role in roles}
    width = max(len(header.names), *roles.values(), *(len(grid.rows[k]) for k in body)) + 1
    cells = Cells(grid, body, [i for i in range(width) if i not in texts])
    columns = ColumnSorter(cells, header, roles, index, weights_row)
    columns.sort(choices)
    if not (constraints := columns.constraints):
        raise grid.error(header.row, None, "the header names no constraint")
    amounts = [roles["frequency"], roles.get("tab.prob", roles["frequency"])]
    numbers = cells.numbers([*amounts, *constraints], counts=2)
    if (numbers[:, :2] < 0).any():
        row, column = np.argwhere(numbers[:, :2] < 0)[0]
        problem = f"a frequency must not be negative; found {numbers[row, column]:g}"
        raise grid.error(body[row], amounts[column], problem)
    frequencies, shares, violations = numbers[:, 0], numbers[:, 1], numbers[:, 2:]

    overt, orphaned = None, violations.any(axis=1) | (frequencies > 0)
    if parses is not None:
        overt = _filled_down(outputs)
        forms = numbered(zip(inputs, overt, strict=True))
        frequencies = _stated_once(grid, body, amounts[0], frequencies, forms, "overt form")
        # A form's own row may lack a parse, if the rows below give one.
        orphaned = violations.any(axis=1) | (orphaned & (np.bincount(forms, named) == 0)[forms])
    if (orphaned & ~named).any():
        problem = "this row has numbers but no candidate; name it, or remove the row"
        place = roles.get("hidden", roles["candidate"])
        raise grid.error(body[np.argmax(orphaned & ~named)], place, problem)
    if not inputs[np.argmax(named)]:
        raise grid.error(body[np.argmax(named)], roles["input"], "the first candidate has no input")

    origin = header.title(amounts[0])
    if layout == "hgr" or "tab.prob" in roles:
        once = frequencies if overt is None else frequencies / np.bincount(forms)[forms]
        frequencies = frequencies / np.bincount(index, once).clip(1e-300)[index]
        origin += ", normalised within each input"
    if "tab.prob" in roles:
        frequencies *= _stated_once(grid, body, amounts[1], shares, index, "input")
        origin += f", times {header.title(amounts[1])}"

    kept, names = (
        np.flatnonzero(named).tolist(),
        [header.name(i) or f"C{i + 1}" for i in constraints],
    )
    left_out = {header.title(i): why for i, why in sorted(columns.left_out.items())}
    remarks = (f"{counted(grid.comments, 'line')} with /** passed over",) * bool(grid.comments)
    return Rows(
        layout=layout,
        constraints=names,
        inputs=[inputs[k] for k in kept],
        candidates=[candidates[k] for k in kept],
        frequencies=frequencies[named],
        violations=violations[named],
        source=Source(origin, left_out=left_out, remarks=remarks),
        overt=None if overt is None else [overt[k] for k in kept],
        short_names=[
            "".join(header.short_names[i : i + 1]) or x
            for i, x in zip(constraints, names, strict=True)
        ],
        weights=None if weights_row is None else read_numbers(grid, [weights_row], constraints)[0],
    )


def _body(grid: Grid, header: Header, roles: dict[str, int]) -> tuple[list[int], int | None]:
    """The rows of data, and any row of weights: above the names, under them, or labelled so."""
    first, label = roles["input"], max(roles["input"], roles["candidate"])
    values = [i for i, name in enumerate(header.names) if name and i not in roles.values()]

    def has_numbers(k: int) -> bool:
        return any(cell and is_number(cell) for cell in (grid.cell(k, i) for i in values))

    def labels(k: int) -> set[str]:
        return {key(cell) for i, cell in enumerate(grid.rows[k]) if i not in values}

    def is_data(k: int) -> bool:
        candidate, amount = (grid.cell(k, roles[role]) for role in ("candidate", "frequency"))
        is_label = key(candidate) in WEIGHTS or (
            key(candidate) in ROLES["candidate"]
            and key(grid.cell(k, first)) in ROLES["input"] | {""}
        )
        has_parse = bool(grid.cell(k, roles.get("hidden", label))) and "hidden" in roles
        return (
            bool(amount and is_number(amount))
            or has_parse
            or bool(
                candidate
                and not is_label
                and (grid.cell(k, first) or not PRIOR.fullmatch(key(candidate)))
            )
        )

    begin = header.first_row
    while begin < len(grid.rows) and has_numbers(begin) and not is_data(begin):
        begin += 1
    near = [k for k in range(begin) if k != header.row and has_numbers(k)]
    labelled = [k for k in near if labels(k) & WEIGHTS]
    bare = [k for k in near if k >= header.row - 1 and not any(map(PRIOR.fullmatch, labels(k)))]
    weights_row, body = next(iter(labelled or bare[::-1]), None), []
    for k in range(begin, len(grid.rows)):
        opening = grid.cell(k, first)
        if opening.casefold().startswith("[end of tableaux]"):
            break
        if (
            opening[:1] in ("w", "W")
            and key(opening) in WEIGHTS
            and has_numbers(k)
            and not is_data(k)
        ):
            weights_row = k
        else:
            body.append(k)
    if not body:
        raise FileFormatError("there is a header but no candidates")
    return body, weights_row


def _texts(grid: Grid, body: list[int], column: int, ditto: bool = True) -> list[str]:
    """A column of names. A ditto repeats the one above or, if not `ditto`, is blank."""
    cells = [grid.cell(k, column) for k in body]
    for k in body if grid.separator == "" else ():
        if any(isinstance(cell, Fault) for cell in grid.rows[k][column : column + 1]):
            raise grid.error(k, column, complaint(grid.cell(k, column), "a name"))
    if not {*cells}.isdisjoint(DITTOS):
        above = ""
        cells = [above := above * ditto if cell in DITTOS else cell for cell in cells]
    # An accent can be typed in two ways that look the same; the first spelling stands for both.
    first: dict[str, str] = {}
    return [c if c.isascii() else first.setdefault(normalize("NFC", c), c) for c in cells]


def _inputs(typed: list[str], candidates: list[str]) -> list[str]:
    """Each row's input.

    Where every row types its input, rows go together by name, as in maxent.ot. Where continuing
    rows leave it blank, each typed input begins a tableau of its own, as in OTSoft.
    """
    if "NA" in typed[1:] and not any(a == b not in ("NA", "") for a, b in pairwise(typed)):
        typed = [typed[0], *("" if name == "NA" else name for name in typed[1:])]  # R's blank
    if all(name or not candidate for name, candidate in zip(typed, candidates, strict=True)):
        return _filled_down(typed)
    # A name that is merely typed again on the next row does not begin anything.
    firsts = [k for k, name in enumerate(typed) if name and not (k and name == typed[k - 1])]
    names = dict(zip(firsts, told_apart([typed[k] for k in firsts]), strict=True))
    return _filled_down([names.get(k, "") for k in range(len(typed))])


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
