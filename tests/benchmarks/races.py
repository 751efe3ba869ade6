"""Side by side with other tools. Each function prints one table."""

import numpy as np
from plain_peers import Script
from workloads import brief, header, ratio, row, seconds, tableaux, three_workloads

import dynamics as dy
import phase as ph

TOLERANCES = 10.0 ** -np.arange(4, 13, 0.5)


def as_accurate(build, error_of, ours):
    """The peer at the widest tolerance that is at least as accurate as we are."""
    for tolerance in TOLERANCES:
        if error_of(build(tolerance)) <= ours:
            break
    return tolerance


def best_heyoka(task, tuned, call, error_of, ours, starts, *rest):
    """Its time per start at equal accuracy, with the best of several batch sizes."""
    from taylor_peer import Heyoka

    def build(tolerance, batch=4):
        peer = Heyoka(
            task, tuned=tuned, tolerance=tolerance, batch=batch, events=call == "peak_rates"
        )
        return getattr(peer, call)

    tolerance = as_accurate(build, error_of, ours)
    solvers = [build(tolerance, batch) for batch in (4, 8, 16)]
    return min(seconds(lambda solve=solve: solve(starts, *rest))[0] for solve in solvers) / len(
        starts
    )


def sweep(_):
    """Warm `sweep`, per start. Errors are the worst in a peak rate, as a share of ‖d‖ ‖g(0)‖."""
    header(
        "workload", "sweep", "error", "plain heyoka", "tuned heyoka", "SciPy loop", "no certificate"
    )
    for name, task, starts in three_workloads():
        row(name, *_sweep_race(task, starts))


def _sweep_race(task, starts):
    from taylor_peer import Heyoka

    ours, found = seconds(lambda: ph.sweep(task, starts), 6)
    ours /= len(starts)
    few = starts[: len(starts) // 5]
    exact = Heyoka(task, tuned=True, tolerance=1e-14, batch=4)
    truth = exact.peak_rates(few)
    scale = np.linalg.norm(exact.d) * np.linalg.norm(exact.velocities(exact.states(few)), axis=1)
    error = (np.abs(found.rate[: len(few)] - truth) / scale)[found.time[: len(few)] < 100].max()

    def error_of(solve):
        return (np.abs(solve(few) - truth) / scale).max()

    peers = [
        best_heyoka(task, tuned, "peak_rates", error_of, error, few) for tuned in (False, True)
    ]
    script = Script(task)
    peers.append(seconds(lambda: [script.peak_rate(start) for start in starts[:60]])[0] / 60)
    peers.append(seconds(lambda: dy.ensemble(task, few, times=[100]))[0] / len(few))
    return brief(ours), f"{error:.0e}", *(f"{brief(t)}, {ratio(t, ours)}" for t in peers)


def ensemble(_):
    """Warm `ensemble` to t = 100, per start: the log-odds at 201 times, and the last harmonies."""
    header("workload", "201 times", "error", "tuned heyoka", "end point", "error", "tuned heyoka")
    for name, task, starts in three_workloads():
        few = starts[: len(starts) // 80 * 16]
        row(name, *_curve_race(task, few), *_end_point_race(task, few))
    for name, task, starts in three_workloads():
        few = starts[: len(starts) // 10]
        duration = seconds(lambda task=task, few=few: dy.ensemble(task, few).weights)[0]
        print(f"\nWith every weight at 201 times, {name}: {brief(duration / len(few))}.")


def _curve_race(task, starts):
    from taylor_peer import Heyoka

    times, few = np.linspace(0, 100, 201), starts[: len(starts) // 80 * 16]
    ours, found = seconds(lambda: dy.ensemble(task, starts, times=times).log_odds, 6)
    exact = Heyoka(task, tuned=True, tolerance=1e-15, batch=4, events=False)
    truth = exact.log_odds_curves(few, times)

    def error_of(solve):
        return np.abs(solve(few, times) - truth).max()

    ours, error = ours / len(starts), np.abs(found[: len(few)] - truth).max()
    theirs = best_heyoka(task, True, "log_odds_curves", error_of, error, starts, times)
    return brief(ours), f"{error:.0e}", f"{brief(theirs)}, {ratio(theirs, ours)}"


def _end_point_race(task, starts):
    from taylor_peer import Heyoka

    ours, found = seconds(lambda: dy.ensemble(task, starts, times=[100]).weights, 6)
    few = starts[: len(starts) // 5]
    exact = Heyoka(task, tuned=True, tolerance=1e-15, batch=4, events=False)
    truth = exact.final_harmonies(few)

    def error_of(solve):
        return np.abs(solve(few) - truth).max()

    ours, error = ours / len(starts), np.abs(exact.states(found[: len(few), 0]) - truth).max()
    theirs = best_heyoka(task, True, "final_harmonies", error_of, error, starts)
    return brief(ours), f"{error:.0e}", f"{brief(theirs)}, {ratio(theirs, ours)}"


def find_peak(_):
    """One `find_peak`, averaged over 200 starts."""
    header("workload", "find_peak", "SciPy script", "ratio")
    for name, task, starts in three_workloads():
        row(name, *_against_script(task, starts[:200], starts[:200], _one_by_one))


def _one_by_one(task, starts):
    return np.array([ph.find_peak(task, start).rate for start in starts])


def _against_script(task, starts, few, solve):
    script = Script(task)
    ours, rates = seconds(lambda: solve(task, starts))
    theirs, others = seconds(lambda: [script.peak_rate(start) for start in few], 2)
    np.testing.assert_allclose(rates[: len(few)], others, rtol=1e-4, atol=1e-3)  # it stops at 100
    ours, theirs = ours / len(starts), theirs / len(few)
    return brief(ours), brief(theirs), ratio(theirs, ours)


def files(folder):
    """Warm `sweep` on tableaux with several inputs, per start, with noise of sd 1."""
    header("tableau", "candidates", "starts", "sweep", "SciPy loop", "ratio")
    for name, task in tableaux(folder):
        count = int(np.clip(2e6 // len(task.candidates), 200, 10_000))
        starts = dy.noisy_starts(task, 1, count, seed=2018)
        race = _against_script(task, starts, starts[:20], lambda *args: ph.sweep(*args).rate)
        row(name[:32], len(task.candidates), count, *race)


def equilibrium(folder):
    """`equilibrium` with a prior of sd 10, on the largest tableau. The peer gets within 1e-6."""
    name, task = tableaux(folder)[-1]
    script, learner = Script(task), dy.MaxEnt(dy.GaussianPrior(0, 10))
    ours, best = seconds(lambda: dy.equilibrium(task, learner=learner), 10)
    tolerance = as_accurate(
        lambda t: script.fit(10, t), lambda w: np.abs(w - best.weights).max(), 1e-6
    )
    theirs = seconds(lambda: script.fit(10, tolerance), 10)[0]
    header("tableau", "equilibrium", "L-BFGS-B", "ratio")
    row(name[:32], brief(ours), brief(theirs), ratio(theirs, ours))


def simulate(_):
    """100 runs of 10,000 updates on the Dutch syllables, warm."""
    from praat_peer import praat_runs

    task, start = dy.examples.dutch_syllables(), [10, 10, 10, 10, 0]
    header("learner", "simulate", "Praat", "ratio")
    for learner in dy.MaxEnt(), dy.NoisyHG(), dy.StochasticOT():
        options = {"learner": learner, "learning_rate": 0.01, "updates": 10_000, "runs": 100}
        ours = seconds(lambda o=options: dy.simulate(task, start, **o))[0]
        theirs = seconds(lambda o=options: praat_runs(task, start, **o), 2)[0]
        row(type(learner).__name__, brief(ours), brief(theirs), ratio(theirs, ours))
