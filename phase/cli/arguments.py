"""The command line's grammar."""

from __future__ import annotations

import argparse
import re
from collections.abc import Sequence
from typing import Any, NoReturn

from .options import SHARED, add_prior, add_reading, add_shared, add_start
from .overview import SUMMARIES, overview

COMPILING = ("sweep", "search", "portrait", "explore", "simulate")  # on large jobs
LEARNERS = ("maxent", "batch", "hg-gla", "noisy-hg", "stochastic-ot")


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {message} (see --help)\n")


class _Version(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, *_: Any, **__: Any) -> None:
        from importlib.metadata import version  # slow to import, so only on request

        print(parser.prog, version("maxent-dynamics"))
        parser.exit()


def _parser(commands: Any, name: str) -> argparse.ArgumentParser:
    summary, example = SUMMARIES[name]
    files = {"compare": "FILE [FILE ...]", "predict": "FILE", "responses": "FILE"}.get(
        name, "[FILE]"
    )
    texts: dict[str, Any] = {
        "description": summary,
        "epilog": f"example: maxent-dynamics {name} {example}",
    }
    texts["formatter_class"] = argparse.RawDescriptionHelpFormatter
    return commands.add_parser(
        name, prog=f"maxent-dynamics {name}", usage=f"%(prog)s {files} [options]", **texts
    )


def _command(commands: Any, name: str, *shared: str) -> Any:
    """Adds a command about one task, with the `shared` options. Returns its `add_argument`."""
    parser = _parser(commands, name)
    parser.add_argument(
        "file",
        nargs="?",
        metavar="FILE",
        help="a tableau, workbook, Praat grammar, table of stimuli or word list",
    )
    parser.add_argument(
        "--example", metavar="NAME", help="four, three, shj1 to shj6, five or dutch"
    )
    for add_group in add_reading, add_start, add_prior:
        add_group(parser)
    add_shared(parser, *shared)
    if name in COMPILING:
        parser.add_argument(
            "--no-cache", action="store_true", help="neither keep nor reuse compiled code"
        )
    return parser.add_argument


def _predict(commands: Any) -> None:
    add = (parser := _parser(commands, "predict")).add_argument
    add(
        "file",
        metavar="FILE",
        help="a tableau, which needs no frequencies; or, with --grammar, forms",
    )
    add("--weights", metavar="FILE", help="names and weights, fit's output, or a grammar")
    add("--train", metavar="FILE", help="or fit the weights to these data first")
    add(
        "--temperature",
        type=float,
        default=1.0,
        metavar="T",
        help="divides the harmonies (default 1)",
    )
    add(
        "--onsets",
        action="store_true",
        help="score each form up to its first segment outside the chart",
    )
    add_reading(parser)
    add_prior(parser)
    add_shared(parser, "--signed", "--all", "--out", "--plot")


def _compare(commands: Any) -> None:
    add = (parser := _parser(commands, "compare")).add_argument
    add(
        "files",
        nargs="+",
        metavar="FILE",
        help="models of the same data. Of just one, each constraint is dropped in turn",
    )
    add(
        "--without",
        nargs="+",
        action="append",
        default=[],
        metavar="NAME",
        help="a further model: the first without these; repeat for more",
    )
    add(
        "--cross-validate",
        nargs="*",
        type=float,
        metavar="SD",
        help="try these spreads of the prior (default: 0.1 to 100)",
    )
    add("--folds", type=int, default=5, help="default 5")
    add("--by", choices=["tokens", "inputs"], default="tokens", help="what is held out")
    add_reading(parser)
    add_prior(parser)
    add_shared(parser, "--signed", "--out", "--seed")


def _responses(commands: Any) -> None:
    add = (parser := _parser(commands, "responses")).add_argument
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
    add_shared(parser, "--all", "--plot", "--out", "--seed")


def parse(argv: Sequence[str]) -> argparse.Namespace:
    parser = _Parser(
        prog="maxent-dynamics",
        usage="%(prog)s COMMAND [FILE] [options]",
        description="When does gradual MaxEnt learning give an abrupt learning curve?\n"
        + overview(),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action=_Version, nargs=0, help="print it and exit")
    if not argv:
        parser.exit(2, parser.format_help())
    commands = parser.add_subparsers(
        dest="command", required=True, metavar="COMMAND", help=argparse.SUPPRESS
    )
    dynamic = ("--test", "--nonnegative", "--until")

    add = _command(
        commands,
        "run",
        *dynamic,
        "--measure",
        "--plot",
        "--out",
        "--all",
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

    add = _command(commands, "sweep", *dynamic, "--measure", "--out", "--seed", "--scheduler")
    add("--noise", type=float, default=1.0, metavar="SD", help="around --start (default 1)")
    add("--starts", type=int, default=1000, metavar="N", help="how many (default 1000)")
    add("--learning-rate", type=float, metavar="ETA", help="to give times in trials too")

    add = _command(commands, "bounds", *dynamic, "--plot", "--seed")
    add("--distance", type=float, metavar="D", help="default: that of --start from zero, or 0.5")

    add = _command(commands, "portrait", *dynamic, "--measure")
    add("--plot", required=True, **SHARED["--plot"])
    add("--kind", choices=["pair", "weights", "simplex", "map"], default="pair")
    add("--axes", nargs=2, metavar="NAME", help="the two constraints that span the plane")
    add(
        "--covering",
        type=float,
        default=0.05,
        metavar="SECONDS",
        help="more prove a larger safe ball on a map (default 0.05)",
    )
    add("--colour", "--color", choices=["speed", "rate"], default="speed", help="of streamlines")
    add(
        "--group",
        nargs="+",
        action="append",
        metavar="NAME",
        help="a corner of the simplex, then its candidates; give three",
    )

    still = [name for name in dynamic if name != "--until"]
    add = _command(commands, "explore", *still, "--measure")
    add("--axes", nargs=2, metavar="NAME", help="the two constraints that span the plane")

    add = _command(commands, "fit", "--signed", "--all", "--out", "--plot")
    add("--errors", metavar="TABLE", help="write the weights with their errors and intervals")

    add = _command(commands, "search", *dynamic, "--measure", "--seed")
    add("--radius", type=float, metavar="R", help="also find the most abrupt start within R")
    add("--balls", type=int, metavar="N", help="more prove a larger radius (default: a second's)")
    add("--ratio", type=float, help="the least ratio of peak to initial rate")
    add("--no-recoveries", action="store_true", help="leave out curves that fall first")

    add = _command(
        commands,
        "simulate",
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

    for add_command in _predict, _compare, _responses:
        add_command(commands)
    # A leading space stops argparse from taking "-6,6" or "-1e3" for an option.
    return parser.parse_args([f" {word}" if re.match(r"-\.?\d", word) else word for word in argv])
