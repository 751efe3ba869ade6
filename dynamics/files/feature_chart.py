"""The UCLA Phonotactic Learner's feature charts, and the natural classes that they define."""

from __future__ import annotations

import re
from collections import Counter
from itertools import takewhile
from unicodedata import normalize

import numpy as np

from ..util import Floats, checks, unescaped
from .cells import FileFormatError
from .names import NOTE, key
from .numerals import complaint
from .sources import TableSource, opened

BOUNDARY = "word_boundary"
_VALUES = {"+": 1, "-": -1, "−": -1, "–": -1, "0": 0, "": 0}
_VALUED = re.compile(r"\s*([-+−–0])\s*([^\s,]+)[\s,]*")


class FeatureChart:
    """Segments are numbered from 0, and the word boundary comes after the last."""

    def __init__(self, source: TableSource) -> None:
        with opened(source) as grid:
            rows = [[unescaped(cell.strip()) for cell in row] for row in grid.rows]
            first = next((k for k, row in enumerate(rows) if {"+", "-"} & {*row[1:]}), 0)
            if not first:
                raise FileFormatError(
                    "expected a row of feature names, and then a row of +, - and 0 for each segment"
                )
            names, width = rows[first - 1], max(map(len, rows[first:]))
            names = (
                names if names[0] and len(names) == width - 1 else names[1:]
            )  # R leaves no corner
            values, notes = {}, {i for i, name in enumerate(names) if NOTE.fullmatch(key(name))}
            for k in range(first, len(rows)):
                segment, cells = normalize("NFC", rows[k][0]), rows[k][1:]
                if not cells:
                    raise grid.error(k, 1, "expected a segment with its values")
                cells = ["" if i in notes else cell for i, cell in enumerate(cells)]
                for i, cell in enumerate(cells):
                    if cell not in _VALUES or (cell and not any(names[i : i + 1])):
                        raise grid.error(
                            k, i + 1, complaint(cell, "+, - or 0 under a feature's name")
                        )
                if segment in values or len(segment.split()) != 1:
                    raise grid.error(
                        k, 0, f"each row needs a segment of its own; found '{segment}'"
                    )
                values[segment] = [
                    _VALUES[cell] for cell in cells + [""] * (len(names) - len(cells))
                ]
            if repeated := [name for name, times in Counter(names).items() if name and times > 1]:
                raise grid.error(first - 1, None, f"the feature '{repeated[0]}' is repeated")
        values.pop("#", None)
        self.segments = {segment: k for k, segment in enumerate(values)}
        columns = np.vstack([*values.values(), np.zeros(len(names))]).T
        self.features = dict(zip(names, columns, strict=True))
        self.features[BOUNDARY] = np.append(np.full(len(values), -1), 1)

    def natural_class(self, text: str) -> np.ndarray:
        """Which segments, and whether the boundary, match what stands within brackets."""
        is_segment, body = self.features[BOUNDARY] < 0, text.strip().removeprefix("^")
        if _VALUED.sub("", body):
            raise ValueError(
                f"expected features with their signs, such as [+voice]; found [{text}]"
            )
        matches = [self._values(name) == _VALUES[sign] for sign, name in _VALUED.findall(body)]
        members = np.all(matches, axis=0) if matches else is_segment
        if all(name.casefold() != BOUNDARY for _, name in _VALUED.findall(body)):
            members = members & is_segment
        return is_segment & ~members if text.strip().startswith("^") else members

    def _values(self, feature: str) -> Floats:
        alike = [name for name in self.features if name.casefold() == feature.casefold()]
        if feature not in self.features and len(alike) != 1:
            raise checks.unknown(feature, self.features, "feature")
        return self.features[feature if feature in self.features else alike[0]]

    def spelled(self, word: str, onset: bool = False) -> tuple[int, ...]:
        """A word's segments; or its `onset`, which is as many as begin it and are in the chart."""
        parts = normalize("NFC", word).split()
        known = [*takewhile(self.segments.__contains__, parts)]
        if not parts:
            raise ValueError("there is no word here")
        if len(known) < len(parts) and not (onset and known):
            hint = "; put spaces between segments" * (len(parts) == 1 and len(parts[0]) > 2)
            raise ValueError(
                f"the segment '{parts[len(known)][:40]}' is not in the feature chart{hint}"
            )
        return tuple(map(self.segments.__getitem__, known))
