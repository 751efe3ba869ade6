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
from dynamics.util import Floats, checks, counted

from .report import Report, as_data
from .starts import parse_start
from .tasks import read_task

DEMONSTRATION = np.array([6.0, -6.0, 0.0, 0.0])


class Setting:
    def __init__(self, options: Namespace) -> None:
        self.options, words = options, list(options.start or [])
        for typed in words, options.plasticity or []:
            if not options.file and len(typed) > 1 and os.path.isfile(typed[-1]):
                options.file = typed.pop()  # the option has swallowed it
        self.task = self._task()
        self.start_given = bool(words or options.start_file or options.start_sheet)
        self.start = self._start(words)
        floor = not options.signed if options.command == "fit" else options.nonnegative
        rho = options.plasticity and parse_start(
            self.task, options.plasticity, None, "--plasticity", rest=1.0
        )
        self.learner = dy.MaxEnt(self._prior(), floor, rho)

    def _task(self) -> dy.Task:
        options = self.options
        if options.file is not None and options.example:
            raise ValueError("give a FILE or --example, not both")
        if options.file is None:
            if options.column or options.drop or options.signs:
                raise ValueError("--column, --drop and --signs describe a FILE, and there is none")
            task = dy.examples.named(options.example or "four_candidates")
        else:
            task = read_task(options.file, options, options.column, options.drop)
        if options.test is None:
            return task
        if os.path.isfile(options.test):
            return task.with_test(dy.read_pairs(options.test))
        return task.with_test(options.test.replace("-", "_"))

    def _start(self, words: list[str]) -> Floats:
        options, task = self.options, self.task
        if options.command == "run" and not (options.file or options.example or self.start_given):
            return task.weights(DEMONSTRATION + 6 * options.nonnegative)
        base = None
        if path := options.start_file or (options.start_sheet and options.file):
            base = task.weights(dy.read_weights(path, sheet=options.start_sheet or options.sheet))
        return parse_start(task, words, base)

    def _prior(self) -> dy.GaussianPrior | None:
        options = self.options
        if options.prior_file:
            if options.prior_sd is not None or options.prior_mean is not None:
                raise ValueError("give --prior-file, or --prior-sd and --prior-mean, not both")
            return dy.read_prior(options.prior_file, spread=options.prior_spread)
        if options.prior_spread:
            raise ValueError("--prior-spread describes a --prior-file, and there is none")
        if options.prior_sd is not None:
            return dy.GaussianPrior(options.prior_mean or 0.0, options.prior_sd)
        if options.prior_mean is not None:
            raise ValueError("--prior-mean needs --prior-sd")
        return None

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
        task, options, prior = self.task, self.options, self.learner.prior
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
        if prior is None:
            penalty = "no prior"
        elif options.prior_file:
            covered = np.count_nonzero(prior.pull(task)[1])
            penalty = f"a Gaussian prior on {covered} of {counted(len(task.constraints), 'weight')}"
        else:
            penalty = f"a Gaussian prior with mean {prior.mean:g} and sd {prior.sd:g}"
        report.line(
            "Weights", f"{'non-negative' if self.learner.nonnegative else 'signed'}, with {penalty}"
        )
        if (rho := self.learner.rates(task)) is not None:
            report.line("Rates", f"plasticity {report.weights(rho)}")
            report.data["plasticity"] = rho
        if start:
            report.line("Start", report.weights(self.start))
            report.data["start"] = self.start
        return report
