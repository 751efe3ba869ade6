"""Checking, before any work is done, that the output files can be written."""

from __future__ import annotations

import os
from argparse import Namespace

from dynamics.util import FIGURE_KINDS, TABLE_KINDS, file_kind

OUTPUTS = {"plot": FIGURE_KINDS, "out": TABLE_KINDS, "errors": TABLE_KINDS}


def check_outputs(options: Namespace) -> None:
    given = vars(options)
    words = [x for name, value in given.items() if name not in OUTPUTS for x in _words(value)]
    read = [x for word in words for x in {word, word.partition("=")[2]} if os.path.isfile(x)]
    written = {name: given[name] for name in OUTPUTS if given.get(name) is not None}
    if len({*map(os.path.realpath, written.values())}) < len(written):
        raise ValueError("two results cannot be written to one file")
    for name, path in written.items():
        file_kind(path, OUTPUTS[name])
        if os.path.exists(path) and any(os.path.samefile(source, path) for source in read):
            raise ValueError(f"'{path}' is being read; write the result somewhere else")


def _words(value: object) -> list[str]:
    if isinstance(value, list):
        return [word for each in value for word in _words(each)]
    return [value] if isinstance(value, str) else []
