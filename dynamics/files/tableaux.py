"""Reading a tableau in any layout."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from ..tasks import Task
from ..util import FilePath, checks
from . import grammar_tool, praat, workbook
from .cells import FileFormatError, decode, from_frame, naming_file, read_bytes, split
from .names import role_called
from .roles import TABLE_LAYOUTS, Choices
from .rows import SIGNS, Rows
from .sources import several, source_name
from .table_body import read_table

if TYPE_CHECKING:
    import pandas

LAYOUTS = (*TABLE_LAYOUTS, "praat", "xlsx")


def read_tableau(
    source: FilePath | pandas.DataFrame,
    *,
    layout: str | None = None,
    sheet: str | int | None = None,
    distribution: FilePath | None = None,
    columns: Mapping[str, str | int | Iterable[str | int]] | None = None,
    drop: str | Iterable[str | int] = (),
    signs: str | None = None,
    like: Task | Iterable[str] | None = None,
) -> Task:
    """A task from a tableau. docs/files.md has the layouts and the rules.

    Parameters
    ----------
    source
        A text file, a workbook, a Praat grammar or a pandas data frame.
    layout
        ``"otsoft"``, ``"maxentot"``, ``"hgr"``, ``"prickett"`` or ``"praat"``. By default it is
        recognised from the content.
    sheet
        Of a workbook that holds several tableaux.
    distribution
        The PairDistribution or Distributions file that goes with a Praat grammar.
    columns
        The column of the ``"input"``, ``"candidate"``, ``"hidden"``, ``"frequency"`` or
        ``"tab.prob"``, or those to keep as a ``"constraint"``: by name, or by number from 1.
    drop
        Columns to leave out.
    signs
        Whether cells are ``"violations"`` or ``"scores"``. By default they are scores only if none
        is positive.
    like
        For new forms, such as a wug test's: the task, or the names of the constraints, that they
        go with. Then the tableau needs no frequencies, and without any it has no test.

    Returns
    -------
    Task
        Its `source` says what was read, and what was left out.

    Examples
    --------
    >>> import dynamics as dy
    >>> from pathlib import Path
    >>> _ = Path("codas.csv").write_text("input,output,*Coda,Max,n\\npat,pat,1,0,3\\npat,pa,0,1,1")
    >>> print(dy.read_tableau("codas.csv").source)
    frequencies from 'n'
    """
    if layout is not None:
        layout = checks.one_of(str(layout).lower().replace(".", ""), LAYOUTS, "layout")
    if signs is not None:
        signs = checks.one_of(str(signs).lower(), SIGNS, "signs")
    roles: dict[str, Any] = {role_called(role): name for role, name in (columns or {}).items()}
    constraints = several(roles.pop("constraint", ()))
    like = [*like.constraints, *like.short_names] if isinstance(like, Task) else like
    weighted = None if like is None else {*map(str.casefold, like)}
    choices = Choices(layout, roles, constraints, several(drop), weighted)
    name = source_name(source)
    with naming_file(name):
        if hasattr(source, "columns"):
            rows = read_table(from_frame(source), choices)
        else:
            rows = _parse(read_bytes(source), choices, sheet)
        if distribution is not None and rows.layout != "praat":
            raise FileFormatError("a distribution goes with a Praat grammar, and this is not one")
    if distribution is not None:
        with naming_file(distribution):
            praat.add_distribution(rows, decode(read_bytes(distribution)))
    if like is not None and not rows.frequencies.any():
        rows.frequencies, rows.source = rows.frequencies + 1, replace(rows.source, frequencies=None)
    with naming_file(name):
        return rows.to_task(signs)


def _parse(data: bytes, choices: Choices, sheet: str | int | None) -> Rows:
    if workbook.is_workbook(data) or choices.layout == "xlsx":
        title, grid = workbook.read_sheet(data, sheet)
        layout = choices.layout if choices.layout in TABLE_LAYOUTS else None
        with naming_file(f"sheet '{title}'"):
            return replace(read_table(grid, replace(choices, layout=layout)), layout="xlsx")
    if sheet is not None:
        raise FileFormatError("only a workbook has sheets, and this is not one")
    text = decode(data)
    if choices.layout == "praat" or praat.is_praat(text):
        if choices.roles:
            raise FileFormatError("a Praat grammar has no columns to name")
        return _without(praat.read_grammar(text), choices.drop)
    if grammar_tool.is_report(text):
        raise FileFormatError(
            "this is the MaxEnt Grammar Tool's report, not a tableau; give the file that it was "
            "made from, and this one as --start-file for its weights"
        )
    return read_table(split(text), choices)


def _without(rows: Rows, drop: tuple[str | int, ...]) -> Rows:
    dropped = {checks.one_of(name, rows.constraints, "constraint") for name in drop}
    kept = [i for i, name in enumerate(rows.constraints) if name not in dropped]
    source = replace(rows.source, left_out={f"'{name}'": "dropped" for name in drop})
    names = [rows.constraints[i] for i in kept]
    return replace(rows, constraints=names, violations=rows.violations[:, kept], source=source)
