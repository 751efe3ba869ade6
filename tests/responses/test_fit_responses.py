from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from response_peers import ResponseScript
from scipy.integrate import solve_ivp
from scipy.special import expit, softmax

import dynamics as dy
from dynamics.responses.joint_weights import JointWeights
from dynamics.responses.likelihood import Likelihood

SHJ = [dy.examples.shj(1), dy.examples.shj(5)]


def likelihood_of(study, start=None, along=None):
    joint = JointWeights(study.tasks)
    rows = np.reshape([*joint.directions(along).values()], (-1, len(joint.names)))
    return Likelihood(study, joint, joint.weights(start), rows)


@pytest.fixture(scope="module")
def sorted_pictures(tmp_path_factory):
    rates = np.random.default_rng(1).lognormal(np.log(0.2), 0.4, 16)
    how = {"lapse": 0.15, "carry_over": 0.4, "stop_after": 20, "classify": True}
    path = tmp_path_factory.mktemp("study") / "study.csv"
    table = dy.simulate_responses(SHJ, trials=90, learning_rate=rates, **how).to_pandas()
    table.rename(columns=str.lower).to_csv(path, index=False)
    return dy.read_responses(path), ResponseScript(path)


def test_the_fit_and_its_errors_are_those_of_a_plain_script(sorted_pictures):
    study, script = sorted_pictures
    fit = dy.fit_responses(study)
    ours = np.array([fit.learning_rate, fit.lapse, fit.carry_over])
    np.testing.assert_allclose([*ours, fit.total_log_likelihood], script.fit(), atol=2e-3)

    def scores(x):
        steps = 1e-3 * np.eye(3)
        return (
            np.transpose(
                [script.log_likelihoods(*x + h) - script.log_likelihoods(*x - h) for h in steps]
            )
            / 2e-3
        )

    hessian = [(scores(ours + h) - scores(ours - h)).sum(axis=0) / 4e-3 for h in 2e-3 * np.eye(3)]
    influences = scores(ours) @ np.linalg.inv(hessian)
    expected = np.sqrt((influences**2).sum(axis=0) * 16 / 15)
    np.testing.assert_allclose([*fit.standard_errors.values()], expected, rtol=0.02)
    assert fit.aic == pytest.approx(6 - 2 * fit.total_log_likelihood)
    assert fit.bic - fit.aic == pytest.approx(3 * (np.log(len(study)) - 2))
    assert fit.transfer_p_value < 0.01


def test_individual_rates_are_each_at_their_maximum(sorted_pictures):
    study, script = sorted_pictures
    fit = dy.fit_responses(study, individual=True, lapse=0.15)
    heights = [
        script.log_likelihoods(fit.learning_rate * x, 0.15, fit.carry_over) for x in (1, 0.97, 1.03)
    ]
    assert heights[0].sum() == pytest.approx(fit.total_log_likelihood, abs=1e-3)
    assert (np.argmax(heights, axis=0) == 0).all()
    assert len(fit.to_pandas()) == 17


def listed_pairs(task, pairs, phases=2):
    rows = [
        (who, phase, n + 1, 7 * n, *pairs[n % len(pairs)], (n + who) % 3 > 0)
        for who in range(2)
        for phase in range(phases)
        for n in range(9 + who)
    ]
    names = ["participant", "phase", "trial", "updates", "input", "right", "wrong", "correct"]
    return dy.read_responses(pd.DataFrame(rows, columns=names), task=task)


def three_categories():
    rows = [
        (1, k, n + 1, n % 3, n % 2, "abc"[(n + k) % 3], n % 4 > 0)
        for k in (1, 2, 3)
        for n in range(12)
    ]
    names = ["participant", "phase", "trial", "f1", "f2", "category", "correct"]
    return dy.read_responses(pd.DataFrame(rows, columns=names))


HIDDEN = dy.Task.from_scores(
    [[1, 0, 2, 0], [0, 1, 0, 2], [1, 1, 0, -1]], training=[2, 2, 1, 0], overt="aabc"
)
WUG = dy.examples.four_candidates().with_test([("new", 3)], {"new": [1, 0.5, 0, 0]})


@pytest.mark.parametrize(
    "study",
    [
        three_categories(),
        listed_pairs(
            dy.examples.dutch_syllables(), [("V", "V", "CV"), ("", "", ""), ("VC", "VC", "V")]
        ),
        listed_pairs(HIDDEN, [("", "a", "c"), ("", "", "")]),
        dy.simulate_responses([HIDDEN, HIDDEN], people=2, trials=30),
        listed_pairs(WUG, [("", "new", "x2"), ("", "", "")]),
    ],
    ids=["three categories", "pairs", "hidden", "hidden twice", "held out"],
)
def test_derivatives_are_those_of_the_values(study):
    rng = np.random.default_rng(0)
    start, *along = rng.normal(size=(3, len(study.tasks[0].constraints)))
    likelihood, free = likelihood_of(study, start, along), np.ones(5, bool)
    point = np.tile([-2.0, 0.1, 0.6, 0.3, -0.2], (len(study.people), 1))
    nudged = [
        [likelihood.outcomes(point + s * h, ~free).right for s in (1, -1)] for h in 1e-3 * np.eye(5)
    ]
    expected = [(up - down) / 2e-3 for up, down in nudged]
    np.testing.assert_allclose(likelihood.outcomes(point, free).slopes, expected, atol=2e-4)
    assert np.abs(expected).max(axis=1).min() > 1e-3


@pytest.mark.parametrize("rate, size", [(0.05, 1), (3.0, 100), (2000.0, 1)])
def test_pairs_follow_scipy_through_sharp_turns_and_stiffness(rate, size):
    task, start = dy.examples.four_candidates(), size * np.array([1.0, -1, 0.3, 0])
    study = listed_pairs(task, [("", "x1", "x2")], phases=1)
    times = rate * 7 * np.arange(10)
    path = solve_ivp(
        lambda t, w: task.training - softmax(w),
        (0, times[-1]),
        start,
        "Radau",
        times,
        rtol=1e-9,
        atol=1e-9,
    )
    found = likelihood_of(study, start).outcomes(
        np.tile([np.log(rate), 0.2, 0], (2, 1)), np.ones(3, bool)
    )
    np.testing.assert_allclose(found.right[9:], 0.1 + 0.8 * expit(path.y[1] - path.y[2]), atol=2e-6)


def test_with_three_categories_a_guess_is_a_third():
    found = likelihood_of(three_categories()).outcomes(np.array([[9.0, 0.3, 0]]), np.zeros(3, bool))
    np.testing.assert_allclose(found.right[:2], [1 / 3, 0.8], atol=1e-3)


def test_intervals_cover_and_the_test_of_transfer_keeps_its_level():
    truth = {"learning_rate": 0.1, "lapse": 0.15, "carry_over": 0.0}
    tasks = [dy.examples.four_candidates()] * 2
    studies = (
        dy.simulate_responses(tasks, people=30, trials=150, seed=k, **truth) for k in range(12)
    )
    fits = [*map(dy.fit_responses, studies)]
    covered = [
        low <= truth[name] <= high for fit in fits for name, (low, high) in fit.intervals.items()
    ]
    assert np.mean(covered) >= 0.85
    assert sum(fit.transfer_p_value < 0.05 for fit in fits) <= 2
    assert np.median([fit.learning_rate for fit in fits]) == pytest.approx(0.1, rel=0.1)


def test_a_start_is_recovered_where_symmetry_hides_its_sign():
    study = dy.simulate_responses(
        dy.examples.four_candidates(), [5, -5, 0, 0], people=40, trials=200, learning_rate=0.15
    )
    fit = dy.fit_responses(study, along={"split": [1, -1, 0, 0], "all": [1, 1, 1, 1]}, lapse=False)
    low, high = fit.intervals["split"]
    assert 4 < low < 5 < high < 6
    assert {*fit.unidentified} == {"the sign of split", "all"}
    assert fit.transfer_p_value < 1e-6
    assert np.isnan(fit.standard_errors["all"])


def test_someone_who_never_errs_or_never_learns_has_no_rate():
    study = dy.simulate_responses(SHJ[0], people=8, trials=60, classify=True)
    correct = study.correct.copy()
    correct[study.spans[2]], correct[study.spans[5]] = 1, np.arange(60) % 3 == 0
    fit = dy.fit_responses(
        replace(study, table=study.table | {"correct": correct}), individual=True
    )
    assert fit.learning_rate[[2, 5]].tolist() == [np.inf, 0]
    assert "too few errors" in fit.unidentified["learning_rate:3"]
    assert np.flatnonzero(np.isnan(fit.standard_errors["learning_rate"])).tolist() == [2, 5]
    assert np.isnan(fit.transfer_p_value)
    perfect = dy.fit_responses(replace(study, table=study.table | {"correct": correct * 0 + 1}))
    assert (perfect.learning_rate, perfect.lapse) == (np.inf, 0)


@pytest.mark.parametrize("learner", [dy.MaxEnt(nonnegative=True), dy.NoisyHG(), dy.StochasticOT()])
def test_any_learner_answers_at_its_own_accuracy(learner):
    task, start, how = (
        dy.examples.dutch_syllables(),
        [3, 3, 3, 3, 0],
        {"learner": learner, "learning_rate": 0.1},
    )
    study = dy.simulate_responses(
        task, start, people=60, trials=np.repeat([0, 40, 80], 40), sampled=True, **how
    )
    expected = dy.simulate(task, start, updates=80, saves=3, **how).accuracy.mean(axis=0)
    np.testing.assert_allclose(
        study.correct.reshape(60, 3, 40).mean(axis=(0, 2)), expected, atol=0.04
    )


def test_a_simulated_study_stops_at_its_criterion_and_reads_back(tmp_path):
    study = dy.simulate_responses(SHJ, learning_rate=0.5, stop_after=10, classify=True, people=6)
    for span in study.spans:
        answers = "".join(map(str, study.correct[span]))
        assert answers.find("1" * 10) == len(answers) - 10
    study.save(tmp_path / "study.csv")
    again = dy.read_responses(tmp_path / "study.csv")
    pd.testing.assert_frame_equal(
        again.to_pandas().astype(str), study.to_pandas().astype(str), check_like=True
    )
    np.testing.assert_array_equal([again.right, again.wrong], [study.right, study.wrong])
