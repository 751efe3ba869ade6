"""A task from a file of any kind, by the options that say how to read it."""

from __future__ import annotations

import os
from argparse import Namespace
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

import dynamics as dy
from dynamics.files import StimulusTableError


def read_task(path: str, options: Namespace, *, is_main: bool = True, like: Any = None) -> dy.Task:
    """A tableau, a table of stimuli or a word list. Only the main FILE has its columns chosen."""
    given = defaultdict(lambda: None, vars(options))
    if not is_main:
        given |= dict.fromkeys(["layout", "sheet", "distribution", "signs", "column", "drop"])
    columns, drop, features = (
        named_columns_of(given["column"] or ()),
        given["drop"] or (),
        feature_names(options),
    )
    if given["grammar"]:
        if len(given["features"] or ()) != 1:
            raise ValueError("a word list needs its feature chart, as --features FILE")
        task = dy.read_phonotactics(
            path, given["features"][0], given["grammar"], given["max_length"]
        )
        return task.without(drop)
    if given["max_length"] is not None or (features and os.path.isfile(given["features"][0])):
        raise ValueError("a word list needs its constraints, as --grammar FILE")
    is_stimuli = given["layout"] == "stimuli" or given["legal"] or features
    if not is_stimuli:
        reading = {name: given[name] for name in ("layout", "sheet", "distribution", "signs")}
        with suppress(StimulusTableError):
            task = dy.read_tableau(path, columns=columns, drop=drop, like=like, **reading)
            if is_main and given["max_order"] is not None:
                raise ValueError("--max-order is for a table of stimuli, and this is a tableau")
            return task
    reading = {"max_order": given["max_order"], "sheet": given["sheet"], "features": features}
    return dy.read_stimuli(
        path, legal=given["legal"] or "legal", columns=columns, drop=drop, **reading
    )


def task_named(name: str, options: Namespace) -> dy.Task:
    """A second task: a file or, if there is none of that name, an example."""
    if os.path.exists(name) or not name.replace("_", "").isalnum():
        return read_task(name, options, is_main=False)
    return dy.examples.named(name)


def with_test(task: dy.Task, test: str, options: Namespace) -> dy.Task:
    """By a rule's name, a file of pairs, or another tableau."""
    if not os.path.isfile(test):
        return task.with_test(test.replace("-", "_"))
    try:
        return task.with_test(dy.read_pairs(test))
    except ValueError as as_pairs:
        try:
            other = read_task(test, options, is_main=False, like=task)
        except ValueError as as_tableau:
            raise ValueError(f"{as_pairs}. Nor is it a tableau: {as_tableau}") from None
    joined = task.with_test(other)
    if other.test.pair_count or not task.source:
        return joined
    remark = f"{test} names no right answers, so it only adds inputs, which --probabilities shows"
    return replace(joined, source=replace(task.source, remarks=(*task.source.remarks, remark)))


def feature_names(options: Namespace) -> list[str] | None:
    return options.features and [x.strip() for word in options.features for x in word.split(",")]


def named_columns_of(words: Sequence[str]) -> dict[str, Any]:
    columns: dict[str, Any] = {}
    for word in words:
        role, equals, name = word.partition("=")
        if not equals:
            raise ValueError(f"--column takes ROLE=NAME, such as frequency=obs; found '{word}'")
        columns[role] = [*columns.get(role, ()), name] if role == "constraint" else name
    return columns
