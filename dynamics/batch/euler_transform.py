"""Longer Taylor steps, by Euler's transformation.

A learner's curve is mostly made of decays, whose series in t are held back by how they blow up
in the past. Written in u = t / (ρ + t), the past is out of reach and the series holds about twice
as far, both while accuracy sets the step and once stability does.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from ..model import Flow, next_term
from ..util import Array, inverse_step, namespace

EULER_ORDER = 14  # of the mean velocity's series
HORIZON = 4.8  # ρ, in steps. Any is valid, but under about 4 each step is shorter than the last
FURTHEST = 0.6  # in u, which is 1 at t = ∞
DOUBLE = 3  # terms that keep all their digits, even in mixed precision


def euler_series(
    flow: Flow, state: Array, rho: Array, narrow: Callable[..., Any] | None
) -> list[Array]:
    """The mean velocity since `state`, times ρ, as a series in u.

    `narrow` takes the later terms to single precision.
    """
    at = flow.at(state)
    choices, parses, latest = at.choices, at.parses, rho * at.velocity[0]
    terms, earlier = [latest], 0 * latest
    for k in range(1, EULER_ORDER + 1):
        if narrow is not None and k == DOUBLE:
            flow, choices, parses, (rho, latest, earlier) = narrow(
                flow, choices, parses, [rho, latest, earlier]
            )
        # The terms of dw/du, from (1 − u)² dw/du = ρ g.
        g = next_term(flow, choices, parses, latest)
        earlier, latest = latest, rho * g + 2 * latest - earlier
        terms.append(latest * (1 / (k + 1)) - earlier * (1 / k))
    return terms


def euler_step(
    speed: Callable[[Array], Array], terms: list[Array], rho: Array, allowed: Array
) -> Array:
    """How far in t that series holds."""
    sizes = [speed(term.astype(float)) for term in terms[-2:]]
    inverse = inverse_step(sizes, rho * allowed / (EULER_ORDER + 1), EULER_ORDER)
    return rho / (namespace(rho).maximum(inverse, 1 / FURTHEST) - 1)
