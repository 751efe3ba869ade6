"""Numbers as people type them: blanks, violation marks, decimal commas, grouped thousands."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import chain, count

import numpy as np

from ..util import Floats
from .cells import Grid

_WORDS = {"": 0, "na": 0, "n/a": 0, "<na>": 0, "false": 0, "true": 1, "☞": 1, "✓": 1}
_MARKS = re.compile(r"!?\*+!?\**")
_FAULT = re.compile(r"#(n/a|[a-z/0]+[!?])|err:\d+|[-+]?(nan|inf(inity)?)|=.*", re.DOTALL)
_SPACED = re.compile(r"(?<=\d)[\s'’](?=\d{3}\b)")
_PLAIN = re.compile(r"[-+]?(\d++(\.\d*+)?|\.\d++)(e[-+]?\d++)?", re.ASCII)
_EITHER = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")  # 1,234 may be a thousand or about one
_GROUPED = {
    ".": re.compile(r"[-+]?[1-9]\d{0,2}(,\d{3})+(\.\d*)?"),
    ",": re.compile(r"[-+]?[1-9]\d{0,2}(\.\d{3})+(,\d*)?"),
}


def _tidy(cell: str) -> str:
    return _SPACED.sub("", cell.strip().lower().replace("−", "-").replace("–", "-"))


def parse(cell: str, mark: str = ".") -> float | None:
    """The number in a cell, with `mark` as its decimal mark, or None if it is not one."""
    if _PLAIN.fullmatch(cell) and mark == ".":
        return float(cell)
    text = _tidy(cell)
    if text in _WORDS:
        return _WORDS[text]
    if _MARKS.fullmatch(text):
        return text.count("*")
    text = text.removesuffix("!")  # a fatal violation
    text, scale = (text[:-1].strip(), 0.01) if text.endswith("%") else (text, 1)
    other = "," if mark == "." else "."
    if _GROUPED[mark].fullmatch(text):
        text = text.replace(other, "")
    if other in text or not _PLAIN.fullmatch(text := text.replace(mark, ".")):
        return None
    return float(text) * scale


def is_number(cell: str) -> bool:
    """Blank cells count, since they mean 0."""
    return parse(cell) is not None or parse(cell, ",") is not None


def is_blank(cell: str) -> bool:
    return cell.strip().lower() in ("", "na", "n/a", "<na>")


def is_word(cell: str) -> bool:
    """Text: neither a number, nor a number gone wrong, such as a spreadsheet's error value."""
    return not (is_number(cell) or _FAULT.fullmatch(cell.strip().lower()))


def _decimal_mark(cells: Iterable[str], separator: str | None) -> str | None:
    """The file's decimal mark, if its numbers or its separator tell."""
    marks: set[str] = set()
    for cell in cells:
        if "," in cell or ("." in cell and "." not in marks):
            fits = [mark for mark in ".," if parse(cell, mark) is not None]
            marks.update(fits if len(fits) == 1 else ())
    if separator == "":  # a workbook's own numbers say nothing of how its text cells were typed
        return None
    if len(marks) == 1:
        return marks.pop()
    return "." if not marks and separator in (",", None) else None


class Cells:
    """Some rows and columns of a grid, coded so that each distinct spelling is looked at once."""

    def __init__(self, grid: Grid, rows: Sequence[int], columns: Sequence[int]) -> None:
        blanks = ("",) * (max(columns, default=0) + 1)
        cells = chain.from_iterable(map((grid.rows[k] + blanks).__getitem__, columns) for k in rows)
        code_of: dict[str, int] = defaultdict(count().__next__)
        codes = np.fromiter(map(code_of.__getitem__, cells), np.int32, len(rows) * len(columns))
        self.codes, self.spellings = codes.reshape(len(rows), len(columns)), [*code_of]
        self.grid, self.rows, self.place = grid, rows, {c: k for k, c in enumerate(columns)}

    def tally(self, column: int) -> dict[str, int]:
        """How often each spelling occurs in a column, blanks aside."""
        codes, counts = np.unique(self.codes[:, self.place[column]], return_counts=True)
        found = zip((self.spellings[code] for code in codes), counts.tolist(), strict=True)
        return {cell: times for cell, times in found if not is_blank(cell)}

    def error(self, column: int, cell: str, problem: str) -> ValueError:
        """About the first cell of a column with this spelling."""
        row = int(np.argmax(self.codes[:, self.place[column]] == self.spellings.index(cell)))
        return self.grid.error(self.rows[row], column, problem)

    def numbers(self, columns: Sequence[int], counts: int = 0) -> Floats:
        """The numbers in some columns, of which the first `counts` may run to thousands."""
        codes, separator = self.codes[:, [self.place[c] for c in columns]], self.grid.separator
        present = np.zeros(len(self.spellings), bool)
        present[codes] = True
        cells = {code: self.spellings[code] for code in np.flatnonzero(present).tolist()}
        mark = _decimal_mark(cells.values(), separator)
        # Semicolons suggest that a point groups thousands; among tabs, only counts are suspect.
        pointed = np.array(["." in cell for cell in self.spellings], bool)
        doubtful = ".," if separator == ";" or not pointed[codes[:, counts:]].any() else ","
        values = np.empty(len(self.spellings))
        for code, cell in cells.items():  # in the file's order, so the first fault is reported
            try:
                values[code] = _number(cell, mark, doubtful)
            except ValueError as problem:
                column = columns[int(np.argmax((codes == code).any(axis=0)))]
                raise self.error(column, cell, str(problem)) from None
        return values[codes]


def _number(cell: str, mark: str | None, doubtful: str) -> float:
    value = parse(cell, mark or ".")
    if mark is None and value is None:
        value = parse(cell, ",")
    if value is None or not np.isfinite(value):
        raise ValueError(complaint(cell, "a number"))
    if mark is None and _EITHER.fullmatch(_tidy(cell)) and _tidy(cell)[-4] in doubtful:
        plain = re.sub("[.,]", "", _tidy(cell))
        raise ValueError(f"'{cell}' could be {plain} or a decimal; write {plain}, or add a 0")
    return value


def complaint(cell: str, wanted: str) -> str:
    if cell.startswith("="):
        return f"the formula {cell[:40]} has no saved value; open the workbook and save it again"
    return f"expected {wanted}; found '{cell.strip()[:40]}'"


def read_numbers(grid: Grid, rows: Sequence[int], columns: Sequence[int]) -> Floats:
    return Cells(grid, rows, columns).numbers(columns)
