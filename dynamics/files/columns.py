"""Sorting a table's other columns into constraints, notes and a spreadsheet's results."""

from __future__ import annotations

from dataclasses import dataclass, field

import numpy as np

from ..util import Floats, Ints
from .header import Header
from .names import LABEL, NOTE, RESULT, ROLES, key
from .numerals import Cells, is_blank, is_word, parse
from .roles import ADVICE, Choices

EITHER = {"h", "harmony", "z", "p"}  # results, or constraints
SETTLE = "leave it out with --drop (drop=), or keep it with --column constraint=NAME (columns=)"


@dataclass
class ColumnSorter:
    cells: Cells  # of the data, in every column but those of text roles
    header: Header
    roles: dict[str, int]
    inputs: Ints  # of each row
    weights_row: int | None
    constraints: list[int] = field(default_factory=list)
    left_out: dict[int, str] = field(default_factory=dict)  # with the reason

    def sort(self, choices: Choices) -> None:
        dropped, kept = ({*map(self.header.find, x)} for x in (choices.drop, choices.constraints))
        kept |= {
            i
            for i, name in enumerate(self.header.names)
            if name.casefold() in (choices.weighted or ())
        }
        others = [i for i in self.cells.place if i not in self.roles.values()]
        tallies = {i: self.cells.tally(i) for i in others}
        numeric = {i for i in self.cells.place if i not in tallies or not _is_note(tallies[i])}
        doubtful = []
        for i in others:
            if not (tallies[i] or self.header.name(i)):
                continue
            why = (
                "dropped"
                if i in dropped
                else None
                if i in kept
                else self._why_not(i, tallies[i], numeric)
            )
            if why:
                self.left_out[i] = why
            elif i not in kept and key(self.header.name(i)) in EITHER | ROLES["frequency"]:
                doubtful.append(i)
            else:
                self.constraints.append(i)
        self._check_after_results(kept)
        plain = self.cells.numbers(self.constraints) if doubtful else np.empty(0)
        verdicts = {i: self._is_result(i, plain) for i in doubtful}
        for i, verdict in verdicts.items():
            # Results keep company, which settles a doubt.
            beside = any(
                self.left_out.get(j) == "a result" or verdicts.get(j) for j in (i - 1, i + 1)
            )
            if verdict is None and not beside:
                raise self._doubt(i, "could be a constraint or a result")
            if verdict is False:
                self.constraints.append(i)
            else:
                self.left_out[i] = "a result"
        self.constraints.sort()

    def _why_not(self, i: int, tally: dict[str, int], numeric: set[int]) -> str | None:
        """Why a column is plainly no constraint."""
        name = key(self.header.name(i))
        if i not in numeric or NOTE.fullmatch(name):
            return "a note"
        if self._is_computed(i, numeric) or RESULT.fullmatch(name):
            if self._weight(i) and not RESULT.fullmatch(name) and name not in EITHER:
                raise self._doubt(i, "has a weight, but is computed from other numbers")
            return "a result"
        on_left, numbers = i < min(self.roles.values()), [parse(cell) for cell in tally]
        if (
            not name
            and on_left
            and (self.header.name(self.roles["input"]) or len(tally) == len(self.inputs))
        ):
            return "a note"
        if not name:
            row = next(k for k in self.cells.rows if not is_blank(self.cells.grid.cell(k, i)))
            problem = (
                f"'{self.cells.grid.cell(row, i)[:40]}' is in a column with no constraint name; "
                f"name this column of numbers, or leave it out with --drop {i + 1}"
            )
            raise self.cells.grid.error(row, i, problem)
        is_count = sum(tally.values()) == len(self.inputs) and all(
            x and x > 0 and x % 1 == 0 for x in numbers
        )
        is_running = on_left and is_count and len(tally) == len(self.inputs) > 3
        is_id = name in ("id", "no", "#", "number") and i < self.roles["frequency"] and is_count
        return "a label" if LABEL.fullmatch(name) or is_id or is_running else None

    def _is_computed(self, i: int, numeric: set[int]) -> bool:
        """Whether its formulas use weights or violations, and not only the candidate's name."""
        references = self.cells.grid.formulas.get(i, ())
        names = {key(self.header.name(j)) for j in numeric - {i}}
        return any(
            key(x) in names if isinstance(x, str) else x in numeric - {i} for x in references
        )

    def _weight(self, i: int) -> bool:
        cell = "" if self.weights_row is None else self.cells.grid.cell(self.weights_row, i)
        return bool(cell) and not is_word(cell)

    def _check_after_results(self, kept: set[int]) -> None:
        """Beyond the results, a column is a constraint only if it has a weight or counts."""
        results = [i for i, why in self.left_out.items() if why == "a result"]
        first = next((i for i in results if i > min(self.constraints, default=np.inf)), np.inf)
        for i in [i for i in self.constraints if i > first and i not in kept]:
            if self.weights_row is not None and not self._weight(i):
                self.constraints.remove(i)
                self.left_out[i] = "a result"
            elif self.weights_row is None and (self.cells.numbers([i]) % 1).any():
                raise self._doubt(i, "follows results, and could be one too")

    def _is_result(self, i: int, plain: Floats) -> bool | None:
        """For a name that could be either: by its weight, or by its values. None is a doubt."""
        name, is_last = key(self.header.name(i)), i > max(self.constraints, default=-1)
        weighted = self.weights_row is not None and all(map(self._weight, self.constraints))
        if name in EITHER and (self._weight(i) or weighted):
            return not self._weight(i)
        values = self.cells.numbers([i])[:, 0]
        if name not in EITHER:
            return self._is_spare_frequency(i, values, is_last)
        if name == "z":
            fits = _is_constant_within(values, self.inputs)
        elif name == "p":
            fits = _sums_to_one(values, self.inputs)
        else:
            fits = _is_weighted_sum(values, plain)
        if (values % 1).any():
            return True if fits or name == "harmony" else None
        # Whole numbers are violations, unless they could also be that result, and stand like one.
        return None if fits and is_last and np.abs(values).max() > 1 else False

    def _is_spare_frequency(self, i: int, values: Floats, is_last: bool) -> bool:
        """A second column of frequencies is harmless as the first one's shares, or a prediction."""
        is_prediction = is_last and (values % 1).any()
        if _sums_to_one(values, self.inputs) and (is_prediction or self._agrees(values)):
            return True
        first = self.header.title(self.roles["frequency"])
        problem = f"{first} or {self.header.title(i)} could give the frequencies"
        advice = f"{ADVICE.format('frequency')}, and --drop (drop=) the other"
        raise self.cells.grid.error(self.header.row, i, f"{problem}; {advice}")

    def _agrees(self, shares: Floats) -> bool:
        counts = self.cells.numbers([self.roles["frequency"]], counts=1)[:, 0]
        both = (x / np.bincount(self.inputs, x).clip(1e-300)[self.inputs] for x in (counts, shares))
        return bool(np.abs(next(both) - next(both)).max() < 0.011)

    def _doubt(self, i: int, problem: str) -> ValueError:
        return self.cells.grid.error(
            self.header.row, i, f"{self.header.title(i)} {problem}; {SETTLE}"
        )


def _is_note(tally: dict[str, int]) -> bool:
    """A column of words. A stray word among numbers is an error, and so is an 'x' among blanks."""
    words = {cell.strip(): times for cell, times in tally.items() if is_word(cell)}
    count, others = sum(words.values()), sum(tally.values()) - sum(words.values())
    marks = all(set(word) <= set("xXlIoO!?|-–—.✗×") for word in words)
    return count > 3 * others and not marks


def _sums_to_one(values: Floats, inputs: Ints) -> bool:
    sums = np.bincount(inputs, values)
    return values.min() >= 0 and any(np.allclose(sums[sums > 0], x, rtol=0.05) for x in (1, 100))


def _is_constant_within(values: Floats, inputs: Ints) -> bool:
    """As a normaliser is. A fraction may be shown just once for its input."""
    most = np.zeros(inputs.max() + 1)
    np.maximum.at(most, inputs, values)
    shown_once = (values == 0) & (most % 1).any()
    return bool(most.all() and ((values == most[inputs]) | shown_once).all())


def _is_weighted_sum(values: Floats, violations: Floats) -> bool:
    """As a harmony is, to the two decimals that a sheet may show."""
    fitted = violations @ np.linalg.lstsq(violations, values)[0]
    return bool(np.abs(fitted - values).max() <= 0.011 + 1e-3 * np.abs(values).max())
