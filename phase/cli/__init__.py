"""The ``maxent-dynamics`` command. It parses, calls and prints, and imports only what it uses."""

import atexit
import gc
import importlib
import io
import os
import signal
import sys
from argparse import Namespace
from collections.abc import Sequence
from contextlib import redirect_stderr, suppress
from typing import Any

from .arguments import COMPILING, parse

INTERRUPTED = "\nmaxent-dynamics: interrupted"


def main(argv: Sequence[str] | None = None) -> int:
    for stream in sys.stdout, sys.stderr:
        if isinstance(stream, io.TextIOWrapper):  # IPA must not crash a narrow console
            stream.reconfigure(errors="backslashreplace")
    options = parse(sys.argv[1:] if argv is None else argv)
    if argv is None:
        # Most objects here are modules' and live to the end, so looking for cycles is mostly waste.
        gc.set_threshold(200_000)
        atexit.register(gc.freeze)
        _clean_up_on_signals()
        if options.command in COMPILING and not options.no_cache:
            from .compilation_cache import keep_compiled_code

            keep_compiled_code()
    with redirect_stderr(_Expendable(sys.stderr)):  # type: ignore[type-var]
        try:
            return _run(options)
        except KeyboardInterrupt:
            print(INTERRUPTED, file=sys.stderr)
            return 130


def _run(options: Namespace) -> int:
    from dynamics.util import SolverError

    from .outputs import check_outputs

    try:
        check_outputs(options)
        command = importlib.import_module(f".{options.command}", __name__)
        report = command.report(options)
        try:
            report.show(options.json)
        except BrokenPipeError:  # the reader, such as head, has seen enough
            _silence(sys.stdout)
    except (ValueError, OSError, SolverError) as error:
        print(f"maxent-dynamics: {error}", file=sys.stderr)
        return 1 if isinstance(error, SolverError) else 2
    return 0


def _clean_up_on_signals() -> None:
    """Ctrl-C, a batch system's kill or a closed terminal ends the process, and leaves no draft."""
    from dynamics.util import discard_drafts

    def end(*_: object) -> None:
        # An exception could be swallowed by whatever is running, such as JAX's import.
        discard_drafts()
        with suppress(OSError):
            os.write(2, f"{INTERRUPTED}\n".encode())
        os._exit(130)

    for name in "SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT", "SIGBREAK":
        number = getattr(signal, name, None)
        if number and (name == "SIGINT" or signal.getsignal(number) != signal.SIG_IGN):  # nohup
            signal.signal(number, end)


def _silence(stream: Any) -> None:
    os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


class _Expendable:
    """A stream for progress, which must not take the work with it if its reader goes away."""

    def __init__(self, stream: Any) -> None:
        self.stream = stream or io.StringIO()

    def write(self, text: str) -> None:
        try:
            self.stream.write(text)
            self.stream.flush()
        except OSError:
            _silence(self.stream)

    def __getattr__(self, name: str) -> Any:
        return getattr(self.stream, name)
