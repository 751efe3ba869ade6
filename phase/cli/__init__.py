"""The ``maxent-dynamics`` command. It parses, calls and prints, and imports only what it uses."""

import importlib
import io
import os
import signal
import sys
from collections.abc import Sequence

from .arguments import parse


def main(argv: Sequence[str] | None = None) -> int:
    for stream in sys.stdout, sys.stderr:
        if isinstance(stream, io.TextIOWrapper):  # IPA must not crash a narrow console
            stream.reconfigure(errors="backslashreplace")
    options = parse(sys.argv[1:] if argv is None else argv)
    if argv is None:  # a batch system's polite kill should clean up as Ctrl-C does
        for request in signal.SIGINT, signal.SIGTERM:
            signal.signal(request, signal.default_int_handler)
    from dynamics.checks import SolverError

    try:
        from .setting import Setting

        command = importlib.import_module(f".{options.command}", __name__)
        command.report(Setting(options), options).show(options.json)
    except BrokenPipeError:  # the reader, such as head, has seen enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except (ValueError, OSError, SolverError) as error:
        print(f"maxent-dynamics: {error}", file=sys.stderr)
        return 1 if isinstance(error, SolverError) else 2
    except KeyboardInterrupt:
        print("\nmaxent-dynamics: interrupted", file=sys.stderr, flush=True)
        if argv is None:
            os._exit(130)  # drafts are gone by now; do not wait for threads that are mid-block
        return 130
    return 0
