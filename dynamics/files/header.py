"""Finding a table's header: its row of names, and any second row."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from dataclasses import dataclass

from ..util import checks
from .cells import FileFormatError, Grid
from .names import ROLES, key
from .numerals import is_number, is_word

SEARCHED = 60  # rows in which to look for the header


class NoHeader(FileFormatError):
    """There is no tableau here at all."""


@dataclass
class Header:
    row: int
    margin: int  # columns to the left of the table
    names: list[str]  # by column
    short_names: list[str]  # likewise, from any second row
    first_row: int  # after the names; rows of weights may still come before the data

    def name(self, column: int) -> str:
        return self.names[column] if column < len(self.names) else ""

    def title(self, column: int) -> str:
        """The column, as a message calls it."""
        return f"'{self.name(column)}'" if self.name(column) else f"column {column + 1}"

    def find(self, wanted: str | int) -> int:
        """A column by its long or short name, or by its number from 1."""
        text = str(wanted).strip()
        for same in str, key:
            for names in self.names, self.short_names:
                if text and same(text) in (known := [*map(same, names)]):
                    return known.index(same(text))
        if text.isdecimal() and int(text):
            return int(text) - 1
        raise checks.unknown(wanted, filter(None, self.names), "column")


def find_header(
    grid: Grid, given: Mapping[str, str | int], weighted: Collection[str] = ()
) -> Header:
    """`given` are the user's own names for some roles, and `weighted` some of the constraints."""
    rows = [[cell.strip() for cell in row] for row in grid.rows[: SEARCHED + 3]]
    aliases = {role: ROLES[role] | {key(str(given.get(role, role)))} for role in ROLES}
    margin, known = _margin(rows), set().union(*aliases.values())
    top = next((k for k, row in enumerate(rows[:SEARCHED]) if _names_roles(row, aliases)), None)
    known_rows = [
        k for k, row in enumerate(rows) if any(cell.casefold() in weighted for cell in row[2:])
    ]
    if top is None and known_rows:
        top, labels = known_rows[0], [*range(margin + 3)]
    elif top is None:
        top, labels = _names_row(grid, [row[margin:] for row in rows]), [*range(margin + 3)]
    else:
        labels = [i for i, cell in enumerate(rows[top]) if not cell or key(cell) in known]
        if labels[:2] == [0, 1]:  # OTSoft's third label is free too
            labels = sorted({*labels, 2})
        if top and _are_long_names(rows[top - 1], rows[top], labels):
            top -= 1

    names, short, first = rows[top], list[str](), top + 1
    columns = [i for i, name in enumerate(names) if name and i not in labels]
    for k, row in enumerate(rows[top + 1 : top + 3], top + 1):
        words = [cell * is_word(cell) for cell in row]
        has_numbers = any(cell and not word for cell, word in zip(row, words, strict=True))
        is_bare = all(key(word) in known for word in words[: min(columns, default=1) - 1] if word)
        is_full = not has_numbers and all(any(words[i : i + 1]) for i in columns)
        if not (columns and (is_full or (is_bare and _lacks_candidate(row, margin, aliases)))):
            break
        short = words if sum(map(bool, words)) > sum(map(bool, short)) else short
        first = first if has_numbers else k + 1
    width = max(len(names), len(short))
    names, short = (row + [""] * (width - len(row)) for row in (names, short))
    names = [
        b if not a or (i in labels and key(b) in known) else a
        for i, (a, b) in enumerate(zip(names, short, strict=True))
    ]
    return Header(top, margin, names, short, first)


def _names_roles(row: list[str], aliases: Mapping[str, set[str]]) -> bool:
    keys = {*map(key, row)}
    named = sum(not keys.isdisjoint(aliases[role]) for role in ("input", "candidate", "frequency"))
    return named >= 2 and sum(map(is_word, row)) > 2 and len(row) > 3


def _are_long_names(above: list[str], row: list[str], labels: list[int]) -> bool:
    """Whether the row above a row of labels names every constraint, as OTSoft's first row does."""
    columns = [i for i in range(len(row)) if i not in labels]
    covers = all(any(map(is_word, above[i : i + 1])) for i in columns)
    return bool(columns) and covers and len(above) == len(row) and not all(above[:3])


def _lacks_candidate(row: list[str], margin: int, aliases: Mapping[str, set[str]]) -> bool:
    opening = row[margin : margin + 2]
    return not any(opening) or key(opening[-1]) in aliases["candidate"]


def _margin(rows: list[list[str]]) -> int:
    """Columns to the left of the table: empty ones, or the row numbers that R and pandas add."""
    wide = [row for row in rows if sum(map(bool, row)) > 1]
    empty = min((next(i for i, cell in enumerate(row) if cell) for row in wide), default=0)
    if len(wide) > 2 and len(wide[0]) > 4 and not wide[0][0] and wide[0][1] and wide[0][3]:
        return max(empty, all(row[0].isdigit() for row in wide[1:]))
    return empty


def _names_row(grid: Grid, rows: list[list[str]]) -> int:
    """The row of constraint names, where nothing names the roles. Any rows above are a title."""

    def is_header(row: list[str]) -> bool:
        return any(map(is_word, row[3:])) and not (row[2] and is_number(row[2]))

    for k, row in enumerate(rows[:SEARCHED]):
        after = rows[k + 1] if k + 1 < len(rows) else []
        if is_header(row):
            is_weights = bool(row[3]) and is_number(row[3]) and not all(row[:2])
            is_title = any(row[:2]) and len(after) != len(row)
            has_numbers = any(cell and is_number(cell) for cell in row[3:])
            if not (
                is_header(after)
                and (is_weights or is_title or (has_numbers and not all(after[:2])))
            ):
                return k
        elif len(row) > 3 and all(row[:2]) and all(map(is_number, row[2:])):
            numbered = [j for j in range(k) if len(rows[j]) > 3 and not any(rows[j][:3])]
            if numbered:
                return numbered[0]  # constraints that are known only by number
            raise NoHeader(f"line {grid.lines[k]}: data come before any row of constraint names")
    raise NoHeader(
        "found no row of constraint names; a tableau has columns for input, candidate, frequency "
        "and constraints, separated by tabs, commas or semicolons. A word list needs "
        "--features and --grammar"
    )
