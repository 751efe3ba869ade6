"""Writing tables as CSV and JSON, in files that appear whole or not at all."""

from __future__ import annotations

import csv
import io
import os
import re
import secrets
import shutil
import stat
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any, BinaryIO, TypeAlias

import numpy as np
import orjson

Columns: TypeAlias = Mapping[str, Any]
FilePath: TypeAlias = str | os.PathLike[str]
TABLE_KINDS, FIGURE_KINDS = ("csv", "json"), ("png", "pdf", "svg")
ROWS_AT_ONCE = 20_000
_FORMULA = re.compile(r"'*[=+\-@\t\r]")

_drafts: set[Path] = set()


def file_kind(path: FilePath, kinds: Iterable[str]) -> str:
    """The extension of a file about to be written, checked before any work is done for it."""
    target = Path(path)
    kind = target.suffix.lower().lstrip(".")
    if kind not in kinds:
        raise ValueError(f"the name '{path}' must end in .{' or .'.join(kinds)}")
    with _draft_for(path):
        return kind


@contextmanager
def _draft_for(path: FilePath) -> Iterator[tuple[BinaryIO, Path]]:
    """A new file beside `path`, which is gone afterwards; and where `path` leads."""
    target = Path(os.path.realpath(path))
    draft = target.with_name(f".{secrets.token_hex(6)}.part")
    with ExitStack() as stack:
        try:
            if not target.parent.is_dir():
                raise OSError(0, f"there is no folder '{Path(path).parent}'")
            _require_replaceable(target)
            _drafts.add(draft)
            stack.callback(_discard, draft)
            file = stack.enter_context(open(draft, "xb"))
        except OSError as error:
            raise ValueError(f"cannot write '{path}': {error.strerror}") from None
        yield file, target


def _discard(draft: Path) -> None:
    with suppress(OSError):
        draft.unlink()
    _drafts.discard(draft)


def discard_drafts() -> None:
    """For a process that must end at once."""
    for draft in [*_drafts]:
        _discard(draft)


def _require_replaceable(target: Path) -> None:
    """Renaming a draft would get round a file's permissions, and would destroy a pipe."""
    with suppress(FileNotFoundError):
        mode = target.stat().st_mode
        if not stat.S_ISREG(mode):
            raise OSError(0, "it is not a regular file")
        if not (mode & 0o222 and os.access(target, os.W_OK)):
            raise OSError(0, "it is read-only")


@contextmanager
def replacing(path: FilePath) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` only once it is complete."""
    with _draft_for(path) as (file, target):
        if target.exists():
            shutil.copymode(target, file.name)
        yield file
        file.flush()
        os.fsync(file.fileno())
        file.close()
        os.replace(file.name, target)


def to_json(value: Any) -> bytes:
    """Infinite and undefined numbers become null."""
    return orjson.dumps(value, default=lambda x: x.tolist(), option=orjson.OPT_SERIALIZE_NUMPY)


def write_table(path: FilePath, parts: Iterable[Columns]) -> None:
    """Write consecutive parts of one table. JSON is a list with an object for each row."""
    write = {"csv": _write_csv, "json": _write_json}[file_kind(path, TABLE_KINDS)]
    with replacing(path) as file:
        write(file, _slices(parts))


def _slices(parts: Iterable[Columns]) -> Iterator[Columns]:
    for part in parts:
        for first in range(0, max(len(next(iter(part.values()))), 1), ROWS_AT_ONCE):
            yield {name: column[first : first + ROWS_AT_ONCE] for name, column in part.items()}


def _write_json(file: BinaryIO, parts: Iterable[Columns]) -> None:
    file.write(b"[")
    for k, part in enumerate(parts):
        columns = (c.tolist() if isinstance(c, np.ndarray) else c for c in part.values())
        rows = [dict(zip(part, row, strict=True)) for row in zip(*columns, strict=True)]
        file.write((b"," if k else b"") + to_json(rows)[1:-1])
    file.write(b"]\n")


def _write_csv(file: BinaryIO, parts: Iterable[Columns]) -> None:
    for k, part in enumerate(parts):
        if not k:
            texts = (column for column in part.values() if not isinstance(column, np.ndarray))
            header = b",".join(map(_text_cell, part))
            # Excel reads IPA correctly only after a byte-order mark.
            if not header.isascii() or next(texts, None) is not None:
                file.write(b"\xef\xbb\xbf")
            file.write(header + b"\n")
        rows = zip(*map(_cells, part.values()), strict=True)
        file.writelines(b",".join(row) + b"\n" for row in rows)


def _cells(column: Any) -> list[bytes]:
    if not isinstance(column, np.ndarray):
        return [_text_cell(text) for text in column]
    cells = to_json(np.ascontiguousarray(column))[1:-1].split(b",")[: len(column)]
    for k in np.flatnonzero(~np.isfinite(column)).tolist():
        cells[k] = b"" if np.isnan(column[k]) else b"%f" % column[k]
    return cells


def _text_cell(text: Any) -> bytes:
    """Quoted as CSV requires, and with an apostrophe before what would run as a formula."""
    line = io.StringIO()
    csv.writer(line).writerow([f"'{text}" if _FORMULA.match(str(text)) else text])
    return line.getvalue().removesuffix("\r\n").encode()


def unescaped(cell: str) -> str:
    """The name that a CSV cell of ours stands for."""
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell
