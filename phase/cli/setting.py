"""The task, the start and the learner that the options describe."""

from __future__ import annotations

import logging
import os
from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

import numpy as np

import dynamics as dy
from dynamics.transfer import learner_for, rearranged, shared_names
from dynamics.util import Floats, checks, counted

from .learner import describe_learner, has_floor, prior_of
from .report import Report, as_data
from .starts import parse_start
from .tasks import read_task, task_named, with_test

DURATION = 20.0  # of pre-training
DEMONSTRATION = np.array([6.0, -6.0, 0.0, 0.0])


class Setting:
    def __init__(self, options: Namespace) -> None:
        self.options, words = options, list(options.start or [])
        for typed in words, options.plasticity or [], options.features or []:
            if not options.file and len(typed) > 1 and os.path.isfile(typed[-1]):
                options.file = typed.pop()  # the option has swallowed it
        self.task = self._task()
        self.start_given = bool(
            words or options.start_file or options.start_sheet or options.pretrain
        )
        self.start = self._start(words)
        rho = options.plasticity and parse_start(
            self.task, options.plasticity, None, "--plasticity", rest=1.0
        )
        self.learner = dy.MaxEnt(prior_of(options), has_floor(options), rho)
        self.pretraining: dict[str, Any] = {}
        if options.pretrain:
            self._pretrain(
                options.pretrain, DURATION if options.duration is None else options.duration
            )
        elif options.duration is not None:
            raise ValueError("--duration is that of --pretrain, and there is none")

    def _pretrain(self, name: str, duration: float) -> None:
        """The start goes through the earlier task. Constraints that it lacks keep their weights."""
        earlier = task_named(name, self.options)
        theirs, ours = shared_names([earlier, self.task])
        how: dict[str, Any] = {
            "until": checks.positive(duration, "--duration", or_zero=True),
            "start": rearranged(self.start, ours, theirs),
            "learner": learner_for(earlier, self.learner, [self.task]),
        }
        is_shared = np.isin(ours, theirs)
        self.start = np.where(
            is_shared, dy.transferred_start(self.task, earlier, **how), self.start
        )
        self.pretraining = {
            "task": name,
            "duration": duration,
            "carried_over": int(is_shared.sum()),
        }

    def _task(self) -> dy.Task:
        options = self.options
        if options.file is not None and options.example:
            raise ValueError("give a FILE or --example, not both")
        if options.file is None:
            if options.column or options.drop or options.signs:
                raise ValueError("--column, --drop and --signs describe a FILE, and there is none")
            task = dy.examples.named(options.example or "four_candidates")
        else:
            task = read_task(options.file, options)
        return task if options.test is None else with_test(task, options.test, options)

    def _start(self, words: list[str]) -> Floats:
        options, task = self.options, self.task
        if options.command == "run" and not (options.file or options.example or self.start_given):
            return task.weights(DEMONSTRATION + 6 * options.nonnegative)
        base = None
        if path := options.start_file or (options.start_sheet and options.file):
            base = task.weights(dy.read_weights(path, sheet=options.start_sheet or options.sheet))
        return parse_start(task, words, base)

    @contextmanager
    def executor(self) -> Iterator[Any]:
        if self.options.scheduler is None:
            yield None
            return
        try:
            from distributed import Client
        except ImportError:
            raise ValueError('--scheduler needs Dask: pip install "dask[distributed]"') from None
        logging.disable()  # Dask logs a traceback for each broken connection; we say it once
        try:
            client = Client(self.options.scheduler, timeout=10)
            try:
                yield client
            finally:
                with suppress(TimeoutError):
                    client.close(timeout=2)
        finally:
            logging.disable(logging.NOTSET)

    def measure(self) -> str:
        """For a command that takes only one."""
        first, *others = self.options.measure or ["log_odds"]
        if others:
            raise ValueError(f"{self.options.command} takes one --measure at a time")
        return first

    def learning_rate(self) -> float | None:
        rate = self.options.learning_rate
        return None if rate is None else checks.positive(rate, "--learning-rate")

    def report(self, *, start: bool = True, test: bool = True) -> Report:
        """A report that opens by saying what was read."""
        task, options = self.task, self.options
        source = (
            f"{options.file} ({task.layout} layout)"
            if options.file
            else f"example {options.example or 'four_candidates'}"
        )
        sizes = {
            "input": task.input_names,
            "candidate": task.candidates,
            "constraint": task.constraints,
        }
        report = Report(task)
        report.line(
            "Task",
            f"{source}: "
            + ", ".join(counted(len(x), noun) for noun, x in sizes.items())
            + "; hidden structure" * task.hidden,
        )
        report.data["task"] = {
            "layout": task.layout,
            "tokens": task.tokens,
            "hidden": task.hidden,
        } | {f"{noun}s": len(x) for noun, x in sizes.items()}
        if task.source is not None:
            report.line("Read", str(task.source))
            report.data["task"] |= as_data(task.source)
        report.data |= {"constraints": task.constraints, "nonnegative": self.learner.nonnegative}
        if test:
            task.test.require_pairs()
            report.line("Test", repr(task.test))
            report.data["test"] = {"pairs": task.test.pair_count, **task.test.rules}
        report.line("Weights", describe_learner(task, self.learner, options))
        if (rho := self.learner.rates(task)) is not None:
            report.line("Rates", f"plasticity {report.weights(rho)}")
            report.data["plasticity"] = rho
        if before := self.pretraining:
            share = f"{before['carried_over']:,} of {counted(len(task.constraints), 'constraint')}"
            report.line(
                "Before", f"{before['task']} until t = {before['duration']:g}; {share} carried over"
            )
            report.data["pretraining"] = before
        if start:
            report.line("Start", report.weights(self.start))
            report.data["start"] = self.start
        return report
