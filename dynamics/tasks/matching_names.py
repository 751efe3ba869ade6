"""Which of one grammar's constraints are which of a tableau's."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from ..util import Ints, checks


def match_constraints(names: Sequence[Sequence[str]], wanted: Sequence[Sequence[str]]) -> Ints:
    """For each of `wanted`, its place in `names`, or −1. Each has its long name first, then others.

    Either side may have constraints to spare. If both do, one is probably misspelled.
    """
    places = np.full(len(wanted), -1)
    for same, count in (str, 1), (str, None), (str.casefold, None):  # the surest matches go first
        known = defaultdict(set)
        for i in np.setdiff1d(np.arange(len(names)), places).tolist():
            for name in names[i][:count]:
                known[same(name)].add(i)
        for k in np.flatnonzero(places < 0).tolist():
            found = set().union(*(known[same(name)] for name in wanted[k][:count]))
            if len(found) == 1 and (place := found.pop()) not in places:
                places[k] = place
    spare = np.setdiff1d(np.arange(len(names)), places)
    if spare.size and (places < 0).any():
        missing = [wanted[i][0] for i in np.flatnonzero(places < 0).tolist()]
        raise checks.unknown(names[spare[0]][0], missing, "constraint")
    return places
