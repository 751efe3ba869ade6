"""One set of weights for all of a study's tasks, whose constraints match by name."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import chain
from numbers import Real
from typing import Any

import numpy as np

from ..model import MaxEnt, layout_of
from ..tasks import Start, Task, is_named
from ..transfer import shared_names
from ..util import Floats, checks, span


class JointWeights:
    def __init__(self, tasks: Sequence[Task]) -> None:
        distinct = [*{id(task.constraints): task for task in tasks}.values()]
        own = {id(t.constraints): x for t, x in zip(distinct, shared_names(distinct), strict=True)}
        self.tasks, self.names = tasks, tuple(dict.fromkeys(chain(*own.values())))
        self.place = {name: i for i, name in enumerate(self.names)}
        places = {known: np.array([self.place[name] for name in x]) for known, x in own.items()}
        self.places = [places[id(task.constraints)] for task in tasks]  # of each task's constraints

    def weights(self, start: Start, what: str = "start") -> Floats:
        """From names in any of the tasks, or from numbers in the first task's order."""
        weights = np.zeros(len(self.names))
        named = dict(start) if is_named(start) else {}  # type: ignore[arg-type]
        known = {name: named.pop(name) for name in [*named] if name in self.place}
        weights[self.places[0]] = self.tasks[0].weights(named if is_named(start) else start, what)
        values = checks.numbers([*known.values()], what, checks.MAX_MAGNITUDE)
        weights[[self.place[name] for name in known]] = values
        return weights

    def directions(self, along: Any) -> dict[str, Floats]:
        """By name. A direction is like a start, or is one constraint's name."""
        if along is None:
            return {}
        entries = [*dict(along).values()] if is_named(along) else along
        if isinstance(along, str) or (len(entries) and all(isinstance(x, Real) for x in entries)):
            along = [along]
        if not is_named(along):
            along = {x if isinstance(x, str) else f"along {k}": x for k, x in enumerate(along, 1)}
        return {
            str(name): self.weights({x: 1} if isinstance(x, str) else x, f"the direction '{name}'")
            for name, x in along.items()
        }

    def basis(self, among: Sequence[int]) -> Floats:
        """Orthonormal columns for the directions that change a probability in some tasks."""
        parts = []
        for k in among:
            if MaxEnt().rates(self.tasks[k]) is not None:
                raise ValueError("responses cannot be fitted on a grammar that has plasticities")
            own = layout_of(self.tasks[k]).basis
            parts.append(np.zeros((len(self.names), own.shape[1])))
            parts[-1][self.places[k]] = own
        basis = parts[0] if len(parts) == 1 else span(np.hstack(parts))
        if not basis.size:
            raise ValueError("no constraint tells the candidates apart, so nothing can be learned")
        return basis
