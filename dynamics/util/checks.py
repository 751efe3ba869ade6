"""Checks on users' arguments. Each message gives the requirement and the offending value."""

from __future__ import annotations

import difflib
import operator
from collections.abc import Iterable
from typing import Any

import numpy as np

from .arrays import Floats

MAX_MAGNITUDE = 1e9  # of a score or a weight; beyond it, harmonies lose their decimals
MAX_TIME = 1e15
MAX_RESULT = 5e8  # numbers in one result: 4 GB


class SolverError(RuntimeError):
    """A numerical method or its cluster failed, so there is no answer to report.

    Examples
    --------
    >>> import dynamics as dy
    >>> issubclass(dy.SolverError, RuntimeError)
    True
    """


def numbers(values: Any, what: str, limit: float = np.inf) -> Floats:
    """`values` as an array of finite floats, none larger than `limit`."""
    try:
        if np.iscomplexobj(values):
            raise TypeError("found complex values")
        array = np.asarray(values, dtype=float)
    except (TypeError, ValueError) as error:
        raise ValueError(f"{what} must be a regular array of real numbers: {error}") from None
    largest = max(array.max(initial=0), -array.min(initial=0))
    if not np.isfinite(largest) or largest > limit:
        where = tuple(np.argwhere(~np.isfinite(array) | (np.abs(array) > limit))[0].tolist())
        need = f"at most {limit:g} in size" if np.isfinite(array[where]) else "finite"
        place = f" at index {', '.join(map(str, where))}" if where else ""
        found = "NaN" if np.isnan(array[where]) else f"{array[where]:g}"
        raise ValueError(f"{what} must be {need}; found {found}{place}")
    return array


def amounts(values: Any, what: str, count: int) -> Floats:
    """`count` non-negative numbers, not all zero."""
    array = numbers(values, what)
    if array.shape != (count,):
        raise ValueError(f"{what} needs {count} entries, one each; found shape {array.shape}")
    if (array < 0).any():
        raise ValueError(
            f"{what} must not be negative; found {array.min():g} at index {array.argmin()}"
        )
    if not array.any():
        raise ValueError(f"{what} must not all be zero")
    return array


def positive(value: Any, what: str, *, or_zero: bool = False, limit: float = np.inf) -> float:
    number = numbers(value, what, limit)
    if number.ndim or number < 0 or (number == 0 and not or_zero):
        need = "zero or more" if or_zero else "positive"
        raise ValueError(f"{what} must be one number, {need}; found {value}")
    return float(number)


def whole(value: Any, what: str, least: int = 1) -> int:
    try:
        if operator.index(value) >= least:
            return int(value)
    except TypeError:
        pass
    raise ValueError(f"{what} must be a whole number, at least {least}; found {value!r}")


def moments(times: Any, what: str = "times") -> Floats:
    """Times since the start of learning, in order."""
    array = np.array(numbers(times, what, MAX_TIME), ndmin=1)
    if array.ndim != 1 or not array.size:
        raise ValueError(f"{what} must be a list of one or more times; found shape {array.shape}")
    if array[0] < 0 or (np.diff(array) < 0).any():
        raise ValueError(f"{what} must be zero or more and in increasing order; found {array}")
    return array


def affordable(count: float, what: str) -> None:
    if count > MAX_RESULT:
        raise ValueError(f"{what} would take {count:.3g} numbers; the limit is {MAX_RESULT:g}")


def unknown(name: Any, known: Iterable[Any], what: str) -> ValueError:
    """The error for a name that is not among `known`, suggesting the nearest."""
    folded = {str(option).casefold(): str(option) for option in known}
    close = difflib.get_close_matches(str(name).casefold(), folded, n=1, cutoff=0.4)
    if close:
        return ValueError(f"unknown {what} '{name}'; did you mean '{folded[close[0]]}'?")
    listed = ", ".join(list(folded.values())[:12]) + (", ..." if len(folded) > 12 else "")
    return ValueError(f"unknown {what} '{name}'; choose from {listed}")


def one_of(name: Any, known: Iterable[str], what: str) -> str:
    options = list(known)
    if name not in options:
        raise unknown(name, options, what)
    return str(name)
