"""The command line's grammar."""

from __future__ import annotations

import argparse
import re
from collections.abc import Sequence
from typing import Any, NoReturn

LEARNERS = ("maxent", "batch", "hg-gla", "noisy-hg", "stochastic-ot")


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {message} (see --help)\n")


MEASURES = ("log_odds", "accuracy", "production")


def _measure(word: str) -> str:
    if (name := word.strip().lower().replace("-", "_")) not in MEASURES:
        raise argparse.ArgumentTypeError(f"choose from {', '.join(MEASURES)}; found '{word}'")
    return name


def _measures(words: str) -> list[str]:
    return [*MEASURES] if words.lower() == "all" else [*map(_measure, words.split(","))]


_OPTIONS: dict[str, dict[str, Any]] = {
    "--measure": {
        "type": _measures,
        "action": "extend",
        "metavar": "NAMES",
        "help": "log_odds, accuracy or production; several with commas, or all",
    },
    "--test": {"help": "attested, most_frequent, or a file of pairs: input, right, wrong"},
    "--until": {"type": float, "metavar": "T", "help": "how far to look, or to draw"},
    "--plot": {"metavar": "FIGURE", "help": "write a .png, .pdf or .svg file"},
    "--out": {"metavar": "TABLE", "help": "write a .csv or .json file"},
    "--seed": {"type": int, "default": 0, "help": "of the random numbers (default 0)"},
    "--scheduler": {"metavar": "ADDRESS", "help": "send the work to a Dask cluster"},
    "--nonnegative": {"action": "store_true", "help": "hold weights at 0 or above"},
}


def _command(commands: Any, name: str, summary: str, *shared: str) -> Any:
    """Adds a command with the common and the `shared` options. Returns its `add_argument`."""
    parser = commands.add_parser(name, help=summary, description=summary)
    add = parser.add_argument_group("the task").add_argument
    add("file", nargs="?", metavar="FILE", help="a tableau, workbook or Praat grammar")
    add("--example", metavar="NAME", help="four, three, shj1 to shj6, five or dutch")
    add("--layout", help="otsoft, maxentot, hgr, prickett or praat (default: recognised)")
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
    add = parser.add_argument_group("the learner").add_argument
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
    add("--prior-sd", type=float, metavar="SD", help="a Gaussian prior on every weight")
    add("--prior-mean", type=float, metavar="MU", help="its mean (default 0)")
    add("--prior-file", "--prior", metavar="FILE", help="lines of name, mean and spread")
    add(
        "--prior-spread",
        choices=["sd", "variance", "grammar-tool"],
        type=lambda x: x.lower().replace("_", "-"),
        help="what that file's third column is",
    )
    parser.add_argument("--json", action="store_true", help="print one JSON object")
    for option in shared:
        parser.add_argument(option, **_OPTIONS[option])
    parser.set_defaults(**{o[2:]: None for o in _OPTIONS if o not in shared})
    return parser.add_argument


def _responses(commands: Any) -> None:
    summary = "fit people's answers, and find the abrupt curves"
    add = commands.add_parser("responses", help=summary, description=summary).add_argument
    add(
        "file",
        metavar="FILE",
        help="a row for each trial: participant, trial, correct, perhaps phase",
    )
    add(
        "--features",
        nargs="+",
        metavar="NAME",
        help="classification: the columns that describe a stimulus (default: f1, f2, ...)",
    )
    add(
        "--max-order",
        type=int,
        metavar="K",
        help="the most features in a constraint (default: all)",
    )
    add(
        "--task",
        action="append",
        default=[],
        metavar="[PHASE=]FILE",
        help="forced choices: the task's file or example; repeat for each phase",
    )
    add("--column", action="append", default=[], metavar="ROLE=NAME", help="such as participant=id")
    add("--sheet", help="of a workbook")
    add("--individual", action="store_true", help="a learning rate for each person")
    add("--lapse", type=float, metavar="X", help="hold it at this, such as 0 (default: fitted)")
    add("--carry-over", type=float, metavar="X", help="hold it at this (default: fitted)")
    add(
        "--start", nargs="+", action="extend", metavar="WEIGHTS", help="as for run (default: zeros)"
    )
    add(
        "--along",
        nargs="+",
        action="append",
        default=[],
        metavar="WEIGHTS",
        help="fit the start along this direction, typed as a start or as a name; repeat for more",
    )
    add("--by", default="phase", metavar="COLUMN", help="what to compare (default: phase)")
    add("--alpha", type=float, default=0.05, help="for the verdicts (default 0.05)")
    add(
        "--stop-after",
        type=int,
        metavar="N",
        help="a phase ended after N right in a row (default: recognised)",
    )
    add(
        "--kind",
        choices=["groups", "individuals", "backward"],
        default="groups",
        help="what --plot draws",
    )
    add("--all", action="store_true", help="list every abrupt curve and group, however many")
    add("--json", action="store_true", help="print one JSON object")
    for option in "--plot", "--out", "--seed":
        add(option, **_OPTIONS[option])


def parse(argv: Sequence[str]) -> argparse.Namespace:
    parser = _Parser(
        prog="maxent-dynamics",
        description="When does gradual MaxEnt learning give an abrupt learning curve?",
    )
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    dynamic = ("--test", "--nonnegative", "--until")

    add = _command(
        commands,
        "run",
        "what does the learning curve do, and is it abrupt?",
        *dynamic,
        "--measure",
        "--plot",
        "--out",
    )
    add("--learning-rate", type=float, metavar="ETA", help="to give times in trials")
    add(
        "--kind",
        choices=["curves", "inputs", "weights"],
        default="curves",
        help="what --plot draws",
    )
    add("--probabilities", action="store_true", help="add every candidate's to --out")
    add(
        "--criterion",
        type=float,
        default=0.9,
        help="the overlap at which an input is learned (default 0.9)",
    )
    add("--all", action="store_true", help="list every stage and input, however many")

    summary = "what share of noisy starts is abrupt?"
    add = _command(
        commands, "sweep", summary, *dynamic, "--measure", "--out", "--seed", "--scheduler"
    )
    add("--noise", type=float, default=1.0, metavar="SD", help="around --start (default 1)")
    add("--starts", type=int, default=1000, metavar="N", help="how many (default 1000)")
    add("--learning-rate", type=float, metavar="ETA", help="to give times in trials too")

    add = _command(commands, "bounds", "how much can a start matter?", *dynamic, "--plot", "--seed")
    add("--distance", type=float, metavar="D", help="default: that of --start from zero, or 0.5")

    add = _command(commands, "portrait", "draw the flow", *dynamic, "--measure")
    add("--plot", required=True, **_OPTIONS["--plot"])
    add("--kind", choices=["pair", "weights", "simplex", "map"], default="pair")
    add("--axes", nargs=2, metavar="NAME", help="the two constraints that span the plane")
    add("--colour", "--color", choices=["speed", "rate"], default="speed", help="of streamlines")
    add(
        "--group",
        nargs="+",
        action="append",
        metavar="NAME",
        help="a corner of the simplex, then its candidates; give three",
    )

    still = [name for name in dynamic if name != "--until"]
    add = _command(commands, "explore", "drop learners on a live portrait", *still, "--measure")
    add("--axes", nargs=2, metavar="NAME", help="the two constraints that span the plane")

    add = _command(commands, "fit", "the best weights, and how well they fit", "--out")
    add("--signed", action="store_true", help="allow negative weights")
    add("--all", action="store_true", help="list every candidate, however many")

    add = _command(
        commands, "search", "the safe radius, and abrupt starts", *dynamic, "--measure", "--seed"
    )
    add("--radius", type=float, metavar="R", help="also find the most abrupt start within R")
    add("--balls", type=int, metavar="N", help="more prove a larger radius (default: a second's)")
    add("--ratio", type=float, help="the least ratio of peak to initial rate")
    add("--no-recoveries", action="store_true", help="leave out curves that fall first")

    summary = "run a learner that samples"
    add = _command(
        commands,
        "simulate",
        summary,
        *dynamic,
        "--measure",
        "--plot",
        "--out",
        "--seed",
        "--scheduler",
    )
    add("--learner", choices=LEARNERS, default="maxent", type=lambda x: x.lower().replace("_", "-"))
    add("--learning-rate", type=float, default=0.1, metavar="ETA", help="default 0.1")
    add("--updates", type=int, help="default: enough to pass the ODE's peak")
    add("--batch", type=int, default=1, help="tokens in each update (default 1)")
    add("--runs", type=int, default=100, help="default 100")
    add("--noise", type=float, metavar="SD", help="evaluation noise (default 2)")

    _responses(commands)
    # A leading space stops argparse from taking "-6,6" or "-1e3" for an option.
    return parser.parse_args([f" {word}" if re.match(r"-\.?\d", word) else word for word in argv])
