"""Fits to people and to grammars, side by side with plain scripts."""

import tempfile
from pathlib import Path

import numpy as np
from phonotactics_peer import plain_tableau
from plain_peers import Script
from races import as_accurate
from response_peers import ResponseScript
from workloads import brief, header, random_grammar, ratio, row, seconds

import dynamics as dy
import phase as ph


def people(data):
    """Warm, reading included. Without the real studies, a simulated one stands in."""
    with tempfile.TemporaryDirectory() as scratch:
        first = second = Path(scratch, "study.csv")
        if data is None:
            tasks, how = [dy.examples.shj(1), dy.examples.shj(4)], {"stop_after": 32, "lapse": 0.1}
            study = dy.simulate_responses(tasks, people=120, trials=400, classify=True, **how)
            study.to_pandas().rename(columns=str.lower).to_csv(first, index=False)
        else:
            first, second = (
                data / "humans" / x for x in ("nosofsky1994.csv", "lewandowsky2011.csv")
            )
        header("job", "ours", "peer", "ratio")
        peers = {
            "three parameters, against SciPy": (False, lambda: ResponseScript(first).fit()[-1]),
            "a rate each, against diffrax": (True, ResponseScript(first).individual_fitter()),
        }
        for name, (each, peer) in peers.items():
            ours, fit = seconds(
                lambda x=each: dy.fit_responses(dy.read_responses(first), individual=x)
            )
            theirs, height = seconds(peer, 2)
            assert fit.total_log_likelihood > height - 0.01
            row(name, brief(ours), brief(theirs), ratio(theirs, ours))
        duration, found = seconds(lambda: ph.judge_responses(dy.read_responses(second)), 1)
        row(f"judging {len(found)} curves", brief(duration), "", "")


def grammars(data):
    """Warm, against L-BFGS-B with an analytic gradient, at a tolerance that matches our result."""
    examples = Path(__file__).parents[2] / "docs" / "examples"
    files, task = (
        [examples / f"{x}.txt" for x in ("onsets", "chart", "grammar")],
        random_grammar(1600, 2),
    )
    if data is not None:
        names = "english-onsets.csv", "english-features.txt", "small-grammar.txt"
        files = [data / "phonotactics" / name for name in names]
        task = dy.read_tableau(data / "tableaux" / "maxentot-sample_hu_wug.txt")
    header("job", "ours", "peer", "ratio")
    _word_list(files)
    _cross_validation(task)


def _word_list(files):
    def plain():
        strings, counts, violations = plain_tableau(*files)
        task = dy.Task.from_violations(violations, training=counts, inputs=map(len, strings))
        return Script(task).fit(1, 1e-8)

    learner = dy.MaxEnt(dy.GaussianPrior(0, 1))
    ours, best = seconds(lambda: dy.equilibrium(dy.read_phonotactics(*files), learner=learner))
    theirs, weights = seconds(plain)
    np.testing.assert_allclose(best.weights, weights, atol=0.003)
    row("building and fitting a word list", brief(ours), brief(theirs), ratio(theirs, ours))


def _cross_validation(task, sds=(0.1, 1, 10)):
    left, rng, folds = task.frequencies.astype(int), np.random.default_rng(0), []
    for remaining in range(5, 0, -1):
        folds.append(rng.multivariate_hypergeometric(left, left.sum() // remaining))
        left = left - folds[-1]
    scripts = [Script(task.with_frequencies(task.frequencies - held)) for held in folds]

    def loop(tolerance):
        pairs = [*zip(scripts, folds, strict=True)]
        return [
            sum(held @ np.log(s.probabilities(s.fit(sd, tolerance))) for s, held in pairs)
            for sd in sds
        ]

    ours, found = seconds(lambda: dy.cross_validate(task, sds), 10)
    tolerance = as_accurate(loop, lambda totals: np.abs(totals - found.held_out).max(), 1e-4)
    theirs = seconds(lambda: loop(tolerance), 10)[0]
    row("cross-validation, 5 folds by 3 sds", brief(ours), brief(theirs), ratio(theirs, ours))
