from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from scipy.optimize import minimize
from scipy.special import expit, log_softmax

import dynamics as dy
import phase as ph

FLOOR = dy.MaxEnt(nonnegative=True)


def binary(differences, counts, names="ABCDE"):
    """For each input, one candidate with these violations and one with none."""
    rows = np.zeros((2 * len(differences), len(differences[0])))
    rows[::2] = differences
    return dy.Task.from_violations(
        rows,
        training=np.ravel(counts),
        inputs=np.arange(len(rows)) // 2,
        constraints=names[: rows.shape[1]],
    )


def drawn(seed, weights=(1.0, 0.5, 2.0), tokens=60):
    violations = np.random.default_rng(0).poisson(0.7, (8, 3, len(weights)))
    counts = np.random.default_rng(seed).multinomial(
        tokens, np.exp(log_softmax(-violations @ weights, axis=1))
    )
    task = dy.Task.from_violations(
        violations.reshape(24, -1), training=counts.ravel(), inputs=np.arange(24) // 3
    )
    return task, violations, counts


@given(st.integers(1, 10**6), st.integers(1, 10**6), st.floats(1e-4, 1e4))
def test_the_error_of_one_log_odds_is_woolfs(a, b, unit):
    best = dy.equilibrium(binary([[unit]], [[a, b]]))
    assert best.standard_errors[0] * unit == pytest.approx(np.sqrt(1 / a + 1 / b), rel=1e-6)


def test_errors_are_withheld_with_the_reason_and_the_rest_allow_for_them():
    rows = [[1, 1, 0, 0, 0], [1, 1, 1, 0, 0], [0, 0, 0, 1, 0], [0, 0, 0, 0, 1]]
    task = binary(rows, [[10, 30], [5, 40], [0, 9], [8, 2]])
    best = dy.equilibrium(task, learner=FLOOR)
    assert best.withheld == {
        "A": "not unique",
        "B": "not unique",
        "D": "infinite",
        "E": "on the floor",
    }
    assert best.standard_errors[2] == pytest.approx(np.sqrt(1 / 10 + 1 / 30 + 1 / 5 + 1 / 40))
    assert best.summary().to_pandas().low.notna().tolist() == [False, False, True, False, False]
    assert [*best.to_pandas()] == ["constraint", "weight"]


@pytest.mark.parametrize("count, plasticity", [(3, None), (150, None), (3, [4, 1, 0.1])])
def test_a_prior_adds_its_precision(count, plasticity):
    scores = np.random.default_rng(1).normal(size=(count, 4))
    task = dy.Task.from_scores(scores, training=[9, 4, 2, 0])
    best = dy.equilibrium(task, learner=dy.MaxEnt(dy.GaussianPrior(0, 2), plasticity=plasticity))
    H = 15 * np.cov(scores, aweights=best.probabilities, bias=True) + np.eye(count) / 4
    np.testing.assert_allclose(best.standard_errors, np.sqrt(np.diag(np.linalg.inv(H))), rtol=1e-6)


def test_intervals_cover():
    ends = np.array([dy.equilibrium(drawn(seed)[0]).intervals for seed in range(300)])
    covered = ((ends[..., 0] < [1, 0.5, 2]) & (ends[..., 1] > [1, 0.5, 2])).mean(axis=0)
    np.testing.assert_allclose(covered, 0.95, atol=0.035)


@pytest.mark.parametrize(
    "rows",
    [
        [["INPUT", "OUTPUT", "b", "a"], ["w", "x", 2, ""], ["w", "y", "", 1]],
        [["", "", "B", "A"], ["w", "x", 2, ""], ["", "y", "", 1]],
        [["", "", "", "B", "A"], ["w", "x", "", 2, ""], ["", "y", "", "", 1]],
        [["Input", "Output", "Frequency", "B", "A"], ["w", "x", 0, 2, ""], ["w", "y", 0, "", 1]],
    ],
)
def test_a_wug_file_needs_no_frequencies(save, rows):
    found = dy.predict(save(rows), {"A": 3, "B": 1, "C": 9}, temperature=2)
    np.testing.assert_allclose(found.probabilities, expit([0.5, -0.5]))
    assert np.isnan([found.total_log_likelihood, *found.observed]).all()
    assert found.unused == ("C",)
    starred = [[f"*{x}" if str(x).upper() in ("A", "B") else x for x in rows[0]], *rows[1:]]
    if rows[0][0]:  # by position, the names are all that shows there to be no frequencies
        np.testing.assert_allclose(
            dy.predict(save(starred), [1, 3], 2).probabilities, found.probabilities
        )
    with pytest.raises(ValueError, match=r"unknown constraint 'Aa'; did you mean '[Aa]'"):
        dy.predict(save(rows), {"Aa": 3, "B": 1})


def test_predictions_have_the_log_likelihood_and_can_follow_a_curve():
    task, violations, counts = drawn(3)
    run = dy.integrate(task, times=[0, 2, 9])
    expected = [(counts * log_softmax(-violations @ w, axis=1)).sum() for w in run.weights]
    np.testing.assert_allclose(dy.predict(task, run).total_log_likelihood, expected)
    wug = binary([[1, -2]], [[3, 0]], ["C2", "C0"])
    tested = dy.integrate(task.with_test(wug), times=[0, 2, 9])
    np.testing.assert_allclose(tested.production, expit(run.weights @ [2, 0, -1]), atol=1e-8)
    np.testing.assert_allclose(tested.accuracy, dy.predict(wug, run).probabilities[:, 0], atol=1e-8)


def test_infinite_weights_predict_their_limit_where_it_is_determined(tmp_path):
    # The data say that A − B and B grow without limit, that C is log 3, and nothing of D.
    task = binary([[1, -1, 0, 0], [0, 1, 0, 0], [0, 0, 1, 0]], [[0, 5], [0, 5], [1, 3]])
    wug = binary(
        [[1, 0, 0, 0], [1, -1, 5, 0], [0, 0, 2, 0], [1, -2, 0, 0], [0, 0, 0, 1]], [[0, 1]] * 5
    )
    best = dy.equilibrium(task)
    found = dy.predict(wug, best)
    np.testing.assert_allclose(found.probabilities[::2], [0, 0, 0.1, np.nan, np.nan])
    assert found.determined[::2].tolist() == [True, True, True, False, False]
    assert dy.predict(task, best).total_log_likelihood == pytest.approx(np.log(0.25 * 0.75**3))
    best.save(tmp_path / "best.csv")  # which keeps only that A and B are infinite
    stored = dy.predict(wug, tmp_path / "best.csv")
    np.testing.assert_allclose(stored.probabilities[::2], [0, np.nan, 0.1, np.nan, 0.5])


def test_weights_that_are_not_unique_say_what_they_leave_open():
    best = dy.equilibrium(binary([[1, 1, 0], [0, 0, 1]], [[1, 3], [3, 1]]), learner=FLOOR)
    found = dy.predict(binary([[2, 2, 1], [1, 0, 0]], [[1, 1]] * 2), best)
    assert found.determined[::2].tolist() == [True, False]
    assert found.probabilities[0] == pytest.approx(0.1)


@pytest.mark.parametrize(
    "path", sorted(Path(__file__).parents[1].glob("files/stored/*")), ids=lambda path: path.name
)
def test_stored_weights_predict(path):
    weights = dy.read_weights(path)
    task = binary([np.ones(len(weights))], [[1, 1]], [*weights])
    assert dy.predict(task, path).probabilities[0] == pytest.approx(expit(-sum(weights.values())))


def test_a_ratio_test_is_the_g_test_of_a_table():
    counts = [[30, 70], [15, 85]]
    full = binary([[1, 0], [1, 1]], counts)
    found = dy.compare_models([full, full.without("B")])
    expected = stats.chi2_contingency(counts, False, "log-likelihood")
    assert [*found.chi_square, *found.degrees, *found.p_value] == pytest.approx(
        [expected.statistic, 1, expected.pvalue]
    )
    assert found.aic_weights[0] == pytest.approx(expit(expected.statistic / 2 - 1))
    assert found.bic_weights[0] == pytest.approx(expit((expected.statistic - np.log(200)) / 2))
    assert found.to_pandas().p_value.notna().tolist() == [True, False]
    assert dy.drop_each(full).to_pandas().chi_square[1] == pytest.approx(expected.statistic)
    merged = dy.compare_models(
        [binary([[1], [1]], counts, "S"), binary([[1, 0], [0, 1]], counts)], learner=FLOOR
    )
    assert merged.chi_square == pytest.approx(found.chi_square)


def test_models_that_are_not_nested_or_not_on_the_same_data():
    task = drawn(1)[0]
    found = dy.compare_models({"one": task.without(["C0", "C1"]), "two": task.without("C2")})
    assert "chi_square" not in found.to_pandas()
    with pytest.raises(ValueError, match="'one' is not nested in 'two'"):
        _ = found.p_value
    with pytest.raises(ValueError, match="not on the same data: their frequencies differ"):
        dy.compare_models([task.without("C0"), drawn(2)[0]])


@pytest.mark.parametrize("sd", [{"C1": 0.01, "C2": 0.01}, [1e6, 0.01, 0.01]])
def test_a_prior_follows_its_constraints_into_smaller_models(sd):
    task = drawn(1)[0]
    small = dy.compare_models(
        [task.without("C1"), task], learner=dy.MaxEnt(dy.GaussianPrior(0, sd))
    ).fits[0]
    assert abs(small.weights[1]) < 0.05 < abs(small.weights[0])


@pytest.mark.parametrize("floor", [False, True])
def test_leaving_out_each_input_is_a_plain_loop(floor):
    task, violations, counts = drawn(4, (1.0, -0.5, 2.0), tokens=8)

    def held_out(sd, k):
        def each(w):
            return (counts * log_softmax(-violations @ w, axis=1)).sum(axis=1)

        def loss(w):
            return each(w)[k] - each(w).sum() + ((w - 1) ** 2).sum() / (2 * sd**2)

        return each(
            minimize(loss, np.ones(3), bounds=[(0 if floor else None, None)] * 3, tol=1e-12).x
        )[k]

    learner, done = dy.MaxEnt(dy.GaussianPrior(1), floor), []
    found = dy.cross_validate(task, [3, 0.1], 8, by="inputs", learner=learner, progress=done.append)
    np.testing.assert_allclose(
        found.held_out, [sum(held_out(sd, k) for k in range(8)) for sd in (3, 0.1)], atol=1e-3
    )
    assert (found.best, sum(done)) == (found.sds[found.held_out.argmax()], 16)


def test_leaving_out_each_token_has_a_closed_form():
    task = binary([[1]], [[3, 7]])
    found = dy.cross_validate(task, [1e4, 1e-4], folds=10)
    np.testing.assert_allclose(
        found.held_out, [3 * np.log(2 / 9) + 7 * np.log(6 / 9), 10 * np.log(0.5)], atol=1e-5
    )
    runs = [dy.cross_validate(drawn(1)[0], [1], seed=seed).held_out[0] for seed in (0, 0, 1)]
    assert runs[0] == runs[1] != runs[2]
    with pytest.raises(ValueError, match="whole counts"):
        dy.cross_validate(binary([[1]], [[3.5, 7]]))


def test_the_figure_sets_observed_against_predicted():
    frame = pd.DataFrame({"input": "$x", "output": ["a$", "b"], "count": [1, 3], "A": [0, 1]})
    panel = ph.plot_fit(dy.predict(frame, {"A": np.log(4)})).axes[0]
    np.testing.assert_allclose(panel.collections[0].get_offsets(), [[0.8, 0.25], [0.2, 0.75]])
    assert not any(text.get_parse_math() for text in panel.texts)
