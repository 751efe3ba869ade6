"""Curves and verdicts in plain words."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator
from math import isfinite, isinf, isnan

import numpy as np

from dynamics.util import counted, figure_of, listed, shortened, time_span

from ..peaks import LEAST_RISE, Peak, Shape
from ..studies import Acquisition, Stages
from .report import TITLES, WIDTH, Report, level, when

MOST_SPURTS = 4


def describe_shapes(out: Report, shapes: Iterable[Shape], eta: float | None) -> None:
    """With two candidates an input, production is the proportion correct, and is told once."""
    out.heading("What the curves do:")
    alike = defaultdict(list)
    for shape in shapes:
        alike[_course(shape, eta), *_spurts(shape, eta)].append(TITLES[shape.measure])
    for (course, *spurts), titles in alike.items():
        out.paragraph(f"{' and '.join(titles).capitalize()}: {course}.")
        for line in spurts:
            out.item(f"  {line}")


def _spurts(shape: Shape, eta: float | None) -> Iterator[str]:
    largest = sorted(shape.spurts, key=lambda spurt: -spurt.rise)[:MOST_SPURTS]
    for spurt in (spurt for spurt in shape.spurts if spurt in largest):
        span = time_span(spurt.begin, spurt.end, eta)
        steepest = time_span(spurt.time, spurt.time, eta)
        yield f"up {spurt.rise:.2f} over {span}, steepest at {steepest}"
    if len(shape.spurts) > len(largest):
        yield f"and {len(shape.spurts) - len(largest)} smaller"


def _course(shape: Shape, eta: float | None) -> str:
    first, last, fall = shape.initial_value, shape.final_value, shape.fall
    visible = LEAST_RISE[shape.measure] / 5
    goal = f" to {_height(last)}" if isfinite(last) else ", and never quite levels off"
    manner = f"in {counted(len(shape.spurts), 'spurt')}" if shape.spurts else "gradually"
    if fall is None:
        if abs(last - first) < visible:
            return f"stays at about {_height(first)}"
        return f"{'rises' if last > first else 'falls'} {manner}, from {_height(first)}{goal}"
    climb = f"rises from {_height(first)} to {_height(fall.top)}, " * (fall.top - first >= visible)
    if last == -np.inf:
        return f"{climb}falls from {_height(fall.top)}{goal}"
    drop = (
        f"falls to {_height(fall.bottom)}"
        if climb
        else f"falls from {_height(first)} to {_height(fall.bottom)}"
    )
    drop = f"{climb}{drop} by {time_span(fall.end, fall.end, eta)}"
    spurts = f"; it has {counted(len(shape.spurts), 'spurt')}" * bool(shape.spurts)
    if last - fall.bottom < visible:
        return f"{drop}, and stays about there{spurts}"
    if any(spurt.time < fall.end for spurt in shape.spurts):
        return f"{drop}, then rises{goal}{spurts}"
    return f"{drop}, then rises {manner}{goal}"


def _height(value: float) -> str:
    return f"{round(value, 2) + 0.0:,.2f}"


def describe_verdict(out: Report, peak: Peak, shape: Shape, eta: float | None) -> None:
    """The poster's verdict, so put that it agrees with the shape."""
    rates = f"The rate goes from {level(peak.initial_rate)} to {peak.rate:.4g}"
    if peak.abrupt:
        verdict = "abrupt" if shape.spurts else "abrupt, but only just, as no spurt shows"
        if peak.recovery and shape.fall is not None:
            verdict += (
                "; a recovery from a fall" if not shape.spurts else ", as a recovery from a fall"
            )
        detail = f"{rates}{_ratio(peak)} at {when(peak.time, eta)}."
    elif isinf(peak.time):
        verdict, detail = "not abrupt; the curve never rises", ""
    else:
        verdict = "not abrupt"
        detail = (
            f"The rate is greatest at first, {peak.rate:.4g}"
            + ", faster than in any spurt" * bool(shape.spurts)
            + "."
        )
    out.paragraph(" ".join([f"{TITLES[peak.measure]}: {verdict}.", detail, *_jump(peak)]))


def _ratio(peak: Peak) -> str:
    if isnan(peak.ratio):
        return ""
    return " (barely faster)" if peak.ratio < 1.001 else f" ({figure_of(peak.ratio)} times)"


def _jump(peak: Peak) -> list[str]:
    return [
        "The peak is a jump as a weight reaches 0, so it may be an artefact of this start."
    ] * peak.on_jump


def certificate(peak: Peak, eta: float | None) -> str:
    if peak.certified:
        return "Certified: no later rate is greater."
    return f"Not certified: the search looked only as far as {when(peak.until, eta)}."


def describe_peak(out: Report, peak: Peak, eta: float | None) -> None:
    """An abrupt peak by itself."""
    out.heading(f"{TITLES[peak.measure]}: abrupt{', as a recovery from a fall' * peak.recovery}.")
    rates = f"from {level(peak.initial_rate)} to {peak.rate:.4g}{_ratio(peak)}"
    fall = f"It first falls by {peak.fall:.3g}." if peak.recovery else "It does not fall first."
    out.item(f"The rate goes {rates} at {when(peak.time, eta)}.")
    first, then = level(peak.initial_value), level(peak.value)
    out.item(f"The curve starts at {first} and is at {then} at the peak. {fall}")
    for line in *_jump(peak), certificate(peak, eta):
        out.item(line)


def describe_stages(out: Report, stages: Stages, most: int, eta: float | None) -> None:
    out.heading("What the learner is likeliest to say:")
    out.item(
        f"at first: {stages.opening(86)}"
        + ", and that never changes" * (not stages.changes and len(stages.first) == 1)
    )
    for line in stages.lines(most, eta) or ["that never changes"] * (len(stages.first) > 1):
        out.paragraph(line)


def describe_acquisition(out: Report, order: Acquisition, most: int, eta: float | None) -> None:
    """Inputs that are learned at about the same time share a line."""
    noun, goal = "input", f"an overlap of {order.criterion:g} with the data"
    if out.task.is_phonotactic:
        noun, goal = "word", f"a chance of {order.criterion:g} against an unattested form"
    out.heading(f"When each {noun} is learned for good ({goal}):")
    names, times = np.array([*map(shortened, order.inputs)], object), order.lasting_time

    def line(label: str, chosen: np.ndarray) -> None:
        if len(chosen):
            width = WIDTH - 4 - len(label) if most < len(names) + 9 else 10**9
            out.item(
                f"{label}: {listed(names[chosen], len(chosen), width)}" if len(names) > 1 else label
            )

    line("from the start", np.flatnonzero(times == 0))
    later = np.argsort(times, kind="stable")[(times == 0).sum() : np.isfinite(times).sum()]
    gaps = np.diff(np.log(times[later]))
    cuts = [k + 1 for k in np.argsort(-gaps)[: most - 1] if gaps[k] > 0.003]
    for part in np.split(later, sorted(cuts)) if len(later) else ():
        line(time_span(times[part[0]], times[part[-1]], eta), part)
    line("later than this looked", np.flatnonzero(np.isinf(times) & order.reachable))
    if (short := order.limit[~order.reachable]).size:
        ends = " to ".join(
            dict.fromkeys(f"{np.floor(100 * x) / 100:.2f}" for x in (short.min(), short.max()))
        )
        line(f"never, as even the best fit reaches only {ends}", np.flatnonzero(~order.reachable))
