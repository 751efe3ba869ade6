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
        fields = (f"{name}={text}" for name, text in self._brief_fields().items())
        return f"{type(self).__name__}({', '.join(fields)})"

    def _repr_html_(self) -> str:
        import pandas

        return _html(pandas.Series(self._brief_fields()).to_frame(type(self).__name__), index=True)

    def _brief_fields(self) -> dict[str, str]:
        def brief(value: Any) -> str:
            if isinstance(value, np.ndarray):
                short = value.ndim < 2 and value.size <= 8
                return np.array2string(value, precision=5) if short else f"<{value.shape} array>"
            return f"{value:.6g}" if isinstance(value, float) else repr(value)

        fields = dataclasses.fields(self)  # type: ignore[arg-type]
        return {f.name: brief(getattr(self, f.name)) for f in fields if f.repr}


def _html(table: pandas.DataFrame, index: bool) -> str:
    """The classes keep MathJax off a user's dollar signs."""
    classes = ["tex2jax_ignore", "mathjax_ignore"]
    return table.to_html(index=index, max_rows=20, max_cols=20, classes=classes, border=0)


class Tabular(Result):
    def columns(self) -> Columns:
        raise NotImplementedError

    def to_pandas(self) -> pandas.DataFrame:
        import pandas

        return pandas.DataFrame(self.columns())

    def _repr_html_(self) -> str:
        return _html(self.to_pandas(), index=False)

    def save(self, path: FilePath) -> None:
        """Write the table as ``.csv`` or ``.json``."""
        write_table(path, [self.columns()])


@dataclasses.dataclass(frozen=True, eq=False, repr=False)
class PlainTable(Tabular):
    """A result that is nothing but its columns."""

    table: Columns

    def columns(self) -> Columns:
        return self.table

    def __repr__(self) -> str:
        return repr(self.to_pandas())


def as_column(values: np.ndarray) -> Any:
    """A table's text is a list, and its numbers an array."""
    return values.tolist() if values.dtype.kind in "OU" else values


def named_columns(prefix: str, names: Iterable[str], values: np.ndarray) -> Columns:
    """The prefix keeps a user's name from clashing with a column of ours, or being a formula."""
    rows = values.reshape(-1, values.shape[-1])
    return {f"{prefix}:{name}": rows[:, i] for i, name in enumerate(names)}
