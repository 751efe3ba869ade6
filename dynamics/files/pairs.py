"""Reading a list of test pairs."""

from __future__ import annotations

from typing import Any

from ..util import FilePath
from .numerals import read_numbers
from .sources import opened


def read_pairs(path: FilePath) -> list[tuple[Any, ...]]:
    """Test pairs from lines of input, right item, wrong item and perhaps a weight.

    Parameters
    ----------
    path
        The file to read.

    Returns
    -------
    list
        For `Task.with_test`.

    Examples
    --------
    >>> import dynamics as dy
    >>> from pathlib import Path
    >>> task = dy.examples.dutch_syllables()
    >>> _ = Path("pairs.csv").write_text("CVC,CVC,CV\\nVC,VC,V")
    >>> task.with_test(dy.read_pairs("pairs.csv")).test.pair_count
    2
    """
    with opened(path) as grid:
        rows = [[cell.strip() for cell in row] for row in grid.rows]
        headers = (
            k
            for k, row in enumerate(rows)
            if [c.casefold() for c in row[1:3]] == ["right", "wrong"]
        )
        body = range(next(headers, -1) + 1, len(rows))
        for k in body:
            if len(rows[k]) not in (3, 4):
                raise grid.error(k, None, "expected input, right, wrong and perhaps a weight")
        weights = read_numbers(grid, body, [3])[:, 0]
    return [
        ((x, right), (x, wrong), weight if given else 1.0)
        for (x, right, wrong, *given), weight in zip(rows[body.start :], weights, strict=True)
    ]
