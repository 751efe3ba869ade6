"""``maxent-dynamics sweep``: verdicts on many noisy starts, streamed in bounded memory."""

from __future__ import annotations

from argparse import Namespace
from collections import deque
from collections.abc import Iterator
from typing import Any

import numpy as np
from tqdm import tqdm

import dynamics as dy
import phase as ph
from dynamics.batch import cost_of_start
from dynamics.model import check_floor, model_of
from dynamics.tasks import count
from dynamics.util import Columns, checks, write_table

from ..sweeps import FIELDS
from .report import TITLES, Report, when, wrote
from .setting import Setting

MAX_STARTS = 10**10
WEIGHTS_AT_ONCE = 2_000_000
BRIEF = 250_000  # starts × their cost: less is over before JAX would have compiled
KINDS = ("abrupt", "without_fall", "recovery", "certified")


class Tally:
    """One measure's results so far."""

    def __init__(self) -> None:
        self.shares = dict.fromkeys(KINDS, ph.Share(0, 0))
        self.medians: dict[str, float] = {}
        self.until = 0.0

    def add(self, found: ph.Sweep) -> None:
        for kind in self.shares:
            self.shares[kind] += found.share(kind)
        self.until = max(self.until, float(found.until.max()))
        if not self.medians and found.abrupt.any():  # the first part is a large random sample
            names = ("initial_rate", "rate", "time")
            self.medians = {n: float(np.median(getattr(found, n)[found.abrupt])) for n in names}


def report(setting: Setting, options: Namespace) -> Report:
    task, total, eta = (
        setting.task,
        checks.whole(options.starts, "--starts"),
        setting.learning_rate(),
    )
    checks.positive(total, "--starts", limit=MAX_STARTS)
    check_floor(task, setting.learner, setting.start)
    tallies = {measure: Tally() for measure in ([options.measure] if options.measure else TITLES)}
    out, floor = setting.report(), setting.learner.nonnegative
    out.line(
        "Noise",
        f"sd {options.noise:g}{', clipped at 0' * floor}; "
        f"{count(total, 'start')}; seed {options.seed}",
    )
    rng, size = (
        np.random.default_rng(checks.whole(options.seed, "--seed", 0)),
        WEIGHTS_AT_ONCE // max(len(setting.start), 4),
    )
    checks.positive(options.noise, "--noise", or_zero=True)
    model = model_of(task, setting.learner)
    brief = {measure: total * cost_of_start(model, measure) < BRIEF for measure in tallies}

    def parts(bar: Any, executor: Any) -> Iterator[Columns]:
        for first in range(0, total, size):
            starts = dy.noisy_starts(
                task,
                options.noise,
                min(size, total - first),
                around=setting.start,
                seed=rng,
                nonnegative=floor,
            )
            table: dict[str, Any] = {}
            for measure, tally in tallies.items():
                found = ph.sweep(
                    task,
                    starts,
                    measure=measure,
                    learner=setting.learner,
                    until=options.until,
                    executor=executor,
                    compiled=False if brief[measure] else None,
                    progress=bar.update,
                )
                tally.add(found)
                table |= (
                    {f"{measure}:{n}": getattr(found, n) for n in FIELDS}
                    if table
                    else found.columns()
                )
            yield table

    with (
        setting.executor() as executor,
        tqdm(total=total * len(tallies), unit=" peaks", unit_scale=True, leave=False) as bar,
    ):
        if options.out:
            write_table(options.out, parts(bar, executor))
        else:
            deque(parts(bar, executor), maxlen=0)
    if options.out:
        wrote(options.out)

    out.data |= {"starts": total, "noise": options.noise, "seed": options.seed}
    for k, (measure, tally) in enumerate(tallies.items()):
        data = _summarise(out, measure, tally, eta)
        out.data |= {measure: data} if k else data
    return out


def _summarise(out: Report, measure: str, tally: Tally, eta: float | None) -> dict[str, Any]:
    shares, medians = tally.shares, tally.medians
    out.heading(f"{TITLES[measure]}: abrupt from {shares['abrupt']} of the starts.")
    out.item(f"With no fall: {shares['without_fall']}.")
    out.item(f"As a recovery from a fall: {shares['recovery']}.")
    if medians:
        out.item(
            f"Medians of the abrupt: the rate starts at {medians['initial_rate']:.3g} and peaks at "
            f"{medians['rate']:.3g}, at {when(medians['time'], eta)}."
        )
    out.item(f"Certified: {shares['certified'].count:,} of {shares['certified'].total:,}.")
    if shares["certified"].value < 1:
        out.item(f"For the rest, the search looked only as far as {when(tally.until, eta)}.")
    data = {
        k: {"count": s.count, "value": s.value, "interval": s.interval} for k, s in shares.items()
    }
    return {"measure": measure, **data, "medians": medians, "until": tally.until}
