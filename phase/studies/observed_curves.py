"""Proportion correct over trials, as people gave it: by group, and aligned on each one's change."""

from __future__ import annotations

from math import ceil
from typing import NamedTuple

import numpy as np

from dynamics.responses import Study
from dynamics.util import Floats, Ints, distinct_rows

from .judge_responses import Verdicts

MOST_BLOCKS = 16


class Blocks(NamedTuple):
    """Means over blocks of trials, in which each curve counts once."""

    trial: Floats
    mean: Floats
    error: Floats  # standard, between curves
    curves: Ints


def block_length(trials: Ints) -> int:
    return max(ceil((np.ptp(trials) + 1) / MOST_BLOCKS), 1)


def in_blocks(curve: Ints, trial: Ints, values: Floats, length: int) -> Blocks:
    """Trial 1 begins a block."""
    block = (trial - 1) // length
    cell, firsts = distinct_rows(block, curve)
    place = distinct_rows(block[firsts])[0]
    counts = np.bincount(place)

    def means(x: Floats) -> Floats:
        return np.bincount(cell, x) / np.bincount(cell)

    centre, mean = (np.bincount(place, means(x)) / counts for x in (trial, values))
    squares = np.bincount(place, (means(values) - mean[place]) ** 2)
    return Blocks(centre, mean, np.sqrt(squares / counts / (counts - 1).clip(1)), counts)


def trials_within_phase(study: Study) -> Ints:
    """From 1 in each curve, even if the table's numbers run on from phase to phase."""
    firsts = np.array([span.start for span in study.spans])
    return study.trial - study.trial[firsts[study.curve]] + 1


def backward_curve(found: Verdicts, length: int) -> Blocks:
    """The abrupt curves, with each one's change as trial 1."""
    study = found.study
    chosen = found.abrupt[study.curve]
    lags = (study.trial[chosen] - found.change[study.curve[chosen]]).astype(np.intp)
    return in_blocks(study.curve[chosen], lags + 1, study.correct[chosen], length)


def running_mean(values: Floats) -> Floats:
    """Over about a twentieth of the curve, and over less at its ends."""
    places, reach = np.arange(len(values)), max(4, len(values) // 40)
    first, last = (places - reach).clip(0), (places + reach + 1).clip(0, len(values))
    totals = np.append(0, np.cumsum(values))
    return (totals[last] - totals[first]) / (last - first)
