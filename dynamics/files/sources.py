"""The cells of whatever holds a table: a text file, a workbook or a data frame."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, TypeAlias

from . import workbook
from .cells import Grid, decode, from_frame, naming_file, read_bytes, split

if TYPE_CHECKING:
    import pandas

TableSource: TypeAlias = "str | os.PathLike[str] | pandas.DataFrame"


def source_name(source: TableSource) -> str:
    """What messages call it."""
    if hasattr(source, "columns"):
        return "the data frame"
    if not isinstance(source, str | os.PathLike):
        raise ValueError(f"expected a file name or a data frame; found {type(source).__name__}")
    return str(source)


@contextmanager
def opened(source: TableSource, sheet: str | int | None = None) -> Iterator[Grid]:
    """Its cells. Any complaint about them says which file it is about."""
    with naming_file(source_name(source)):
        if hasattr(source, "columns"):
            yield from_frame(source)
        elif workbook.is_workbook(data := read_bytes(source)):
            yield workbook.read_sheet(data, sheet)[1]
        else:
            yield split(decode(data))


def several(columns: Any) -> tuple[str | int, ...]:
    return (columns,) if isinstance(columns, str | int) else tuple(columns or ())
