from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from learning_curves import GRADUAL, people_with, steps
from scipy import stats
from scipy.optimize import minimize
from scipy.special import xlogy

import dynamics as dy
import phase as ph
from phase.studies.concave_curve import concave_curve
from phase.studies.group_shares import group_shares
from phase.studies.power import _power


@given(st.lists(st.booleans(), min_size=3, max_size=14))
def test_no_concave_curve_is_likelier(answers):
    y, n = np.array(answers, float), np.arange(len(answers), dtype=float)

    def loss(p):
        return -(xlogy(y, p.clip(1e-12)) + xlogy(1 - y, (1 - p).clip(1e-12))).sum()

    ours = np.interp(n, *concave_curve(n, y))
    assert (np.diff(ours) > -1e-9).all() and (np.diff(ours, 2) < 1e-9).all()
    shape = {"type": "ineq", "fun": lambda p: np.append(np.diff(p), -np.diff(p, 2))}
    peer = minimize(loss, 0 * n + 0.5, bounds=[(1e-9, 1 - 1e-9)] * len(n), constraints=shape)
    assert loss(ours) < peer.fun + 2e-3


@pytest.mark.parametrize("stop_after", [None, 20])
def test_gradual_learners_seldom_pass(stop_after):
    studies = (
        people_with(x, 40, stop_after=stop_after, seed=k) for k, x in enumerate(GRADUAL.values())
    )
    assert np.mean([ph.judge_responses(x, stop_after=stop_after).abrupt for x in studies]) <= 0.07


def test_steps_are_found_and_placed():
    changes = np.linspace(40, 120, 100).round()
    found = ph.judge_responses(people_with(steps(changes), 100, stop_after=32))
    assert found.stop_after == 32
    assert found.abrupt.mean() > 0.8
    assert np.nanmedian(np.abs(found.change - changes)) <= 2
    assert ((found.earliest <= changes) & (changes <= found.latest))[found.abrupt].mean() > 0.88
    assert np.isnan(found.change[~found.abrupt]).all()


def test_a_long_curve_between_the_families_levels_is_not_abrupt():
    study = people_with(lambda n: 0.52 + 0.1 * n / n[-1], 12, trials=3000)
    assert ph.judge_responses(study).abrupt.sum() <= 2


def test_the_seed_alone_decides():
    study, done = people_with(GRADUAL["straight"], 35, trials=60), []
    first = ph.judge_responses(study, seed=3, progress=done.append)
    with ThreadPoolExecutor(1) as pool:
        assert (
            ph.judge_responses(study, seed=3, executor=pool).p_value.tolist()
            == first.p_value.tolist()
        )
    assert ph.judge_responses(study, seed=4).p_value.tolist() != first.p_value.tolist()
    assert sum(done) == 35


def test_separate_groups_get_newcombes_published_interval():
    abrupt = np.append(np.arange(80) < 48, np.arange(70) < 56)
    groups = {"b": np.arange(80), "a": np.arange(80, 150)}
    found = group_shares(groups, np.arange(150), abrupt, np.zeros(150))
    np.testing.assert_allclose(
        [found.difference_low[1], found.difference_high[1]], [0.0524, 0.3339], atol=1e-4
    )
    assert found.p_value[1] == pytest.approx(
        stats.chi2_contingency([[48, 32], [56, 14]], False).pvalue, rel=0.15
    )


def test_the_same_people_get_mcnemars_test_and_copies_add_nothing():
    first, second = np.arange(60) < 20, (np.arange(60) < 8) | (np.arange(60) > 56)
    abrupt, person = np.append(first, second), np.tile(np.arange(60), 2)
    found = group_shares({1: np.arange(60), 2: np.arange(60, 120)}, person, abrupt, np.zeros(120))
    assert found.p_value[1] == pytest.approx(stats.chi2.sf((12 - 3) ** 2 / 15, 1))
    twice = group_shares({1: np.arange(120)}, person, np.tile(first, 2), np.zeros(120))
    assert (twice.low[0], twice.high[0]) == pytest.approx(ph.Share(20, 60).interval)


def test_power_is_that_of_simulated_experiments():
    a, c = np.random.default_rng(0).binomial(30, [[0.4], [0.1]], (2, 40_000))
    z = (a - c) / np.sqrt(((a + c) * (1 - (a + c) / 60)).clip(1e-9))
    assert _power(np.array([0.4]), np.array([0.1]), 30, 0.05) == pytest.approx(
        (z > 1.96).mean(), abs=0.01
    )
    none = ph.power(dy.examples.shj(1), trials=60, curves=60)
    assert none.power.max() < 0.04
    assert none.people_needed() == {60: None}


def test_pretrainings_are_ranked_by_their_largest_spurt():
    tasks = {kind: dy.examples.shj(kind) for kind in (1, 2, 4)}
    ranked = ph.transfer_table(tasks, measure="accuracy").ranked()
    first, second, rise = ranked[0]
    start = dy.transferred_start(tasks[second], tasks[first], until=20)
    assert rise == max(x.rise for x in ph.spurts(tasks[second], start, measure="accuracy")) > 0
    assert [row[2] for row in ranked] == sorted((row[2] for row in ranked), reverse=True)


def test_the_figures_show_the_data():
    study = people_with(steps([60, 90, 100]), 3, trials=160)
    found = ph.judge_responses(study)
    x, y = ph.plot_responses(study).axes[0].lines[0].get_data()
    np.testing.assert_allclose(
        [x, y], [np.arange(16) * 10 + 5.5, study.correct.reshape(3, 16, 10).mean(axis=(0, 2))]
    )
    panel = ph.plot_responses(found, kind="individuals", curves=[2]).axes[0]
    assert abs(panel.patches[0].get_data().edges[1] - 100) < 8
    x, y = ph.plot_responses(found, kind="backward").axes[0].lines[0].get_data()
    assert y[x < 0].mean() < 0.6 < 0.9 < y[x > 0].mean()
