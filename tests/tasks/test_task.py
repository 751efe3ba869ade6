import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import dynamics as dy
import phase as ph

EYE = np.eye(4)


def test_default_test_goes_input_by_input():
    training = [3, 1, 0, 5, 2, 2, 4, 4, 0, 0, 7]
    task = dy.Task.from_scores(np.eye(11), training=training, inputs=list("aaabbbccdde"))
    assert task.test.rules == {"attested": 1, "most_frequent": 1, "left_out": 3}
    np.testing.assert_allclose(task.test.positive * 4, [1, 1, 0, 2, 0, 0, 0, 0, 0, 0, 0])
    np.testing.assert_allclose(task.test.negative * 4, [0, 0, 2, 0, 1, 1, 0, 0, 0, 0, 0])
    assert task.with_test("attested").test.pair_count == 2
    assert task.with_test("most_frequent").test.rules == {"most_frequent": 2, "left_out": 3}
    assert task.tokens == 28


def test_legal_takes_indices_names_or_a_mask():
    for legal in [0, 2], ["x0", "x2"], [True, False, True, False], np.array([0, 2]):
        assert dy.Task.from_scores(EYE, legal=legal).training.tolist() == [0.5, 0, 0.5, 0]


def test_a_task_keeps_its_own_scores():
    scores = np.eye(4)
    task = dy.Task.from_scores(scores, legal=[0])
    scores[0, 0] = 9
    assert task.scores[0, 0] == 1
    with pytest.raises(ValueError, match="read-only"):
        task.scores[0, 0] = 9


def test_a_prior_keeps_its_own_numbers():
    mean, sd = np.ones(4), {"C0": 2.0}
    prior = dy.GaussianPrior(mean, sd)
    mean[:], sd["C0"] = 7, -1
    assert (prior.mean.tolist(), prior.sd) == ([1] * 4, {"C0": 2})


def test_pandas_labels_are_names_not_positions():
    task = dy.examples.four_candidates()
    frame = pd.DataFrame({"C3": [1, 5], "C0": [2, 6]})
    assert ph.sweep(task, frame).starts.tolist() == [[2, 0, 0, 1], [6, 0, 0, 5]]
    assert ph.find_peak(task, frame.iloc[0]) == ph.find_peak(task, [2, 0, 0, 1])
    assert dy.GaussianPrior(frame.iloc[0]).pull(task)[0].tolist() == [2, 0, 0, 1]
    for starts in frame, frame.iloc[0]:
        run = ph.simplex_portrait(task, starts).orbits[0].run
        assert run.weights[0].tolist() == [2, 0, 0, 1]
    assert task.weights(pd.Series([4, 3, 2, 1])).tolist() == [4, 3, 2, 1]


def test_shj_initial_rates():
    rates = [ph.find_peak(dy.examples.shj(kind)).initial_rate for kind in range(1, 7)]
    np.testing.assert_allclose(rates, [9 / 4, 3 / 4, 3 / 2, 7 / 4, 1, 1 / 4])
    assert dy.examples.five_features().scores.shape == (243, 32)


def test_features_may_have_many_values_and_a_greatest_order():
    task = dy.Task.from_features(["pa", "ta", "ki"], legal=["pa"], max_order=1, features="CV")
    assert task.constraints == ("[]", "[C:k]", "[C:p]", "[C:t]", "[V:a]", "[V:i]")
    assert task.scores[4].tolist() == [1, 1, 0]


def test_held_out_items_are_tested_but_do_not_train():
    scores = np.array([[1, 0, 2, 1], [0, 1, 1, 3], [0, 0, 5, 0]])
    full = dy.Task.from_scores(scores, legal=[0], candidates="abcd")
    small = dy.Task.from_scores(scores[:, :2], legal=[0], candidates="ab")
    pairs, start = [("c", "d", 3), ("a", "d")], [0.3, -0.2, 0.7]
    plain = dy.integrate(small, start, times=[0, 2]).weights
    differences = plain @ (scores[:, [2, 0]] - scores[:, [3, 3]])
    for task in (
        full.with_test(pairs, held_out=["c", "d"]),
        small.with_test(pairs, held_out={"c": scores[:, 2], "d": {"C0": 1, "C1": 3}}),
    ):
        run = dy.integrate(task, start, times=[0, 2])
        np.testing.assert_allclose(run.weights, plain, atol=1e-9)
        np.testing.assert_allclose(run.log_odds, differences @ [0.75, 0.25])
        np.testing.assert_allclose(run.accuracy, 1 / (1 + np.exp(-differences)) @ [0.75, 0.25])
        found = ph.sweep(task, [start], compiled=False)
        assert found.initial_value[0] == pytest.approx(run.log_odds[0])
        # The third weight changes no training probability, but it does change the test.
        assert dy.distance(task, [0, 0, 1]) > 0.9


def test_pairs_name_their_input_where_names_repeat():
    task = dy.examples.dutch_syllables()
    with pytest.raises(ValueError, match="ambiguous"):
        task.with_test([("CVC", "CV")])
    one = task.with_test([(("CVC", "CVC"), "CV")])
    assert dy.integrate(one, {"Faith": 3, "*Coda": 1}, times=[0]).log_odds[0] == pytest.approx(2)


@pytest.mark.parametrize(
    ("scores", "options", "message"),
    [
        ([[1, np.nan]], {"legal": [0]}, "finite; found NaN at index 0, 1"),
        (sparse.csr_array([[1, np.inf]]), {"legal": [0]}, "finite"),
        ([1, 2], {"legal": [0]}, "constraints by candidates"),
        ([[1, 2], [3]], {"legal": [0]}, "regular array"),
        ([[1, "many"]], {"legal": [0]}, "many"),
        (EYE, {"legal": []}, "no legal candidate"),
        (EYE, {"legal": range(4)}, "no illegal candidate"),
        (EYE, {"legal": [4]}, "from 0 to 3; found 4"),
        (EYE, {"legal": [1, 1, 0, 0]}, "for a mask"),
        (EYE, {}, "exactly one"),
        (EYE, {"training": [1, -2, 0, 0]}, "negative; found -2 at index 1"),
        (EYE, {"training": [0, 0, 0, 0]}, "all be zero"),
        (EYE, {"training": [1, 2]}, "needs 4 entries"),
        (EYE, {"legal": [0], "inputs": [0, 1]}, "inputs needs 4"),
        (EYE, {"legal": [0], "constraints": "aabc"}, "'a' is repeated"),
        (
            EYE,
            {"legal": [0], "inputs": "aabb", "positive": EYE[0], "negative": EYE[3]},
            "same mass",
        ),
        (sparse.csr_array((20_001, 2)), {"legal": [0]}, "limits"),
    ],
)
def test_bad_tasks_are_refused(scores, options, message):
    with pytest.raises(ValueError, match=message):
        dy.Task.from_scores(scores, **options)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda t: ph.find_peak(t, {"faithh": 1}), "did you mean 'Faith'"),
        (lambda t: ph.find_peak(t, [1, 2]), "needs 5 weights"),
        (lambda t: ph.find_peak(t, [np.nan] * 5), "NaN"),
        (lambda t: ph.find_peak(t, measure="acuracy"), "did you mean 'accuracy'"),
        (lambda t: ph.find_peak(t, learner=dy.NoisyHG()), "use simulate"),
        (lambda t: ph.sweep(t, np.zeros(5)), "a row of 5"),
        (lambda t: dy.integrate(t, times=[2, 1]), "increasing"),
        (lambda t: dy.integrate(t, times=[1], until=2), "not both"),
        (lambda t: dy.integrate(t, method="Euler"), "unknown method"),
        (lambda t: dy.integrate(t, until=1).at(2), "span"),
        (lambda t: dy.integrate(t, {"Onset": -1}, learner=dy.MaxEnt(nonnegative=True)), "'Onset'"),
        (
            lambda t: dy.vector_field(t, "replicator", learner=dy.MaxEnt(dy.GaussianPrior())),
            "prior",
        ),
        (lambda t: dy.GaussianPrior(sd=0), "positive"),
        (lambda t: dy.Task.from_features(np.eye(40), legal=[0]), "lower max_order"),
        (lambda t: dy.noisy_starts(t, 1, 10**10), "limit"),
        (lambda t: ph.find_peak(dy.Task.from_scores(EYE, training=[1] * 4)), "no test pairs"),
    ],
)
def test_bad_arguments_are_refused(call, message):
    with pytest.raises(ValueError, match=message):
        call(dy.examples.dutch_syllables())
