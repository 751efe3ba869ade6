"""The built-in tasks."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import partial
from itertools import product

import numpy as np

from .tasks import Task
from .util import checks

_SHJ_LEGAL = {1: "0123", 2: "0167", 3: "0125", 4: "0124", 5: "0127", 6: "0356"}

# Percentages attributed to Levelt, Schiller and Levelt (2000), taken second-hand.
_DUTCH = {
    "CV": 44.81, "CVC": 32.05, "VC": 11.99, "V": 3.85, "CVCC": 3.25,
    "CCVC": 1.98, "CCV": 1.38, "VCC": 0.42, "CCVCC": 0.26,
}  # fmt: skip


def four_candidates() -> Task:
    """Two legal and two illegal candidates, each with a constraint of its own.

    Returns
    -------
    Task
        From ``(x, -x, 0, 0)`` its learning is abrupt for x > 1.52857.

    Examples
    --------
    >>> import dynamics as dy
    >>> dy.examples.four_candidates()
    Task(inputs=1, candidates=4, constraints=4, tokens=2, pairs=4)
    """
    return Task.from_scores(np.eye(4), legal=[0, 1])


def three_candidates() -> Task:
    """The smallest task with a flow in a triangle.

    Returns
    -------
    Task
        Two legal candidates and one illegal.

    Examples
    --------
    >>> import dynamics as dy
    >>> dy.examples.three_candidates().training
    array([0.5, 0.5, 0. ])
    """
    return Task.from_scores(np.eye(3), legal=[0, 1])


def shj(kind: int) -> Task:
    """One of the six category types of Shepard, Hovland and Jenkins (1961).

    Parameters
    ----------
    kind
        From 1 to 6.

    Returns
    -------
    Task
        Eight stimuli of three binary features, with 27 conjunctions as constraints.

    Examples
    --------
    >>> import dynamics as dy
    >>> dy.examples.shj(4).scores.shape
    (27, 8)
    """
    if kind not in _SHJ_LEGAL:
        raise ValueError(f"the SHJ types are 1 to 6; found {kind!r}")
    return Task.from_features(product("01", repeat=3), legal=map(int, _SHJ_LEGAL[kind]))


def five_features() -> Task:
    """A larger task of the SHJ kind. A stimulus is legal when at most two features are 1.

    Returns
    -------
    Task
        With 32 stimuli and 243 conjunctions.

    Examples
    --------
    >>> import dynamics as dy
    >>> dy.examples.five_features().tokens
    16.0
    """
    stimuli = list(product((0, 1), repeat=5))
    return Task.from_features(stimuli, legal=[sum(row) <= 2 for row in stimuli])


def dutch_syllables() -> Task:
    """Nine syllable shapes, each an input whose attested output is itself.

    Returns
    -------
    Task
        With four markedness constraints and one of faithfulness.

    Examples
    --------
    >>> import dynamics as dy
    >>> dy.examples.dutch_syllables().constraints
    ('*Coda', 'Onset', '*ComplexCoda', '*ComplexOnset', 'Faith')
    """
    margins = {shape: [len(edge) for edge in shape.split("V")] for shape in _DUTCH}
    rows = list(product(_DUTCH, repeat=2))
    violations = []
    for x, y in rows:
        onset, coda = margins[y]
        faith = abs(onset - margins[x][0]) + abs(coda - margins[x][1])
        violations.append([coda > 0, onset == 0, coda > 1, onset > 1, faith])
    return Task.from_violations(
        violations,
        training=[_DUTCH[x] * (x == y) for x, y in rows],
        inputs=[x for x, _ in rows],
        candidates=[y for _, y in rows],
        constraints=["*Coda", "Onset", "*ComplexCoda", "*ComplexOnset", "Faith"],
    )


_CATALOGUE: dict[str, Callable[[], Task]] = {
    "four_candidates": four_candidates,
    "three_candidates": three_candidates,
    **{f"shj{kind}": partial(shj, kind) for kind in _SHJ_LEGAL},
    "five_features": five_features,
    "dutch_syllables": dutch_syllables,
}


def named(name: str) -> Task:
    """A built-in task, as ``--example`` finds it.

    Parameters
    ----------
    name
        Its name, or the beginning of only one name.

    Returns
    -------
    Task
        That example.

    Examples
    --------
    >>> import dynamics as dy
    >>> len(dy.examples.named("dutch").input_names)
    9
    """
    typed = re.sub(r"[\W_]", "", name.lower())
    matches = [known for known in _CATALOGUE if known.replace("_", "").startswith(typed)]
    if len(matches) != 1:
        raise checks.unknown(name, _CATALOGUE, "example")
    return _CATALOGUE[matches[0]]()
