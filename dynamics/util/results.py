"""What every result shares: a brief `repr` and, for a table, a data frame and a file."""

from __future__ import annotations

import dataclasses
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import numpy as np

from .writing import Columns, FilePath, write_table

if TYPE_CHECKING:
    import pandas


class Result:
    """A dataclass whose `repr` gives its numbers briefly, and the shapes of long arrays."""

    def __repr__(self) -> str:
        def brief(value: Any) -> str:
            if isinstance(value, np.ndarray):
                short = value.ndim < 2 and value.size <= 8
                return np.array2string(value, precision=5) if short else f"<{value.shape} array>"
            return f"{value:.6g}" if isinstance(value, float) else repr(value)

        shown = (f.name for f in dataclasses.fields(self) if f.repr)  # type: ignore[arg-type]
        return (
            f"{type(self).__name__}({', '.join(f'{n}={brief(getattr(self, n))}' for n in shown)})"
        )


class Tabular(Result):
    def columns(self) -> Columns:
        raise NotImplementedError

    def to_pandas(self) -> pandas.DataFrame:
        import pandas

        return pandas.DataFrame(self.columns())

    def save(self, path: FilePath) -> None:
        """Write the table as ``.csv`` or ``.json``."""
        write_table(path, [self.columns()])


def named_columns(prefix: str, names: Iterable[str], values: np.ndarray) -> Columns:
    """The prefix keeps a user's name from clashing with a column of ours, or being a formula."""
    rows = values.reshape(-1, values.shape[-1])
    return {f"{prefix}:{name}": rows[:, i] for i, name in enumerate(names)}
