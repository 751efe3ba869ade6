"""The rules that every layout shares, from rows of a tableau to a task."""

from collections import Counter
from dataclasses import dataclass, field, replace

import numpy as np

from ..arrays import Floats, Ints, numbered
from ..task import Task
from .cells import FileFormatError


@dataclass
class Rows:
    layout: str
    constraints: list[str]
    inputs: list[str]
    candidates: list[str]
    frequencies: Floats  # with `overt`, the form's frequency on each of its parses
    violations: Floats
    overt: list[str] | None = None
    short_names: list[str] = field(default_factory=list)
    weights: Floats | None = None

    def names(self) -> list[str]:
        """The constraints' names, with repeats told apart."""
        seen: Counter[str] = Counter()
        names = []
        for name in self.constraints:
            seen[name] += 1
            names.append(name if seen[name] == 1 else f"{name} ({seen[name]})")
        return names

    def to_task(self) -> Task:
        if not self.frequencies.any():
            raise FileFormatError(
                "there are no frequencies, so there is nothing to learn"
                + ("; give a PairDistribution as the distribution" * (self.layout == "praat"))
            )
        same = self._same_candidate()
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
        if (scores > 0).any():  # else the file holds scores already
            np.subtract(0.0, scores, out=scores)
        task = Task.from_scores(
            scores,
            training=frequencies,
            inputs=inputs,
            overt=overt,
            constraints=self.names(),
            candidates=candidates,
        )
        return replace(
            task,
            short_names=tuple(self.short_names),
            layout=self.layout,
        )

    def _same_candidate(self) -> Ints:
        """Equal numbers for rows that agree in input, candidate and violations."""
        names = self.inputs, self.candidates, self.overt or self.inputs
        hashes = np.fromiter(map(hash, zip(*names, strict=True)), int)
        # Rows seldom repeat, and sorting hashes shows it without a table as large as the file.
        if np.diff(np.sort(hashes)).all():
            return np.arange(len(hashes))
        profiles = (row.tobytes() for row in self.violations + 0.0)
        return numbered(zip(*names, profiles, strict=True))
