"""The rules that every layout shares, from rows of a tableau to a task."""

from __future__ import annotations

from dataclasses import dataclass, field, replace

import numpy as np

from ..tasks import Source, Task
from ..util import Floats, Ints, numbered, told_apart
from .cells import FileFormatError

SIGNS = "violations", "scores"


@dataclass
class Rows:
    layout: str
    constraints: list[str]
    inputs: list[str]
    candidates: list[str]
    frequencies: Floats  # with `overt`, the form's frequency on each of its parses
    violations: Floats
    source: Source
    overt: list[str] | None = None
    short_names: list[str] = field(default_factory=list)
    weights: Floats | None = None

    def to_task(self, signs: str | None) -> Task:
        is_praat = self.layout == "praat"
        if not self.frequencies.any():
            raise FileFormatError(
                "there are no frequencies, so there is nothing to learn"
                + "; give a PairDistribution as the distribution" * is_praat
            )
        same = np.arange(len(self.inputs)) if is_praat else self._same_candidate()
        kept = np.unique(same, return_index=True)[1]
        inputs, candidates = ([x[j] for j in kept.tolist()] for x in (self.inputs, self.candidates))
        frequencies: Floats
        if self.overt is None:
            overt, frequencies = None, np.bincount(same, self.frequencies)
        else:
            overt = [self.overt[j] for j in kept]
            forms = numbered(zip(inputs, overt, strict=True))
            frequencies = self.frequencies[kept] / np.bincount(forms)[forms]
        scores = self.violations[kept].T
        if signs is None:  # Praat's marks are always violations, so a negative one is a reward
            signs = "violations" if is_praat or scores.max() > 0 or not scores.any() else "scores"
        if signs == "violations":
            np.subtract(0.0, scores, out=scores)
        task = Task.from_scores(
            scores,
            training=frequencies,
            inputs=inputs,
            overt=overt,
            constraints=told_apart(self.constraints),
            candidates=candidates,
        )
        source = replace(self.source, signs=signs, merged=len(same) - len(kept))
        return replace(task, short_names=tuple(self.short_names), layout=self.layout, source=source)

    def _same_candidate(self) -> Ints:
        """Equal numbers for the copies of a row, where its input's whole set of rows repeats.

        Only then does merging leave the weights alone. Any other copy is a candidate of its own.
        """
        names, rows = (self.inputs, self.candidates, self.overt or self.inputs), len(self.inputs)
        hashes = np.fromiter(map(hash, zip(*names, strict=True)), int)
        # Rows seldom repeat, and sorting hashes shows it without a table as large as the file.
        if np.diff(np.sort(hashes)).all():
            return np.arange(rows)
        profiles = (row.tobytes() for row in self.violations + 0.0)
        kind, index = numbered(zip(*names, profiles, strict=True)), numbered(self.inputs)
        copies, firsts = np.bincount(kind)[kind], np.unique(index, return_index=True)[1]
        uneven = np.bincount(index, copies != copies[firsts][index]) > 0
        return numbered(np.where(uneven[index], rows + np.arange(rows), kind).tolist())
