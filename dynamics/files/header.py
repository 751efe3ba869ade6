"""Recognising a table's layout, and what each of its columns holds."""

from dataclasses import dataclass

from .cells import FileFormatError, Grid
from .numerals import is_number

TABLE_LAYOUTS = ("otsoft", "maxentot", "hgr", "prickett")
SEARCHED = 60  # rows in which to look for the header

_ROLES = {
    "input": {"input", "inputs", "ur", "underlying"},
    "output": {"output", "outputs", "sr", "candidate", "candidates", "surface"},
    "frequency": {"frequency", "frequencies", "freq", "probability", "prob", "count", "winner"},
    "hidden": {"hidden"},
    "share": {"tab.prob", "tab_prob", "tabprob"},
}
_COMPUTED = {"harmony", "predicted", "observed", "eharmony", "exp(h)", "exp(-h)", "e^h", "e^-h"}
_COMPUTED_BESIDE_WEIGHTS = {"h", "eh", "z", "p"}  # elsewhere these could be constraints
WEIGHT_LABELS = {"weight", "weights", "weight:", "weights:"}


class NoHeader(FileFormatError):
    """There is no tableau here at all."""


@dataclass
class Header:
    layout: str
    roles: dict[str, int]  # the columns of the input, the output, the frequency, ...
    constraints: dict[int, str]  # by column
    short_names: dict[int, str]
    weights_row: int | None
    first_row: int  # of the data


def recognise(grid: Grid, layout: str | None) -> Header:
    margin = _margin(grid)
    rows = [[cell.strip() for cell in row[margin:]] for row in grid.rows[: SEARCHED + 3]]
    top = _names_row(grid, rows)
    found, roles = _roles(grid, top, margin, [cell.casefold() for cell in rows[top]], layout)

    names, first = rows[top], top + 1
    short: list[str] = []
    weights = top - 1 if top and _holds_weights(rows[top - 1]) else None
    for k in range(top + 1, min(top + 3, len(rows))):
        if _holds_weights(rows[k]) and found != "prickett":
            weights = k
        elif not short and not all(map(is_number, rows[k][3:])) and _is_label_row(rows[k]):
            short = rows[k]
        else:
            break
        first = k + 1

    names = [name or (short[i] if i < len(short) else "") for i, name in enumerate(names)]
    names += short[len(names) :]
    columns = [i for i, name in enumerate(names) if name and i not in roles.values()]
    reserved = _COMPUTED.union(
        *_ROLES.values(), () if weights is None else _COMPUTED_BESIDE_WEIGHTS
    )
    weighted = len(names) if weights is None else len(rows[weights])
    for i in columns:
        name = names[i].casefold()
        if name in reserved and (name not in _COMPUTED_BESIDE_WEIGHTS or i >= weighted):
            problem = f"the column '{names[i]}' is not a constraint; remove it or rename it"
            raise grid.error(top, margin + i, problem)
    if not columns:
        raise grid.error(top, None, "the header names no constraint")
    return Header(
        layout=found,
        roles={role: margin + i for role, i in roles.items()},
        constraints={margin + i: names[i] for i in columns},
        short_names={margin + i: short[i] for i in columns if i < len(short) and short[i]},
        weights_row=weights,
        first_row=first,
    )


def _margin(grid: Grid) -> int:
    """Columns to the left of the table: empty ones, or the row numbers that R and pandas add."""
    wide = [row for row in grid.rows[:SEARCHED] if sum(map(bool, map(str.strip, row))) > 1]
    empty = min((next(i for i, c in enumerate(row) if c.strip()) for row in wide), default=0)
    if len(wide) > 2 and len(wide[0]) > 4 and not wide[0][0].strip() and wide[0][3].strip():
        numbered = all(row[0].strip().isdigit() for row in wide[1:])
        return max(empty, int(numbered and bool(wide[0][1].strip())))
    return empty


def _is_label_row(row: list[str]) -> bool:
    """Whether its first cells are blank, or head the input and candidate columns."""
    if not any(row[:2]):
        return True
    return (
        len(row) > 3
        and row[0].casefold() in _ROLES["input"]
        and row[1].casefold() in _ROLES["output"]
    )


def _holds_weights(row: list[str]) -> bool:
    """Numbers under or over the constraints' names, with no candidate to belong to."""
    if len(row) < 4 or not is_number(row[3]) or (row[2] and is_number(row[2])):
        return False
    return not all(row[:2]) or _is_label_row(row)


def _names_row(grid: Grid, rows: list[list[str]]) -> int:
    """The row of constraint names. Any rows above it are a title."""

    def is_named(row: list[str]) -> bool:
        return len(row) > 3 and any(cell.casefold() in _ROLES["input"] for cell in row)

    def is_header(row: list[str]) -> bool:
        words = len(row) > 3 and not all(map(is_number, row[3:]))
        return (words and not (row[2] and is_number(row[2]))) or (
            is_named(row) and not is_number(row[2])
        )

    for k, row in enumerate(rows[:SEARCHED]):
        after = rows[k + 1] if k + 1 < len(rows) else []
        if is_header(row):
            is_weights = _holds_weights(row) and any(row[3:4]) and not is_named(row)
            is_title = any(row[:3]) and not is_named(row) and len(after) != len(row)
            if not (
                is_header(after) and (is_weights or is_title or (is_named(after) and any(row[:3])))
            ):
                return k
        elif len(row) > 3 and all(row[:2]) and all(map(is_number, row[2:])):
            numbered = [j for j in range(k) if len(rows[j]) > 3 and not any(rows[j][:3])]
            if numbered:
                return numbered[0]  # constraints that are known only by number
            raise NoHeader(f"line {grid.lines[k]}: data come before any row of constraint names")
    raise NoHeader(
        "found no row of constraint names; a tableau has columns for input, candidate, frequency "
        "and constraints, separated by tabs, commas or semicolons"
    )


def _roles(
    grid: Grid, top: int, margin: int, names: list[str], layout: str | None
) -> tuple[str, dict[str, int]]:
    """The layout, and the place of each column that is not a constraint."""
    places = {
        role: next(i for i, name in enumerate(names) if name in aliases)
        for role, aliases in _ROLES.items()
        if not aliases.isdisjoint(names)
    }
    if layout is None:
        if names[:4] == ["ur", "sr", "p", "hr"]:
            layout = "prickett"
        elif {"input", "output", "probability"} <= set(names) and "frequency" not in names:
            layout = "hgr"
        else:
            layout = "maxentot" if any(names[:3]) else "otsoft"
    roles = {"input": 0, "output": 1, "frequency": 2}
    if layout == "prickett":
        return layout, roles | {"hidden": 3}
    if layout == "hgr" and roles.keys() <= places.keys():
        return layout, places
    if {places.get(role) for role in roles} == {0, 1, 2}:
        return layout, {role: places[role] for role in roles}
    if names[2] and not any(names[:2]) and names[2] not in {*_ROLES["frequency"], "n", "p", "f"}:
        problem = "constraint names belong after three empty cells: input, candidate, frequency"
        raise grid.error(top, margin + 2, problem)
    for role, place in places.items():
        if place != roles.get(role):
            problem = (
                f"the column '{grid.rows[top][margin + place].strip()}' is out of place: this "
                "layout has input, candidate and frequency first, and then only constraints"
            )
            raise grid.error(top, margin + place, problem)
    return layout, roles
