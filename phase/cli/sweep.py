"""``maxent-dynamics sweep``: verdicts on many noisy starts, streamed in bounded memory."""

from __future__ import annotations

from argparse import Namespace
from collections import deque
from typing import Any

from dynamics.model import check_floor, model_of
from dynamics.util import checks, counted, write_table

from ..sweeps import Tally, noisy_parts, stream_sweep
from .report import FORCED_CHOICE, TITLES, Report, progress_bar, when, wrote
from .setting import Setting

MAX_STARTS = 10**10


def report(options: Namespace) -> Report:
    setting = Setting(options)
    task, total, eta = (
        setting.task,
        checks.whole(options.starts, "--starts"),
        setting.learning_rate(),
    )
    checks.positive(total, "--starts", limit=MAX_STARTS)
    check_floor(task, setting.learner, setting.start)
    tallies = {measure: Tally() for measure in options.measure or FORCED_CHOICE}
    out, floor = setting.report(), setting.learner.nonnegative
    out.line(
        "Noise",
        f"sd {options.noise:g}{', clipped at 0' * floor}; "
        f"{counted(total, 'start')}; seed {options.seed}",
    )
    checks.positive(options.noise, "--noise", or_zero=True)
    model, seed = model_of(task, setting.learner), checks.whole(options.seed, "--seed", 0)
    with (
        setting.executor() as executor,
        progress_bar(total, " starts", delay=0) as bar,
    ):
        parts = noisy_parts(model, setting.start, options.noise, total, seed)
        how = {"until": options.until, "executor": executor, "progress": bar.update}
        table = stream_sweep(model, parts, tallies, whole_job=total, **how)
        if options.out:
            write_table(options.out, table)
        else:
            deque(table, maxlen=0)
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
    out.item(f"Clearly, with the rate at least doubling: {shares['clear']}.")
    out.item(f"Slightly: {shares['slight']}.")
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
