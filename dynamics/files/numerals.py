"""Numbers as people type them: blanks, violation marks, decimal commas, grouped thousands."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import chain, count

import numpy as np

from ..arrays import Floats
from .cells import Grid

_WORDS = {"": 0, "na": 0, "n/a": 0, "#n/a": 0, "false": 0, "true": 1, "☞": 1, "✓": 1}
_MARKS = re.compile(r"\*+!?\**")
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


def _decimal_mark(cells: Iterable[str], separator: str | None) -> str | None:
    """The file's decimal mark, if its numbers or its separator tell."""
    marks: set[str] = set()
    for cell in cells:
        if "," in cell or ("." in cell and "." not in marks):
            fits = [mark for mark in ".," if parse(cell, mark) is not None]
            marks.update(fits if len(fits) == 1 else ())
    if len(marks) == 1:
        return marks.pop()
    return "." if not marks and separator in (",", None) else None


def read_numbers(
    grid: Grid, rows: Sequence[int], columns: Sequence[int], counts: int = 0
) -> Floats:
    """The numbers in some rows and columns, of which the first `counts` may run to thousands.

    Each distinct spelling is parsed once.
    """
    blanks = ("",) * (max(columns, default=0) + 1)
    cells = chain.from_iterable(map((grid.rows[k] + blanks).__getitem__, columns) for k in rows)
    code_of: dict[str, int] = defaultdict(count().__next__)
    codes = np.fromiter(map(code_of.__getitem__, cells), np.int32, len(rows) * len(columns))
    codes, spellings = codes.reshape(len(rows), len(columns)), [*code_of]
    mark = _decimal_mark(spellings, grid.separator)
    # Semicolons suggest that a point groups thousands; among tabs, only counts are suspect.
    small_points = np.array(["." in cell for cell in spellings], bool)[codes[:, counts:]].any()
    doubtful = ".," if mark is None and (grid.separator == ";" or not small_points) else ","
    values = np.empty(len(spellings))
    for code, cell in enumerate(spellings):  # in the file's order, so the first fault is reported
        value, problem = parse(cell, mark or "."), None
        if mark is None and value is None:
            value = parse(cell, ",")
        if value is None or not np.isfinite(value):
            problem = f"expected a number; found '{cell.strip()[:40]}'"
        elif mark is None and _EITHER.fullmatch(_tidy(cell)) and _tidy(cell)[-4] in doubtful:
            plain = re.sub("[.,]", "", _tidy(cell))
            problem = f"'{cell}' could be {plain} or a decimal; write {plain}, or add a 0"
        if problem:
            row, column = np.argwhere(codes == code)[0]
            raise grid.error(rows[row], columns[column], problem)
        values[code] = value
    return values[codes]
