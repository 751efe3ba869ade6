"""Every feature by itself: through Python and the command line, small and large."""

import io
import os
import subprocess
import sys
import tempfile
import time
import tracemalloc
from functools import partial
from pathlib import Path

import numpy as np
import writers
from workloads import brief, header, random_grammar, ratio, row, seconds, tableaux

import dynamics as dy
import phase as ph

COMMAND = [sys.executable, "-m", "phase"]
HERE = Path(__file__).parent


def process(arguments, cores=None):
    """The seconds that a whole process takes, and its output."""
    mine = os.sched_getaffinity(0)
    os.sched_setaffinity(0, cores or mine)  # the child inherits it
    began = time.perf_counter()
    output = subprocess.run(arguments, capture_output=True, text=True, cwd=HERE, check=True).stdout
    duration = time.perf_counter() - began
    os.sched_setaffinity(0, mine)
    return duration, output


def script(code, cores=None):
    imports = "import dynamics as dy, phase as ph\nfrom workloads import *\n"
    return process([sys.executable, "-c", imports + code], cores)


def written(task, folder, name="tableau.txt"):
    path = Path(folder) / name
    path.write_text(writers.delimited(writers.maxentot(task)))
    return path


def drawn(figure):
    figure.savefig(io.BytesIO(), format="png")


def calls(task, learner, path):
    start = np.abs(dy.noisy_starts(task, 1, 1, seed=5)[0])
    starts = np.abs(dy.noisy_starts(task, 1, 300, seed=6))
    how = {"learner": learner}
    return {
        "read_tableau": lambda: dy.read_tableau(path),
        "integrate, weights": lambda: dy.integrate(task, start, **how).log_odds,
        "integrate, replicator": lambda: (
            dy.integrate(task, start, coordinates="replicator", **how).log_odds
        ),
        "integrate to 1e8": lambda: dy.integrate(task, start, times=[1e8], **how),
        "find_peak": lambda: ph.find_peak(task, start, **how),
        "find_peak, accuracy": lambda: ph.find_peak(task, start, measure="accuracy", **how),
        "inflections": lambda: ph.inflections(task, start, **how),
        "sweep, 300 starts": lambda: ph.sweep(task, starts, **how),
        "ensemble, 300 starts": lambda: dy.ensemble(task, starts, times=[1, 10], **how),
        "bounds": lambda: dy.bounds(task, 0.5, **how),
        "convergence": lambda: dy.convergence(task, start, **how),
        "safe_radius": lambda: dy.safe_radius(task, **how),
        "equilibrium": lambda: dy.equilibrium(task, **how),
        "nearest_abrupt": lambda: ph.nearest_abrupt(task, **how),
        "most_abrupt": lambda: ph.most_abrupt(task, 3, **how),
        "simulate": lambda: dy.simulate(task, start, **how),
        "plot_curves": lambda: drawn(ph.plot_curves(dy.integrate(task, start, **how))),
        "plot_weight_portrait": lambda: drawn(ph.plot_weight_portrait(task, **how)),
        "plot_simplex_portrait": lambda: drawn(ph.plot_simplex_portrait(task, **how)),
        "plot_pair": lambda: drawn(ph.plot_pair(task, **how)),
        "plot_abruptness_map": lambda: drawn(ph.plot_abruptness_map(task, **how)),
        "plot_envelope": lambda: drawn(ph.plot_envelope(ph.envelope(task, 0.5, **how))),
        "plot_anatomy": lambda: drawn(ph.plot_anatomy(ph.anatomy(task, start, **how))),
        "plot_population": lambda: drawn(
            ph.plot_population(ph.population(task, starts[:30], **how))
        ),
    }


def features(folder):
    """Python calls: the first in the process for that task, then a repeat."""
    real = tableaux(folder)
    cases = {
        "smallest tableau": (real[0][1], None),
        "largest tableau": (real[-1][1], None),
        "200 inputs, prior and floor": (
            random_grammar(200),
            dy.MaxEnt(dy.GaussianPrior(0, 3), True),
        ),
        "20 inputs, hidden": (random_grammar(20, hidden=True), None),
    }
    with tempfile.TemporaryDirectory() as scratch:
        columns = [
            calls(t, how, written(t, scratch, f"{k}.txt"))
            for k, (t, how) in enumerate(cases.values())
        ]
        header("call", *cases)
        for name in columns[0]:
            cells = []
            for column in columns:
                try:
                    cells.append(" / ".join(brief(seconds(column[name], 1)[0]) for _ in range(2)))
                except ValueError:
                    cells.append("refused")
            row(name, *cells)


def commands(folder):
    """Whole processes."""
    real, baseline = tableaux(folder), [sys.executable, "-c", "import scipy.integrate"]
    with tempfile.TemporaryDirectory() as scratch:
        paths = [
            str(written(task, scratch, f"{k}.txt"))
            for k, (_, task) in enumerate([real[0], real[-1]])
        ]
        plot = f"--plot {scratch}/figure.png"
        header("command", "smallest tableau", "largest tableau")
        for line in (
            "run",
            f"run {plot}",
            "sweep",
            "bounds",
            "fit",
            "search",
            "simulate",
            f"portrait {plot}",
            f"portrait --kind map {plot}",
        ):
            found = (process([*COMMAND, *line.split(), path]) for path in paths)
            row(line.replace(f"{scratch}/", ""), *(brief(t) for t, _ in found))
        run, usage, scipy = (
            min(process(line)[0] for _ in range(5))
            for line in ([*COMMAND, "run", paths[0]], [*COMMAND, "--help"], baseline)
        )
    print(
        f"\nBest of five: `run` on the smallest takes {brief(run)}, which is "
        f"{ratio(run, scipy)} the time of"
    )
    print(f"`import scipy.integrate` ({brief(scipy)}). `--help` takes {brief(usage)}.")


def cores(_):
    """`sweep` per start on one core and on two, and what its first call adds after imports."""
    code = (
        "import dynamics.batch.jax_loop\n"
        "_, task, starts = list(three_workloads())[{}]\n"
        "starts = np.tile(starts, (4, 1))\n"
        "first = seconds(lambda: ph.sweep(task, starts[:300]), 1)[0]\n"
        "print(first, seconds(lambda: ph.sweep(task, starts), 10)[0] / len(starts))"
    )
    header("workload", "one core", "two cores", "gain", "compiling, one core", "two cores")
    for k, name in enumerate(["four candidates", "SHJ 4", "five features"]):
        found = (script(code.format(k), allowed)[1] for allowed in ({0}, {0, 1}))
        (cold, one), (cold_two, two) = (map(float, text.split()) for text in found)
        row(name, brief(one), brief(two), ratio(one, two), brief(cold), brief(cold_two))


def growth(_):
    """The cost of ten times as much. Memory is NumPy's and Python's peak."""

    def cost(work):
        work()
        duration = seconds(work, 4)[0]
        tracemalloc.start()
        work()
        memory = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return duration, memory

    def sweeping(task, count):
        starts = dy.noisy_starts(task, 1, count)
        return lambda: ph.sweep(task, starts, compiled=True)

    def candidates(k, seed):
        return sweeping(random_grammar(1, 500 * k, seed=seed), 300)

    def repeated(task, times):
        """More candidates but the same flow, so that starts take the same number of steps."""
        scores, counts = np.tile(task.scores, times), np.tile(task.frequencies, times)
        return dy.Task.from_scores(scores, training=counts)

    def finding(task):
        starts = dy.noisy_starts(task, 1, 8)
        return lambda: [ph.find_peak(task, start) for start in starts]

    def reading(task, name):
        path = written(task, scratch, name)
        return lambda: dy.read_tableau(path)

    header("what grows", "smaller", "larger", "time", "memory")
    with tempfile.TemporaryDirectory() as scratch:
        jobs = {
            "sweep, 10⁵ to 10⁶ starts": lambda k: sweeping(dy.examples.shj(4), 100_000 * k),
            "sweep, 200 to 2,000 inputs": lambda k: sweeping(random_grammar(200 * k), 300),
            **{
                f"sweep, 500 to 5,000 candidates, grammar {n}": partial(candidates, seed=6 + n)
                for n in (1, 2, 3, 4)
            },
            "sweep, 5,000 to 50,000 candidates": lambda k: sweeping(
                random_grammar(1, 5000 * k), 300
            ),
            "sweep, the 500 of grammar 1, ten times over": lambda k: sweeping(
                repeated(random_grammar(1, 500), k), 300
            ),
            "find_peak, 2,000 to 20,000 inputs": lambda k: finding(random_grammar(2000 * k)),
            "find_peak, 10⁴ to 10⁵ candidates": lambda k: finding(random_grammar(1, 10_000 * k)),
            "reading, 10⁵ to 10⁶ rows": lambda k: reading(random_grammar(25_000 * k), f"{k}.txt"),
        }
        for name, job in jobs.items():
            (t, memory), (later, more) = cost(job(1)), cost(job(10))
            row(name, brief(t), brief(later), ratio(later, t), ratio(more, memory))


def large(_):
    """Whole processes on all cores, with their peak memory."""
    sparse = "task = phonotactic_grammar(); start = dy.noisy_starts(task, 1, 1)[0]\n"
    wide = "import itertools; rows = list(itertools.product((0, 1), repeat=8))\n"
    wide += "task = dy.Task.from_features(rows, legal=[sum(r) < 4 for r in rows])\n"
    jobs = {
        "find_peak, 100,000 candidates by 500 sparse constraints": sparse
        + "ph.find_peak(task, start)",
        "the same, proportion correct": sparse + "ph.find_peak(task, start, measure='accuracy')",
        "find_peak, 256 stimuli by 6,561 conjunctions": wide
        + "ph.find_peak(task, dy.noisy_starts(task, 0.2, 1)[0])",
        "sweep, a million four-candidate starts": "task = dy.examples.four_candidates()\n"
        "ph.sweep(task, dy.noisy_starts(task, 3, 10**6))",
    }
    header("job", "time", "memory")
    with tempfile.TemporaryDirectory() as scratch:
        line = f"sweep --noise 3 --starts 10000000 --measure log_odds --out {scratch}/peaks.csv"
        command = f"from phase.cli import main; assert main({line.split()}) == 0"
        for name, code in {**jobs, "the command line, ten million starts to CSV": command}.items():
            report = "\nprint(open('/proc/self/status').read().split('VmHWM:')[1].split()[0])"
            duration, output = script(code + report, set(range(os.cpu_count())))
            row(name, brief(duration), f"{int(output.split()[-1]) // 1024} MB")


def analyses(_):
    """Fits, predictions and responses: a first call and a repeat, then at ten times the size."""

    def grammar(k):
        task, learner = random_grammar(2000 * k, constraints=12), dy.MaxEnt(nonnegative=True)
        best = dy.equilibrium(task, learner=learner)
        return {
            "standard_errors": lambda: dy.equilibrium(task, learner=learner).standard_errors,
            "predict": lambda: dy.predict(task, best),
            "compare_models": lambda: dy.compare_models([task.without("C0"), task]),
            "drop_each": lambda: dy.drop_each(task, learner=learner),
            "cross_validate": lambda: dy.cross_validate(task, learner=learner),
            "plot_fit": lambda: drawn(ph.plot_fit(best)),
        }

    def experiment(k):
        tasks = [dy.examples.shj(2), dy.examples.shj(5)]
        how = {"people": 30 * k, "trials": 150, "classify": True, "lapse": 0.1, "carry_over": 0.4}
        study, path = dy.simulate_responses(tasks, **how), Path(scratch, f"{k}.csv")
        study.save(path)
        return {
            "simulate_responses": lambda: dy.simulate_responses(tasks, **how),
            "read_responses": lambda: dy.read_responses(path),
            "fit_responses": lambda: dy.fit_responses(study),
            "the same, individual": lambda: dy.fit_responses(study, individual=True),
            "judge_responses": lambda: ph.judge_responses(study),
            "plot_responses": lambda: drawn(ph.plot_responses(study)),
            "the responses command": lambda: process([*COMMAND, "responses", path]),
        }

    header("call", "2,000 inputs, or 30 people", "ten times as many", "growth")
    with tempfile.TemporaryDirectory() as scratch:
        small, large = (grammar(k) | experiment(k) for k in (1, 10))
        for name in small:
            first, again, tenfold = (seconds(x[name], 1)[0] for x in (small, small, large))
            row(name, f"{brief(first)} / {brief(again)}", brief(tenfold), ratio(tenfold, again))
