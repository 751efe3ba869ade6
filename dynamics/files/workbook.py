"""Excel workbooks, including sheets set up for Solver."""

import io
import re
import warnings
import zipfile
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from typing import Any

from .. import checks
from .cells import FileFormatError, Grid, grid_of
from .header import SEARCHED, NoHeader, recognise

MAX_XML = 250_000_000  # bytes, unpacked
MAX_CELLS = 10_000_000

_REFERENCE = re.compile(r"[A-Z]\$?\d|[A-Z]:\$?[A-Z]|\[")


def is_workbook(data: bytes) -> bool:
    return data.startswith(b"PK\x03\x04")


def read_sheet(data: bytes, sheet: str | int | None) -> tuple[str, Grid]:
    """A sheet's name, and its cells up to the first column of formulas."""
    try:
        with warnings.catch_warnings(action="ignore"):  # about styles and extensions
            return _read_sheet(data, sheet)
    except FileFormatError:
        raise
    except Exception as error:  # openpyxl has no error class of its own for a damaged file
        raise FileFormatError(f"cannot read this as an .xlsx workbook: {error}") from None


def _read_sheet(data: bytes, sheet: str | int | None) -> tuple[str, Grid]:
    from openpyxl import load_workbook

    size = sum(member.file_size for member in zipfile.ZipFile(io.BytesIO(data)).infolist())
    if size > MAX_XML:
        raise FileFormatError(
            f"the workbook unpacks to {size // 10**6:,} MB and the limit is {MAX_XML // 10**6}; "
            "save the sheet as CSV"
        )
    book = load_workbook(io.BytesIO(data), read_only=True)
    name = _choose({page.title: page for page in book.worksheets}, sheet)

    rows, formulas, constants, computed = {}, [], Counter[int](), Counter[int]()
    for line, cells in _rows(book[name]):
        rows[line] = [_text(cell.value) for cell in cells]
        for i, cell in enumerate(cells):
            if cell.data_type == "f":
                formulas.append((line, i))
                computed[i] += bool(_REFERENCE.search(getattr(cell.value, "text", rows[line][i])))
            elif cell.data_type == "n" and cell.value is not None:
                constants[i] += 1
    if not formulas:
        return name, grid_of(rows.items())

    # A stray formula among typed numbers is just a number, and so is a computed frequency.
    margin = min(
        next((i for i, c in enumerate(row) if c), len(row)) for row in rows.values() if any(row)
    )
    ends = [i for i, count in computed.items() if i > margin + 2 and count >= max(constants[i], 1)]
    end = min(ends, default=None)
    needed = [(line, i) for line, i in formulas if end is None or i < end]
    if needed:
        saved = dict(_rows(load_workbook(io.BytesIO(data), read_only=True, data_only=True)[name]))
        for line, i in needed:
            cell = saved[line][i]
            if cell.value is None and cell.data_type == "n":
                raise FileFormatError(
                    f"line {line}, cell {i + 1}: the formula {rows[line][i]} has no saved value; "
                    "open the workbook and save it again"
                )
            rows[line][i] = _text(cell.value)
    return name, grid_of((line, row[:end]) for line, row in rows.items())


def _text(value: Any) -> str:
    return "" if value is None else str(value)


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
        recognise(grid_of((line, [_text(c.value) for c in row]) for line, row in opening), None)
    except FileFormatError as error:
        return not isinstance(error, NoHeader)
    return True
