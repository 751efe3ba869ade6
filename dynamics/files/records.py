"""A table with a record on each row, whose columns are found by name."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple
from unicodedata import normalize

import numpy as np

from ..util import Floats, Ints, checks, natural_key, numbered, unescaped
from .cells import Fault, FileFormatError, Grid
from .header import SEARCHED, Header
from .names import key
from .numerals import Cells, complaint, is_blank
from .roles import ADVICE


class Records:
    """The rows under a header. Each distinct spelling in a column is looked at once.

    `aliases` has the names that each role goes by, and `given` the user's own.
    """

    def __init__(
        self,
        grid: Grid,
        aliases: Mapping[str, set[str]],
        required: Sequence[str],
        given: Mapping[str, str | int] | None = None,
    ) -> None:
        given = {
            checks.one_of(str(role).lower(), aliases, "role of a column"): name
            for role, name in (given or {}).items()
        }
        wanted = [aliases[role] | {key(str(given.get(role, role)))} for role in aliases]
        top = _header_row(grid, wanted)
        names = [unescaped(cell.strip()) for cell in grid.rows[top]]
        self.grid, self.header = grid, Header(top, 0, names, [], top + 1)
        self.roles = {role: self.header.find(name) for role, name in given.items()}
        if len({*self.roles.values()}) < len(self.roles):
            raise grid.error(top, None, "one column is given two roles")
        for role in aliases:
            if role not in self.roles:
                self._place(role, aliases[role], role in required)
        # Files that were joined end to end repeat their header.
        self.rows = [k for k in range(top + 1, len(grid.rows)) if grid.rows[k] != grid.rows[top]]
        if not self.rows:
            raise grid.error(top, None, "there is a header but nothing under it")
        if max(map(len, grid.rows[top:])) > len(names):
            k = next(k for k in self.rows if len(grid.rows[k]) > len(names))
            raise grid.error(k, len(grid.rows[k]) - 1, "this cell is in a column with no name")
        self.cells = Cells(grid, self.rows, range(max(len(names) - 1, *self.roles.values()) + 1))

    def _place(self, role: str, aliases: set[str], is_required: bool) -> None:
        keys = {i: key(name) for i, name in enumerate(self.header.names)}
        named = [i for i in keys if keys[i] in aliases and i not in self.roles.values()]
        named = [i for i in named if keys[i] == role] or named
        if len(named) > 1:
            problem = f"{' or '.join(map(self.header.title, named))} could be the {role}"
            raise self.grid.error(self.header.row, named[1], f"{problem}; {ADVICE.format(role)}")
        if named:
            self.roles[role] = named[0]
        elif is_required:
            problem = f"no column is called '{role}'; {ADVICE.format(role)}"
            raise self.grid.error(self.header.row, None, problem)

    def others(self) -> list[int]:
        """The columns that have a name and no role."""
        used = {*self.roles.values()}
        return [i for i, name in enumerate(self.header.names) if name and i not in used]

    def error(self, record: int, column: int | None, problem: str) -> FileFormatError:
        return self.grid.error(self.rows[record], column, problem)

    def line(self, record: int) -> int:
        return self.grid.lines[self.rows[record]]

    def mapped(self, column: int, convert: Callable[[str], Any]) -> tuple[Ints, list[Any]]:
        """Each record's place in a list of converted cells. A `ValueError` gets its line."""
        codes = self.cells.codes[:, column]
        present = np.bincount(codes) > 0
        values = []
        for code in np.flatnonzero(present).tolist():
            cell = self.cells.spellings[code]
            try:
                if isinstance(cell, Fault):
                    raise ValueError(complaint(cell, "a value"))
                values.append(convert(cell))
            except ValueError as problem:
                raise self.cells.error(column, cell, str(problem)) from None
        return (np.cumsum(present) - 1)[codes], values

    def labels(
        self, column: int, *, blanks: bool = False, exact: bool = False, fold_letters: bool = False
    ) -> Labels:
        """A column of names. Unless `exact`, 'Red' is 'red'; but 'N' and 'n' may be two sounds."""

        def tidy(cell: str) -> str:
            if not blanks and _ABSENT.fullmatch(cell.strip()):
                found = f"is {cell.strip()}" if cell.strip() else "is empty"
                raise ValueError(f"{self.header.title(column)} {found} here, and needs a value")
            return label(cell)

        codes, texts = self.mapped(column, tidy)
        same = numbered(
            x if exact or (len(x) == 1 and not fold_letters) else x.casefold() for x in texts
        )
        return Labels(same[codes], [texts[k] for k in np.unique(same, return_index=True)[1]])

    def marks(self, column: int, yes: set[str], no: set[str], blank: float | None) -> Floats:
        """1 or 0, from the words for either, and `blank` where nothing was recorded."""

        def mark(cell: str) -> float:
            word = label(cell).casefold()
            if word in YES | yes or word in NO | no:
                return float(word in YES | yes)
            if word not in MISSING or blank is None:
                raise ValueError(complaint(cell, "1 or 0, yes or no"))
            return blank

        codes, values = self.mapped(column, mark)
        return np.array(values)[codes]

    def amounts(self, column: int, blank: bool = False) -> Floats:
        """Numbers that are not negative. A `blank` may stand for 0."""
        values = self.cells.numbers([column], counts=1)[:, 0]
        codes, is_missing = self.mapped(column, is_blank)
        if (bad := np.array(is_missing)[codes] & (not blank) | (values < 0)).any():
            found = self.grid.cell(self.rows[np.argmax(bad)], column)
            raise self.error(int(np.argmax(bad)), column, complaint(found, "a number, 0 or more"))
        return values


YES = {"1", "true", "t", "yes", "y", "+", "✓"}
NO = {"0", "false", "f", "no", "n", "-", "✗"}
MISSING = {
    *("", "na", "n/a", "<na>", "nan", "null", "none", "."),
    *("missed", "missing", "timeout", "time out", "timed out", "no response"),
}
_ABSENT = re.compile(r"|NA|<NA>|NaN|(?i:#?n/a|#[a-z/0]+[!?])")
_WHOLE = re.compile(r"(-?\d+)[.,]0{1,2}")
_PLAIN_INTEGER = re.compile(r"0|-?[1-9]\d{0,14}")


def label(cell: str) -> str:
    """A name as it was meant: a spreadsheet's 1.0 is 1."""
    text = normalize("NFC", unescaped(cell.strip())).replace("−", "-")
    text = normalize("NFKC", text) if text.isdecimal() else text
    return found[1] if (found := _WHOLE.fullmatch(text)) else text


class Labels(NamedTuple):
    codes: Ints
    names: list[str]

    def values(self) -> np.ndarray:
        """The names as an array: of whole numbers, if they all are."""
        if all(map(_PLAIN_INTEGER.fullmatch, self.names)):
            return np.array([*map(int, self.names)])
        return np.array(self.names, object)

    def column(self) -> np.ndarray:
        return self.values()[self.codes]

    def in_order(self) -> Labels:
        """Numbered as people would sort them, S2 before S10, whatever the order of the rows."""
        order = sorted(range(len(self.names)), key=lambda k: natural_key(self.names[k]))
        return Labels(np.argsort(order)[self.codes], [self.names[k] for k in order])


def _header_row(grid: Grid, wanted: list[set[str]]) -> int:
    """The row that names the most roles or, failing that, the first full one. Above is a title."""
    rows = grid.rows[:SEARCHED]
    if not rows:
        raise FileFormatError("the table is empty")
    filled = [sum(bool(cell.strip()) for cell in row) for row in rows]

    def merit(k: int) -> tuple[bool, int]:
        keys = {*map(key, rows[k])}
        is_full = 2 * filled[k] > max(filled) and len(rows[k]) + 1 >= np.median(filled)
        return bool(is_full), sum(not keys.isdisjoint(names) for names in wanted)

    return max(range(len(rows)), key=merit)
