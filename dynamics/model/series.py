"""The Taylor series of a trajectory, by differentiating Equation 1 again and again."""

from __future__ import annotations

from ..util import Array
from .equation import Expansion, Flow
from .groups import Whole
from .softmax import Softmax


def expand(flow: Flow, weights: Array, order: int) -> Expansion:
    """The velocity at `weights`, and its next `order` Taylor coefficients."""
    return extend(flow, flow.at(weights), order)


def extend(flow: Flow, series: Expansion, order: int) -> Expansion:
    """`series`, which is used up, carried on to `order`."""
    weights, (*velocity,), (*gradient,), choices, parses, free = series
    for _ in range(len(velocity), order + 1):
        gradient.append(g := next_term(flow, choices, parses, velocity[-1]))
        velocity.append(g if free is None else g * free)
    return Expansion(weights, velocity, gradient, choices, parses, free)


def next_term(flow: Flow, choices: Softmax, parses: Softmax | None, motion: Array) -> Array:
    """The gradient's next term, from the latest of the weights' `motion`. Extends the softmaxes."""
    k, fitness = len(choices.terms), flow.scores.T @ motion
    choices.extend(fitness)
    # Equation 1 is linear in p, and p⁺ is constant unless the parses share it out.
    error = -choices.terms[k] if isinstance(flow.inputs, Whole) else -flow.mass * choices.terms[k]
    if parses is not None:
        parses.extend(fitness)
        error = error + flow.training * parses.terms[k]
    g = flow.scores @ error
    if flow.prior is not None:
        g = g + flow.prior.stiffness * motion * (-1 / k)
    return flow.plastic(g)
