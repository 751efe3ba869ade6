"""``maxent-dynamics explore``: a live portrait, and the starts that were left in it."""

from __future__ import annotations

from argparse import Namespace

from dynamics.util import weights_in_words

from ..plots import NO_DISPLAY, explore, has_display
from .report import Report
from .setting import Setting


def report(options: Namespace) -> Report:
    setting = Setting(options)
    if not has_display():
        raise ValueError(NO_DISPLAY)
    task, out = setting.task, setting.report(start=False)
    start = setting.start if setting.start_given else None
    live = explore(
        task, start, axes=options.axes, measure=setting.measure(), learner=setting.learner
    )
    out.heading("The starts that were left in the window:")
    for start, peak in zip(live.starts, live.peaks, strict=True):
        weights = weights_in_words(task.constraints, start, len(start))
        out.paragraph(f"{'abrupt' if peak.abrupt else 'not abrupt'}: {weights}")
    out.data |= {"constraints": task.constraints, "starts": live.starts}
    return out
