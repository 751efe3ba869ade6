"""A command's findings, in words and as data."""

from __future__ import annotations

import sys
import textwrap
from dataclasses import fields
from typing import Any

from dynamics.tasks import Task
from dynamics.util import Floats, printable, to_json, weights_in_words

TITLES = {"log_odds": "Log-odds", "accuracy": "Proportion correct", "production": "Production"}
FORCED_CHOICE = ("log_odds", "accuracy")
INDENT, WIDTH = 10, 100


class Report:
    task: Task  # if it is about one

    def __init__(self, task: Task | None = None) -> None:
        if task is not None:
            self.task = task
        self.lines: list[str] = []
        self.data: dict[str, Any] = {}

    def line(self, label: str, text: str) -> None:
        lead = f"{label + ':' if label else '':<{INDENT - 1}} "
        options: dict[str, Any] = {"break_long_words": False, "break_on_hyphens": False}
        self.lines += textwrap.wrap(
            text, WIDTH, initial_indent=lead, subsequent_indent=" " * INDENT, **options
        )

    def heading(self, text: str) -> None:
        self.lines += ["", text]

    def item(self, text: str) -> None:
        self.lines.append(f"  {text}")

    def paragraph(self, text: str) -> None:
        """An item that may run to several lines."""
        options: dict[str, Any] = {"break_long_words": False, "break_on_hyphens": False}
        wrapped = textwrap.wrap(
            text.replace("t = ", "t\0=\0"),
            WIDTH,
            initial_indent="  ",
            subsequent_indent="    ",
            **options,
        )
        self.lines += [line.replace("\0", " ") for line in wrapped]

    def table(self, rows: list[list[str]], texts: int, most: int | None = None) -> None:
        """Columns under a header: the first `texts` to the left, and numbers to the right."""
        count, rows = (
            len(rows),
            [[" ".join(x.split()) for x in row] for row in rows[: most and most + 1]],
        )
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        self.lines.append("")
        for row in rows:
            cells = (
                c.ljust(w) if i < texts else c.rjust(w)
                for i, (c, w) in enumerate(zip(row, widths, strict=True))
            )
            self.item("  ".join(cells).rstrip())
        self.more(count - len(rows))

    def more(self, count: int) -> None:
        if count:
            self.item(f"and {count:,} more (--all lists them)")

    def weights(self, weights: Floats, most: int = 10) -> str:
        """The nonzero weights by name; of many, the largest."""
        return weights_in_words(self.task.constraints, weights, most)

    def show(self, as_json: bool) -> None:
        if as_json:
            sys.stdout.flush()
            sys.stdout.buffer.write(to_json(self.data) + b"\n")
        else:
            print(printable("\n".join(self.lines)))
        sys.stdout.flush()


def as_data(result: Any) -> dict[str, Any]:
    return {field.name: getattr(result, field.name) for field in fields(result) if field.repr}


def level(value: float) -> str:
    """A point on a curve, where 1e-16 is only the rounding of 0."""
    return f"{round(value, 12) + 0.0:.4g}"


def number_cell(value: float, digits: int = 4) -> str:
    return f"{value:.{digits}g}".replace("inf", "∞").replace("nan", "-")


def estimate_cells(value: float, error: float, low: float, high: float) -> list[str]:
    """An estimate, its standard error and its interval, with a dash for what is withheld."""
    texts = [*map(number_cell, (value, error, low, high))]
    return [*texts[:2], "-" if "-" in texts[2:] else " to ".join(texts[2:])]


def progress_bar(total: int | None, unit: str, delay: float = 0.5) -> Any:
    from tqdm import tqdm

    return tqdm(total=total, unit=unit, unit_scale=True, leave=False, delay=delay)


def when(time: float, learning_rate: float | None) -> str:
    return f"t = {time:.5g}" + (f" (trial {time / learning_rate:,.0f})" if learning_rate else "")


def wrote(path: str) -> None:
    print(f"Wrote {path}", file=sys.stderr)


def save(figure: Any, path: str) -> None:
    from ..plots import save_figure

    save_figure(figure, path)
    wrote(path)
