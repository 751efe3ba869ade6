"""A grid of text cells, from a delimited file or a data frame."""

from __future__ import annotations

import csv
import io
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ..util import FilePath

MAX_BYTES = 500_000_000
MAX_ROWS = 5_000_000
MAX_CELLS = 150_000_000

_QUOTED = re.compile(r'"((?:[^"]|"")*+)"')
_NUMERIC = re.compile(r"\s*([-+−]?[\d.,]+([eE][-+]?\d+)?|\*+!?\**)?\s*")


class FileFormatError(ValueError):
    """A file cannot be read as what it should be."""


class Fault(str):
    """A workbook's cell that has no value: an error, or a formula that was never computed."""


@dataclass
class Grid:
    """The rows that are not empty, with the line that each came from."""

    rows: list[tuple[str, ...]]  # tuples of text cost the garbage collector nothing
    lines: list[int]
    separator: str | None = None  # None for a data frame, and empty for a workbook
    formulas: dict[int, set[int | str]] = field(default_factory=dict)  # what columns refer to
    comments: int = 0  # lines that were passed over

    def cell(self, row: int, column: int) -> str:
        cells = self.rows[row]
        return cells[column].strip() if column < len(cells) else ""

    def error(self, row: int, column: int | None, problem: str) -> FileFormatError:
        cell = "" if column is None else f", cell {column + 1}"
        return FileFormatError(f"line {self.lines[row]}{cell}: {problem}")


def grid_of(numbered_rows: Iterable[tuple[int, list[str]]], separator: str | None = None) -> Grid:
    grid, widest = Grid([], [], separator), 0
    for line, row in numbered_rows:
        while row and not row[-1].strip():
            row.pop()
        if row:
            grid.rows.append(tuple(row))
            grid.lines.append(line)
            widest = max(widest, len(row))
            check_size(len(grid.rows), widest)
    return grid


def check_size(rows: int, columns: int) -> None:
    if rows > MAX_ROWS or rows * columns > MAX_CELLS:
        raise FileFormatError(
            f"the limits are {MAX_ROWS:,} rows and {MAX_CELLS:,} cells; "
            f"found at least {rows:,} rows of {columns:,}"
        )


@contextmanager
def naming_file(source: Any) -> Iterator[None]:
    """Says in any complaint which file it is about."""
    try:
        yield
    except ValueError as error:
        kind = type(error) if isinstance(error, FileFormatError) else FileFormatError
        raise kind(f"{source}: {error}") from None


def read_bytes(path: FilePath) -> bytes:
    try:
        if Path(path).stat().st_size > MAX_BYTES:
            raise FileFormatError(f"the file is over the limit of {MAX_BYTES // 10**6} MB")
        return Path(path).read_bytes()
    except OSError as error:
        raise FileFormatError(f"cannot read the file: {error.strerror}") from None


def decode(data: bytes) -> str:
    from bs4.dammit import UnicodeDammit

    text = UnicodeDammit(data, user_encodings=["utf-8", "cp1252", "latin-1"]).unicode_markup or ""
    if "\0" in text:
        raise FileFormatError("this is not a text file; save it as .txt, .csv or .xlsx")
    if not (data and text.strip()):
        raise FileFormatError("the file is empty")
    return text.replace("\r\n", "\n").replace("\r", "\n").removesuffix("\x1a")


def split(text: str) -> Grid:
    """The cells, by whichever separator sets the most numbers apart."""
    check_size(text.count("\n"), 1)
    sample = text[:2_000_000].split("\n", 200)[:200]

    def numbers_found(separator: str) -> tuple[int, int]:
        cells = [cell for line in sample for cell in line.split(separator)[1:]]
        return sum(bool(_NUMERIC.fullmatch(cell.strip('"'))) for cell in cells), len(cells)

    separator = max("\t;,|", key=numbers_found)
    comments = 0
    if separator == "\t" and "/**" in text:  # OT-Help's comments
        lines = text.split("\n")
        comments = sum("/**" in line for line in lines)
        text = "\n".join("" if "/**" in line else line for line in lines)
    try:
        grid = grid_of(_records(text, separator, csv.QUOTE_MINIMAL), separator)
    except _BadQuoting:
        if separator != "\t":
            raise
        # Some quotation marks are stress marks or dittos, so only those round a whole cell quote.
        records = _records(text, separator, csv.QUOTE_NONE)
        grid = grid_of(((line, [*map(_unquoted, row)]) for line, row in records), separator)
    grid.comments = comments
    return grid


def _unquoted(cell: str) -> str:
    return found[1].replace('""', '"') if (found := _QUOTED.fullmatch(cell)) else cell


def _records(text: str, separator: str, quoting: Any) -> Iterator[tuple[int, list[str]]]:
    lines = map(bytes.decode, io.BytesIO(text.encode()))  # StringIO takes four times the memory
    reader = csv.reader(
        lines, delimiter=separator, quoting=quoting, skipinitialspace=True, strict=True
    )
    line, may_swallow = 1, separator == "\t" and '"' in text
    try:
        for row in reader:
            if may_swallow and "\t" in "".join(row):
                raise csv.Error("it encloses a tab")
            yield line, row
            line = reader.line_num + 1
    except csv.Error as error:
        raise _BadQuoting(f"line {line}: a quotation mark is out of place ({error})") from None


class _BadQuoting(FileFormatError):
    pass


def spelled(value: Any) -> str:
    """A value as text. A number such as 1.125 gets a further 0, so as not to read as thousands."""
    text = "" if value is None else str(value)
    return (
        text + "0" if isinstance(value, float) and text[-4:-3] == "." and "e" not in text else text
    )


def from_frame(frame: Any) -> Grid:
    """A pandas data frame's cells, numbered as in the file that it would be saved as."""
    check_size(*frame.shape)
    if any(frame.index.names):
        frame = frame.reset_index()
    rows = frame.astype(object).where(frame.notna(), "").to_numpy().tolist()
    if list(frame.columns) != list(range(frame.shape[1])):
        rows.insert(0, [re.sub(r"^Unnamed: \d+$", "", str(name)) for name in frame.columns])
    return grid_of(enumerate(([*map(spelled, row)] for row in rows), 1))
