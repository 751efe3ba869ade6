"""The Taylor series of a trajectory, by differentiating Equation 1 again and again."""

from __future__ import annotations

from ..util import Array
from .equation import Expansion, Flow
from .groups import Whole


def expand(flow: Flow, weights: Array, order: int) -> Expansion:
    """The velocity at `weights`, and its next `order` Taylor coefficients."""
    return extend(flow, flow.at(weights), order)


def extend(flow: Flow, series: Expansion, order: int) -> Expansion:
    """`series`, which is used up, carried on to `order`."""
    weights, (*velocity,), (*gradient,), choices, parses, free = series
    for k in range(len(velocity), order + 1):
        fitness = flow.scores.T @ velocity[-1]
        choices.extend(fitness)
        # Equation 1 is linear in p, and p⁺ is constant unless the parses share it out.
        error = (
            -choices.terms[k] if isinstance(flow.inputs, Whole) else -flow.mass * choices.terms[k]
        )
        if parses is not None:
            parses.extend(fitness)
            error = error + flow.training * parses.terms[k]
        g = flow.scores @ error
        if flow.prior is not None:
            g = g + flow.prior.stiffness * velocity[-1] * (-1 / k)
        gradient.append(g := flow.plastic(g))
        velocity.append(g if free is None else g * free)
    return Expansion(weights, velocity, gradient, choices, parses, free)
