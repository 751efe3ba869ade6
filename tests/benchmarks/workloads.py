"""The inputs that are timed, and the stopwatch."""

import time
from pathlib import Path

import numpy as np
from scipy import sparse

import dynamics as dy


def three_workloads():
    """Name, task and starts."""
    tasks = {
        "four candidates": (dy.examples.four_candidates(), 3, 100_000),
        "SHJ 4": (dy.examples.shj(4), 1, 50_000),
        "five features": (dy.examples.five_features(), 0.5, 5_000),
    }
    for name, (task, sd, count) in tasks.items():
        yield name, task, dy.noisy_starts(task, sd, count, seed=2018)


def random_grammar(inputs, candidates=4, constraints=8, hidden=False, seed=7):
    """Counts drawn from a random MaxEnt grammar."""
    rng = np.random.default_rng(seed)
    weights = rng.exponential(1, constraints)  # drawn first, so that all sizes share a grammar
    violations = rng.poisson(0.6, (inputs, candidates, constraints))
    odds = np.exp(-violations @ weights)
    counts = rng.multinomial(max(10, candidates // 4), odds / odds.sum(axis=1, keepdims=True))
    return dy.Task.from_violations(
        violations.reshape(-1, constraints),
        training=counts.ravel(),
        inputs=np.repeat(np.arange(inputs), candidates),
        overt=np.tile(np.arange(candidates) // 2, inputs) if hidden else None,
    )


def phonotactic_grammar(candidates=100_000, constraints=500):
    rng = np.random.default_rng(3)
    shape = (candidates, constraints)
    violations = sparse.random_array(
        shape, density=0.01, rng=rng, data_sampler=lambda size: np.ones(size)
    )
    odds = np.exp(-violations @ rng.exponential(1, constraints))
    return dy.Task.from_violations(violations, training=rng.multinomial(100_000, odds / odds.sum()))


def tableaux(folder):
    """The distinct tasks of a folder that have several inputs, smallest first; or random ones."""
    if folder is None:
        return [(f"random, {n} inputs", random_grammar(n)) for n in (5, 50, 4400)]
    found = {}
    for path in sorted(Path(folder, "tableaux").iterdir()):
        try:
            task = dy.read_tableau(path)
        except ValueError:
            continue
        if len(task.input_names) > 2 and not task.hidden:
            found.setdefault(task.scores.shape[::-1], (path.name, task))
    return [found[shape] for shape in sorted(found)]


def seconds(work, repeats=3):
    """The best of a few timings, and the result."""
    best = np.inf
    for _ in range(repeats):
        began = time.perf_counter()
        result = work()
        best = min(best, time.perf_counter() - began)
    return best, result


def brief(duration):
    for unit, size in ("s", 1), ("ms", 1e-3), ("µs", 1e-6):
        if duration >= size or unit == "µs":
            return f"{float(f'{duration / size:.3g}'):g} {unit}"


def ratio(theirs, ours):
    return f"{float(f'{theirs / ours:.3g}'):g}×"


def header(*names):
    row(*names)
    print("|" + "---|" * len(names))


def row(*cells):
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)
