"""The options that several commands share."""

from __future__ import annotations

import argparse
from typing import Any

MEASURES = ("log_odds", "accuracy", "production")


def _measure(word: str) -> str:
    if (name := word.strip().lower().replace("-", "_")) not in MEASURES:
        raise argparse.ArgumentTypeError(f"choose from {', '.join(MEASURES)}; found '{word}'")
    return name


def _measures(words: str) -> list[str]:
    return [*MEASURES] if words.lower() == "all" else [*map(_measure, words.split(","))]


SHARED: dict[str, dict[str, Any]] = {
    "--measure": {
        "type": _measures,
        "action": "extend",
        "metavar": "NAMES",
        "help": "log_odds, accuracy or production; several with commas, or all",
    },
    "--test": {"help": "attested, most_frequent, a wug tableau, or a file of input, right, wrong"},
    "--until": {"type": float, "metavar": "T", "help": "how far to look, or to draw"},
    "--plot": {"metavar": "FIGURE", "help": "write a .png, .pdf or .svg file"},
    "--out": {"metavar": "TABLE", "help": "write a .csv or .json file"},
    "--seed": {"type": int, "default": 0, "help": "of the random numbers (default 0)"},
    "--scheduler": {"metavar": "ADDRESS", "help": "send the work to a Dask cluster"},
    "--json": {"action": "store_true", "help": "print one JSON object"},
    "--all": {"action": "store_true", "help": "list everything, however long"},
    "--signed": {"action": "store_true", "help": "allow negative weights"},
    "--nonnegative": {"action": "store_true", "help": "hold weights at 0 or above"},
}


def add_reading(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("reading a tableau").add_argument
    add("--layout", help="otsoft, maxentot, hgr, prickett, praat or stimuli (default: recognised)")
    add("--sheet", help="of a workbook")
    add("--distribution", metavar="FILE", help="the PairDistribution for a Praat grammar")
    add(
        "--column",
        action="append",
        default=[],
        metavar="ROLE=NAME",
        help="the column of the input, candidate, hidden, frequency or tab.prob; or a constraint",
    )
    add(
        "--drop",
        action="append",
        default=[],
        metavar="NAME",
        help="leave out a column; repeat for more",
    )
    add(
        "--signs",
        choices=["violations", "scores"],
        help="what the cells are (default: violations, unless none is positive)",
    )
    add = parser.add_argument_group("reading stimuli, or a word list").add_argument
    add(
        "--legal", metavar="COLUMN", help="marks the legal stimuli, or counts them (default: legal)"
    )
    add(
        "--max-order",
        type=int,
        metavar="K",
        help="the most features in a constraint (default: all)",
    )
    add(
        "--features",
        nargs="+",
        metavar="NAME",
        help="the stimuli's columns of features; or a word list's feature chart",
    )
    add(
        "--grammar",
        metavar="FILE",
        help="a word list's constraints, as the UCLA Phonotactic Learner writes them",
    )
    add("--max-length", type=int, metavar="N", help="of the strings (default: the longest word's)")


def add_start(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("the start").add_argument
    add(
        "--start",
        nargs="+",
        action="extend",
        metavar="WEIGHTS",
        help="numbers in order; or one for all, with exceptions as NAME=WEIGHT, "
        "where * in a name stands for anything: 100 'Id*=0' (default: zeros)",
    )
    add("--start-file", metavar="FILE", help="names and weights, fit's output, or a grammar")
    add("--start-sheet", metavar="SHEET", help="of that workbook (default: --sheet)")
    add(
        "--plasticity",
        nargs="+",
        action="extend",
        metavar="RATES",
        help="each weight's own learning rate, typed as for --start (default: a grammar's, or 1)",
    )
    add("--pretrain", metavar="FILE", help="first learn this task, or example, from the start")
    add("--duration", type=float, metavar="T", help="of that learning (default 20)")


def add_prior(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("the prior").add_argument
    add("--prior-sd", type=float, metavar="SD", help="a Gaussian prior on every weight")
    add("--prior-mean", type=float, metavar="MU", help="its mean (default 0)")
    add("--prior-file", "--prior", metavar="FILE", help="lines of name, mean and spread")
    add(
        "--prior-spread",
        choices=["sd", "variance", "grammar-tool"],
        type=lambda x: x.lower().replace("_", "-"),
        help="what that file's third column is",
    )


def add_shared(parser: argparse.ArgumentParser, *names: str) -> None:
    """The other shared options are None."""
    for name in "--json", *names:
        parser.add_argument(name, **SHARED[name])
    parser.set_defaults(**{x[2:]: None for x in SHARED if x not in (*names, "--json", "--signed")})
