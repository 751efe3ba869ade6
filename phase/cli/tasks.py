"""A task from a file of any kind, by the options that say how to read it."""

from __future__ import annotations

import os
from argparse import Namespace
from collections.abc import Sequence
from typing import Any

import dynamics as dy


def read_task(
    path: str, options: Namespace, columns: Sequence[str] = (), drop: Sequence[str] = ()
) -> dy.Task:
    reading = {
        name: getattr(options, name, None) for name in ("layout", "sheet", "distribution", "signs")
    }
    return dy.read_tableau(path, columns=named_columns_of(columns), drop=drop, **reading)


def task_named(name: str, options: Namespace) -> dy.Task:
    """A second task: a file or, if there is none of that name, an example."""
    if os.path.exists(name) or not name.replace("_", "").isalnum():
        return read_task(name, options)
    return dy.examples.named(name)


def named_columns_of(words: Sequence[str]) -> dict[str, Any]:
    columns: dict[str, Any] = {}
    for word in words:
        role, equals, name = word.partition("=")
        if not equals:
            raise ValueError(f"--column takes ROLE=NAME, such as frequency=obs; found '{word}'")
        columns[role] = [*columns.get(role, ()), name] if role == "constraint" else name
    return columns
