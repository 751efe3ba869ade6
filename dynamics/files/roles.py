"""Which columns hold the input, the candidate and the frequency: by name, or else by position."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from itertools import count

from .cells import Grid
from .header import Header
from .names import CONSTRAINT, ROLES, WEAK_FREQUENCY, key
from .numerals import is_blank, is_word, parse

TABLE_LAYOUTS = ("otsoft", "maxentot", "hgr", "prickett")
SAMPLED = 200  # rows
ADVICE = "say which with --column {0}=NAME, or columns={{'{0}': NAME}}"


@dataclass
class Choices:
    """What the user has settled. Columns go by name, or by number from 1."""

    layout: str | None = None
    roles: Mapping[str, str | int] = field(default_factory=dict)
    constraints: tuple[str | int, ...] = ()
    drop: tuple[str | int, ...] = ()
    weighted: Collection[str] | None = None  # case-folded, in a tableau that needs no frequencies


class _Sample:
    """The first rows of data, column by column."""

    def __init__(self, grid: Grid, header: Header) -> None:
        self.grid, last = grid, min(header.first_row + SAMPLED, len(grid.rows))
        self.rows = [k for k in range(header.first_row, last) if any(map(is_word, grid.rows[k]))]

    def cells(self, column: int) -> list[str]:
        return [self.grid.cell(k, column) for k in self.rows]

    def is_text(self, column: int) -> bool:
        filled = [cell for cell in self.cells(column) if not is_blank(cell)]
        return 2 * sum(map(is_word, filled)) > len(filled)


def assign_roles(grid: Grid, header: Header, choices: Choices) -> tuple[str, dict[str, int]]:
    """The layout, and the column of each role."""
    sample, keys, margin = _Sample(grid, header), [*map(key, header.names)], header.margin
    roles = {role: header.find(name) for role, name in choices.roles.items()}
    taken = {*roles.values(), *map(header.find, (*choices.drop, *choices.constraints))}
    if len(set(roles.values())) < len(roles):
        raise grid.error(header.row, None, "one column is given two roles")
    layout = choices.layout
    if layout == "prickett" or (not layout and keys[margin:][:4] == ["ur", "sr", "p", "hr"]):
        order = "input", "candidate", "frequency", "hidden"
        return "prickett", {role: margin + k for k, role in enumerate(order)} | roles

    for role in ("input", "candidate", "hidden", "tab.prob"):
        named = [i for i, name in enumerate(keys) if name in ROLES[role] and i not in taken]
        texts = [i for i in named if sample.is_text(i)]
        if role in roles or not named:
            continue
        if len(texts) > 1:
            problem = f"{header.title(texts[0])} or {header.title(texts[1])} could be the {role}"
            raise grid.error(header.row, texts[1], f"{problem}; {ADVICE.format(role)}")
        # 'Parse' and 'SR' are fair names for a constraint too.
        if texts or role == "tab.prob" or keys[named[0]] == role or named[0] < margin + 2:
            roles[role] = (texts or named)[0]
    _place_texts(roles, header, sample, taken)
    if "frequency" not in roles:
        third = next(
            i
            for i in count(max(roles["input"], roles["candidate"]))
            if i not in {*taken, *roles.values()}
        )
        is_named = any(name in ROLES["frequency"] for i, name in enumerate(keys) if i not in taken)
        name, weighted = header.name(third), choices.weighted
        is_constraint = weighted is not None and (
            name.casefold() in weighted or CONSTRAINT.match(name)
        )
        if is_constraint and not is_named:
            roles["frequency"] = max(map(len, grid.rows))  # a column of blanks
        else:
            roles["frequency"] = _frequency(
                grid, header, sample, {*taken, *roles.values()}, roles, third
            )
    if layout is None:
        words = [keys[roles[role]] if header.name(roles[role]) else "" for role in _CORE]
        is_blank_above = not grid.cell(header.row, roles["input"])
        layout = "hgr" if words == ["input", "output", "probability"] else "maxentot"
        layout = (
            "otsoft" if is_blank_above and not grid.cell(header.row, roles["candidate"]) else layout
        )
    return layout, roles


_CORE = "input", "candidate", "frequency"


def _place_texts(roles: dict[str, int], header: Header, sample: _Sample, taken: set[int]) -> None:
    """An input or a candidate that no name marks takes the first column that is free."""
    first = header.margin
    if "input" in roles or "candidate" in roles:
        first = max(roles.get("input", roles.get("candidate", 0) - 1), 0)
    else:
        # Text in the third column may mean notes on the left, if the second looks like inputs.
        while sample.is_text(first + 2) and not header.name(first) and first + 2 not in taken:
            notes, inputs = sample.cells(first), sample.cells(first + 1)
            if notes[0] and all(inputs) and not header.name(first + 1) and sample.is_text(first):
                break
            first += 1
    free = (i for i in range(first, first + 99) if i not in {*taken, *roles.values()})
    for role in "input", "candidate":
        if role not in roles:
            roles[role] = next(free)


def _frequency(
    grid: Grid, header: Header, sample: _Sample, used: set[int], roles: dict[str, int], third: int
) -> int:
    free = [i for i in range(len(header.names)) if i not in used]
    name, cells = header.name(third), sample.cells(third)
    if named := [i for i in free if key(header.names[i]) in ROLES["frequency"]]:
        return named[0]
    weak = [i for i in free if WEAK_FREQUENCY.fullmatch(key(header.names[i]))]
    if weak and name and key(name) not in ("p", "f"):
        return weak[0]

    if name and not header.name(roles["input"]) and not header.name(roles["candidate"]):
        # OTSoft ignores a label there, but a constraint's name would have a short one under it.
        short = key(header.short_names[third])
        is_label = key(name) in ("p", "f") or (any(header.short_names) and not short)
        if not is_label or not sample.is_text(roles["candidate"]):
            problem = "constraint names belong after three empty cells: input, candidate, frequency"
            raise grid.error(header.row, third, problem)
    violated = any("*" in cell or (parse(cell) or 0) < 0 for cell in cells)
    if name and (CONSTRAINT.match(name) or violated or sample.is_text(third)):
        problem = (
            f"there is no column of frequencies, as {header.title(third)} does not look like one"
        )
        raise grid.error(header.row, third, f"{problem}; add one, or {ADVICE.format('frequency')}")
    return third
