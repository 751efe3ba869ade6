"""Excel workbooks, including sheets set up for Solver."""

from __future__ import annotations

import io
import re
import warnings
import zipfile
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import islice
from typing import Any

from ..util import checks
from .cells import Fault, FileFormatError, Grid, grid_of, spelled
from .header import SEARCHED, NoHeader, find_header
from .numerals import is_number

MAX_XML = 250_000_000  # bytes, unpacked
MAX_CELLS = 10_000_000

_NOT_HERE = re.compile(r'"[^"]*"|(?:\'[^\']*\'|[\w.]+)![$\w:]+')  # text, and other sheets' cells
_REFERENCE = re.compile(
    r"(?<![\w.])(?:\$?([A-Z]{1,3})(?:\$?\d+)?:\$?([A-Z]{1,3})(?:\$?\d+)?|\$?([A-Z]{1,3})\$?\d+)"
    r"(?![\w(])|\[@?([^][]+)]"
)
_MERGED = re.compile(rb'mergeCell ref="([A-Z]+\d+:[A-Z]+\d+)"')


def is_workbook(data: bytes) -> bool:
    return data.startswith(b"PK\x03\x04")


def read_sheet(data: bytes, sheet: str | int | None) -> tuple[str, Grid]:
    """A sheet's name, and its cells, with formulas as their saved values."""
    if b"opendocument" in data[:100]:
        raise FileFormatError("this is an OpenDocument file; save it as .xlsx or .csv")
    try:
        with warnings.catch_warnings(action="ignore"):  # about styles and extensions
            return _read_sheet(data, sheet)
    except FileFormatError:
        raise
    except Exception as error:  # openpyxl has no error class of its own for a damaged file
        raise FileFormatError(f"cannot read this as an .xlsx workbook: {error}") from None


def _read_sheet(data: bytes, sheet: str | int | None) -> tuple[str, Grid]:
    from openpyxl import load_workbook

    archive = zipfile.ZipFile(io.BytesIO(data))
    size = sum(member.file_size for member in archive.infolist())
    if size > MAX_XML:
        raise FileFormatError(
            f"the workbook unpacks to {size // 10**6:,} MB and the limit is {MAX_XML // 10**6}; "
            "save the sheet as CSV"
        )
    book = load_workbook(io.BytesIO(data), read_only=True)
    name = _choose({page.title: page for page in book.worksheets}, sheet)

    rows, formulas, typed = {}, dict[tuple[int, int], str](), Counter[int]()
    for line, cells in _rows(book[name]):
        rows[line] = [*map(_text, cells)]
        for i, cell in enumerate(cells):
            if cell.data_type == "f":
                places = _covered(getattr(cell.value, "ref", cell.coordinate))
                formulas |= dict.fromkeys(
                    places, getattr(cell.value, "text", None) or str(cell.value)
                )
            elif cell.data_type == "n" and cell.value is not None and (line, i) not in formulas:
                typed[i] += 1
    if formulas:
        saved = dict(_rows(load_workbook(io.BytesIO(data), read_only=True, data_only=True)[name]))
        for (line, i), formula in formulas.items():
            for cell in saved.get(line, ())[i : i + 1]:
                unsaved = cell.value is None and cell.data_type == "n"
                rows[line][i] = Fault(formula) if unsaved else _text(cell)
    # A read-only sheet does not list its merged cells.
    for merged in _MERGED.findall(archive.read(book[name]._worksheet_path)):
        (line, i), *rest = _covered(merged.decode())
        if (value := "".join(rows.get(line, [])[i : i + 1])) and is_number(value):
            for line, i in (place for place in rest if place[0] in rows):
                rows[line] += [""] * (i + 1 - len(rows[line]))
                rows[line][i] = value
    grid = grid_of(rows.items(), separator="")
    grid.formulas = _references(formulas, typed)
    return name, grid


def _covered(reference: str) -> list[tuple[int, int]]:
    """The line and the column of each cell in a range."""
    from openpyxl.worksheet.cell_range import CellRange

    cells = CellRange(reference)
    if cells.size["rows"] * cells.size["columns"] > MAX_CELLS:
        raise FileFormatError(f"the range {reference} is over the limit of {MAX_CELLS:,} cells")
    return [(line, column - 1) for line, column in cells.cells]


def _references(
    formulas: dict[tuple[int, int], str], typed: Counter[int]
) -> dict[int, set[int | str]]:
    """For each column of formulas, the columns that it uses, by number or by a table's name.

    A stray formula among typed numbers is just a number.
    """
    from openpyxl.utils import column_index_from_string as number

    counts, used = Counter(i for _, i in formulas), defaultdict[int, set[int | str]](set)
    for i, formula in {
        (i, re.sub(r"\d+", "1", text) if "[" not in text else text)
        for (_, i), text in formulas.items()
    }:
        if counts[i] >= typed[i]:
            for left, right, single, name in _REFERENCE.findall(_NOT_HERE.sub("", formula)):
                ends = () if name else (number(left or single) - 1, number(right or single))
                used[i].update(range(*ends) if ends else [name])
    return used


def _text(cell: Any) -> str:
    return Fault(cell.value) if cell.data_type == "e" else spelled(cell.value)


def _rows(page: Any) -> Iterator[tuple[int, Any]]:
    page.reset_dimensions()  # formatting alone can make a sheet declare a million rows
    total = 0
    for line, cells in enumerate(page.iter_rows(), 1):
        total += len(cells) or 1
        if total > MAX_CELLS:
            raise FileFormatError(f"the sheet is over the limit of {MAX_CELLS:,} cells")
        if cells:
            yield line, cells


def _choose(pages: dict[str, Any], sheet: str | int | None) -> str:
    if isinstance(sheet, int) and 0 <= sheet < len(pages):
        return list(pages)[sheet]
    if sheet is not None:
        if sheet not in pages:
            raise FileFormatError(str(checks.unknown(sheet, pages, "sheet")))
        return str(sheet)
    if len(pages) == 1:
        return next(iter(pages))
    tableaux = [name for name, page in pages.items() if _has_header(page)]
    if len(tableaux) != 1:
        listed = ", ".join(f"'{name}'" for name in tableaux or pages)
        raise FileFormatError(f"say which sheet to read (sheet= or --sheet): {listed}")
    return tableaux[0]


def _has_header(page: Any) -> bool:
    opening = islice(_rows(page), SEARCHED)
    try:
        find_header(grid_of((line, [*map(_text, row)]) for line, row in opening), {})
    except FileFormatError as error:
        return not isinstance(error, NoHeader)
    return True
