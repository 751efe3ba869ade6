"""The prior and the floor that the options describe."""

from __future__ import annotations

from argparse import Namespace

import dynamics as dy
from dynamics.util import counted


def prior_of(options: Namespace) -> dy.GaussianPrior | None:
    if options.prior_file:
        if options.prior_sd is not None or options.prior_mean is not None:
            raise ValueError("give --prior-file, or --prior-sd and --prior-mean, not both")
        return dy.read_prior(options.prior_file, spread=options.prior_spread)
    if options.prior_spread:
        raise ValueError("--prior-spread describes a --prior-file, and there is none")
    if options.prior_sd is not None:
        return dy.GaussianPrior(options.prior_mean or 0.0, options.prior_sd)
    if options.prior_mean is not None:
        if getattr(options, "cross_validate", None) is not None:  # which tries its own spreads
            return dy.GaussianPrior(options.prior_mean)
        raise ValueError("--prior-mean needs --prior-sd")
    return None


def has_floor(options: Namespace) -> bool:
    """The commands that fit have one unless asked not to, and the others only if asked."""
    return not options.signed if "signed" in options else options.nonnegative


def describe_learner(task: dy.Task, learner: dy.MaxEnt, options: Namespace) -> str:
    if (prior := learner.prior) is None:
        penalty = "no prior"
    elif options.prior_file:
        covered = sum(not prior.sd.keys().isdisjoint(names) for names in task.aliases)  # type: ignore[union-attr]
        penalty = f"a Gaussian prior on {covered} of {counted(len(task.constraints), 'weight')}"
    else:
        penalty = f"a Gaussian prior with mean {prior.mean:g} and sd {prior.sd:g}"
    return f"{'non-negative' if learner.nonnegative else 'signed'}, with {penalty}"
