"""Error rates by simulation, which take too long for the tests."""

import numpy as np
from learning_curves import GRADUAL, people_with, steps
from workloads import header, row

import dynamics as dy
import phase as ph


def verdicts(_):
    """The share of 2,000 curves that `judge_responses` calls abrupt at 5%."""
    designs = {
        "200 trials": (200, None),
        "400, or 32 in a row": (400, 32),
        "160, or 16 in a row": (160, 16),
    }
    shapes = GRADUAL | {"a step, at trials 40 to 120": steps(np.resize(np.arange(40, 121), 2000))}
    header("curve", *designs)
    for k, (name, shape) in enumerate(shapes.items()):
        found = (
            ph.judge_responses(people_with(shape, 2000, *x, seed=k), stop_after=x[1])
            for x in designs.values()
        )
        row(name, *(f"{each.abrupt.mean():.1%}" for each in found))


def recovery(_):
    """`fit_responses` on simulated studies of 40 people: estimates, and the intervals' cover."""
    tasks = [dy.examples.shj(1), dy.examples.shj(4)]
    header("study", "parameter", "truth", "median", "covered")
    for name, carry_over, spread in ("transfer", 0.3, 0), ("none", 0, 0), ("own rates", 0.3, 0.5):
        fits, truths = [], []
        for seed in range(200 if not spread else 60):
            rates = 0.15 * np.exp(spread * np.random.default_rng(seed).normal(size=40))
            truth = {
                "learning_rate": rates if spread else 0.15,
                "lapse": 0.1,
                "carry_over": carry_over,
            }
            design = {"people": 40, "trials": 200, "stop_after": 32, "classify": True, "seed": seed}
            study = dy.simulate_responses(tasks, **design, **truth)
            fits.append(dy.fit_responses(study, individual=bool(spread)))
            truths.append(truth)
        for key in truth:
            true, found = np.array([x[key] for x in truths]), [getattr(fit, key) for fit in fits]
            low, high = np.moveaxis([fit.intervals[key] for fit in fits], 1, 0)
            covered = np.mean((low <= true) & (true <= high))
            row(name, key, f"{np.median(true):.3f}", f"{np.median(found):.3f}", f"{covered:.1%}")
        row(
            name,
            "transfer found",
            "",
            "",
            f"{np.mean([x.transfer_p_value < 0.05 for x in fits]):.1%}",
        )
