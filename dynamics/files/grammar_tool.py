"""The report that the MaxEnt Grammar Tool writes, which ends with its fitted weights."""

from __future__ import annotations

import re

from .cells import FileFormatError

_HEADING = "|weights| after optimization"
_WEIGHT = re.compile(r"^(.+?) \(mu=[^)]*\)[\s,;]+(\S+)", re.MULTILINE)


def is_report(text: str) -> bool:
    return _HEADING in text or bool(re.match(r"\s*Input: [^\t\n]*\t.*\n[^\t\n]*\t[\d.]+\t", text))


def read_report(text: str) -> dict[str, float]:
    try:
        if found := _WEIGHT.findall(text.partition(_HEADING)[2]):
            return {name.strip(): float(weight) for name, weight in found}
    except ValueError:
        pass
    raise FileFormatError("this MaxEnt Grammar Tool report has no weights that can be read")
