"""The words of ``--start``: numbers in order, or a value for all with exceptions by name."""

from __future__ import annotations

import re

import numpy as np

from dynamics.tasks import Task
from dynamics.util import Floats, listed


def parse_start(
    task: Task, words: list[str], base: Floats | None, option: str = "--start", rest: float = 0.0
) -> Floats:
    """`base` is from a file, and the words change it. Plasticities are typed in the same way."""
    entries = [entry for word in words for entry in _entries(task, word)]
    numbers = [
        _number(x) for entry in entries if "=" not in entry for x in entry.replace(",", " ").split()
    ]
    named = [entry.rpartition("=")[::2] for entry in entries if "=" in entry]
    if numbers and base is not None:
        raise ValueError("with --start-file, --start can only change weights by NAME=WEIGHT")
    if len(numbers) > 1 and named:
        raise ValueError(
            f"with NAME=WEIGHT, {option} takes only one bare number: that for all the rest"
        )
    if len(numbers) > 1:
        return task.weights(numbers, option)
    rest = numbers[0] if numbers else rest
    start = np.full(len(task.constraints), rest) if base is None else base
    found = [(_places(task, name.strip()), _number(value)) for name, value in named]
    # Whatever their order, a name is an exception to a pattern, and a pattern to 'all'.
    for places, value in sorted(found, key=lambda x: (len(x[0]) == 1, len(x[0]) < len(start))):
        start[places] = value
    return task.weights(start, option)


def _entries(task: Task, word: str) -> list[str]:
    """A word may hold several, between commas; but a name may have commas too."""
    if word.rpartition("=")[0].strip() in (*task.constraints, *task.short_names):
        return [word]
    return re.split(r"(?<=[\d.]),(?=[^=]*=)", word)


def _places(task: Task, name: str) -> list[int]:
    """A leading asterisk alone makes no pattern, since so many constraints begin with one."""
    names = [*task.constraints, *task.short_names]
    if name in names or not (name in ("all", "*") or "*" in name[1:]):
        return [task.constraint_index(name)]
    pattern = ".*" if name == "all" else ".*".join(map(re.escape, name.split("*")))
    count = len(task.constraints)
    places = {k % count for k, known in enumerate(names) if re.fullmatch(pattern, known, re.DOTALL)}
    if not places:
        raise ValueError(
            f"no constraint matches '{name}' among {listed(task.constraints, count, 200)}"
        )
    return sorted(places)


def _number(text: str) -> float:
    try:
        return float(text.replace("−", "-"))
    except ValueError:
        raise ValueError(f"expected numbers, or NAME=NUMBER; found '{text.strip()}'") from None
