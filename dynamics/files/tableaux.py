"""Reading a tableau in any layout."""

import os
from typing import Any

from .. import checks
from ..tables import FilePath
from ..task import Task
from . import praat, workbook
from .cells import FileFormatError, blaming, decode, from_frame, read_bytes, split
from .header import TABLE_LAYOUTS
from .layouts import read_table
from .rows import Rows

LAYOUTS = (*TABLE_LAYOUTS, "praat", "xlsx")


def read_tableau(
    source: Any,
    *,
    layout: str | None = None,
    sheet: str | int | None = None,
    distribution: FilePath | None = None,
) -> Task:
    """A task from a tableau file or a pandas data frame. Scores are minus the violations.

    Parameters
    ----------
    layout
        ``"otsoft"``, ``"maxentot"``, ``"hgr"``, ``"prickett"`` or ``"praat"``. By default it
        is recognised from the content.
    sheet
        Of a workbook that holds several tableaux.
    distribution
        The PairDistribution that goes with a Praat grammar.
    """
    if layout is not None:
        layout = checks.one_of(str(layout).lower().replace(".", ""), LAYOUTS, "layout")
    is_frame = hasattr(source, "columns")
    if not (is_frame or isinstance(source, str | os.PathLike)):
        raise ValueError(f"expected a file name or a data frame; found {type(source).__name__}")
    name = "the data frame" if is_frame else source
    with blaming(name):
        rows = (
            read_table(from_frame(source), layout)
            if is_frame
            else _parse(read_bytes(source), layout, sheet)
        )
        if distribution is not None and rows.layout != "praat":
            raise FileFormatError("a distribution goes with a Praat grammar, and this is not one")
    if distribution is not None:
        with blaming(distribution):
            praat.add_distribution(rows, decode(read_bytes(distribution)))
    with blaming(name):
        return rows.to_task()


def _parse(data: bytes, layout: str | None, sheet: str | int | None) -> Rows:
    if workbook.is_workbook(data) or layout == "xlsx":
        title, grid = workbook.read_sheet(data, sheet)
        with blaming(f"sheet '{title}'"):
            rows = read_table(grid, layout if layout in TABLE_LAYOUTS else None)
        rows.layout = "xlsx"
        return rows
    if sheet is not None:
        raise FileFormatError("only a workbook has sheets, and this is not one")
    text = decode(data)
    if layout == "praat" or praat.is_praat(text):
        return praat.read_grammar(text)
    return read_table(split(text), layout)
