"""Numbers and users' names, as they are shown to people."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from .arrays import Floats

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


def printable(text: str) -> str:
    """With control characters spelled out, as they would break an SVG file or a terminal."""
    return _CONTROL.sub(lambda found: ascii(found[0])[1:-1], text)


def shortened(name: Any, most: int = 24) -> str:
    text = printable(" ".join(str(name).split()))
    return text if len(text) <= most else text[: most - 1] + "…"


def counted(n: int, noun: str) -> str:
    return f"{n:,} {noun}{'' if n == 1 else 's'}"


def listed(items: Iterable[str], total: int, width: int) -> str:
    """As many of `total` items as fit in `width`, and at least one."""
    shown: list[str] = []
    for item in items:
        room = width - len(f" and {total:,} more") * (len(shown) + 1 < total)
        if shown and len(", ".join([*shown, item])) > room:
            break
        shown.append(item)
    return ", ".join(shown) + f" and {total - len(shown):,} more" * (len(shown) < total)


def figure_of(value: float, digits: int = 4) -> str:
    """To so many digits, but with no exponent for the thousands."""
    return f"{value:,.0f}" if 10 ** (digits - 1) <= abs(value) < 1e9 else f"{value:.{digits}g}"


def time_span(first: float, last: float, learning_rate: float | None = None) -> str:
    """A time or a stretch of time, in trials if there is a learning rate."""
    if learning_rate:
        ends = dict.fromkeys(f"{t / learning_rate:,.0f}" for t in (first, last))
        return f"trial{'s' * (len(ends) > 1)} {' to '.join(ends)}"
    return "t = " + " to ".join(dict.fromkeys(figure_of(t, 3) for t in (first, last)))


def weights_in_words(names: Sequence[str], weights: Floats, most: int = 10) -> str:
    """By name, leaving out those at 0, or at a value that most of many share."""
    weights = np.where(np.abs(weights) > 1e-12 * min(np.abs(weights).max(), 1), weights, 0)
    values, counts = np.unique(weights, return_counts=True)
    rest = (
        values[counts.argmax()]
        if np.count_nonzero(weights) > most and 2 * counts.max() > len(weights)
        else 0
    )
    others = np.flatnonzero(weights != rest)
    shown = np.sort(others[np.argsort(-np.abs(weights[others]), kind="stable")[:most]])
    parts = [f"{names[i]}={weights[i]:.5g}" for i in shown]
    if len(others) > most:
        parts.append(f"and {len(others) - most} more")
    elif len(others) < len(weights):
        parts.append(f"the rest {rest:.5g}" if parts else f"all weights {rest:.5g}")
    return ", ".join(parts)


def told_apart(names: list[str]) -> list[str]:
    """A repeated name gets ' (2)', and so on, unless that is a name already."""
    taken, seen, distinct = {*names}, Counter[str](), []
    for name in names:
        seen[name] += 1
        while seen[name] > 1 and f"{name} ({seen[name]})" in taken:
            seen[name] += 1
        distinct.append(name if seen[name] == 1 else f"{name} ({seen[name]})")
    return distinct


def natural_key(name: str) -> list[Any]:
    """Sorts S2 before S10."""
    parts = re.split(r"([0-9]{1,30})", name.casefold())
    return [int(part) if k % 2 else part for k, part in enumerate(parts)]
