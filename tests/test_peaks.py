import numpy as np
import pytest
from cases import Textbook, random_learner, random_task, reference, seeds, task_of
from hypothesis import given
from scipy.optimize import minimize_scalar
from scipy.stats import binomtest

import dynamics as dy
import phase as ph

FOUR = dy.examples.four_candidates()


def test_the_four_candidate_example():
    peak = ph.find_peak(FOUR, [6, -6, 0, 0])
    assert (peak.initial_rate, peak.rate) == pytest.approx((0.0049330, 0.2044007), abs=1e-7)
    assert peak.time == pytest.approx(11.557, abs=1e-3)
    assert (peak.abrupt, peak.certified, peak.recovery, peak.fall) == (True, True, False, 0)
    assert [ph.find_peak(FOUR, [x, -x, 0, 0]).abrupt for x in (1.528, 1.529)] == [False, True]


def test_accuracy_can_be_abrupt_from_zero():
    task = dy.Task.from_scores([[1, 1, 1, 1, -3] + [0] * 95], legal=range(5))
    peak = ph.find_peak(task, measure="accuracy")
    assert (peak.initial_rate, peak.rate) == pytest.approx((0.0095, 0.0149407), abs=1e-7)
    assert peak.time == pytest.approx(4.5329, abs=1e-4)
    assert not ph.find_peak(task).abrupt


@pytest.mark.parametrize("measure", ["log_odds", "accuracy"])
def test_a_very_deep_plateau(measure):
    shallow, start = ph.find_peak(FOUR, [40, -40, 0, 0], measure=measure), [5000, -5000, 0, 0]
    for deep in (
        ph.find_peak(FOUR, start, measure=measure),
        ph.sweep(FOUR, [start], measure=measure, compiled=False)[0],
    ):
        assert deep.rate == pytest.approx(shallow.rate, abs=1e-7)
        assert deep.time == pytest.approx(shallow.time + 2 * 4960, abs=1e-3)
        assert np.isnan(deep.ratio)
    assert len(ph.inflections(FOUR, start, until=1e8, measure=measure)) == 1


@pytest.mark.parametrize(
    ("scores", "training", "start"),
    [
        ([[1, 0]], [3, 1], [np.log(3)]),  # at equilibrium
        ([[1, -1, 0]], [1, 1, 0], [2]),  # d = 0
        ([[2, 2, 2], [0, 0, 0]], [1, 0, 0], [1, 5]),  # only constant constraints
    ],
)
def test_a_rate_that_is_zero_throughout(scores, training, start):
    task = dy.Task.from_scores(scores, training=training)
    for peak in ph.find_peak(task, start), ph.sweep(task, [start], compiled=False)[0]:
        assert (peak.time, peak.abrupt, peak.certified) == (0, False, True)
        assert abs(peak.rate) < 1e-14
        assert np.isnan(peak.ratio)
    assert ph.inflections(task, start, until=1e6) == []


def test_a_curve_that_only_falls():
    peak = ph.find_peak(dy.Task.from_scores([[1, 0]], training=[3, 1]), [4])
    assert (peak.time, peak.rate, peak.abrupt, peak.certified) == (np.inf, 0, False, True)
    assert peak.fall == pytest.approx(4 - np.log(3))


def test_the_size_of_a_fall():
    [case] = [case for case in reference("flows") if case["name"] == "falls, then rises 1"]
    task = task_of(case)
    peak, book = ph.find_peak(task, case["start"]), Textbook(task)
    bottom = minimize_scalar(
        lambda t: book.weights(case["start"], [t])[0] @ book.d, bounds=(0.01, peak.time)
    )
    assert peak.recovery
    assert peak.fall == pytest.approx(peak.initial_value - bottom.fun)


def test_duplicate_constraints_only_change_the_clock():
    doubled = dy.Task.from_scores(np.vstack([np.eye(4), np.eye(4), np.ones(4)]), legal=[0, 1])
    one, two = (
        ph.find_peak(FOUR, [6, -6, 0, 0]),
        ph.find_peak(doubled, [5, -5, 0, 0, 1, -1, 0, 0, 9]),
    )
    assert (two.rate, two.time) == pytest.approx((2 * one.rate, one.time / 2))


def test_a_horizon_that_cuts_the_search_short_is_not_certified():
    start = [6, -6, 0, 0]
    for peak in (
        ph.find_peak(FOUR, start, until=5),
        ph.sweep(FOUR, [start], until=5, compiled=False)[0],
    ):
        assert (peak.certified, peak.until, peak.time) == (False, 5, 5)


def test_a_pair_of_inflections_is_found_as_it_closes_up():
    """Towards the fold where a pair is born, its width shrinks as a square root."""

    [case] = [case for case in reference("flows") if case["name"] == "close inflections 1"]

    def pair(scale):
        return ph.inflections(task_of(case), scale * np.array(case["start"]), until=10)

    inside, outside = 1, 1.05
    for _ in range(22):
        middle = (inside + outside) / 2
        inside, outside = (middle, outside) if pair(middle) else (inside, middle)
    slowest, fastest = pair(inside)
    assert (slowest.kind, fastest.kind) == ("slowest", "fastest")
    assert 0 < fastest.time - slowest.time < 0.005


def test_a_peak_on_a_jump():
    # The first weight drags the log-odds down until it reaches 0.
    task = dy.Task.from_violations([[1, 0], [0, 1], [0, 0]], training=[5, 0, 0]).with_test(
        [(2, 1), (2, 0, 3)]
    )
    learner, start = dy.MaxEnt(nonnegative=True), [0.3, 0]
    turns = ph.inflections(task, start, learner=learner)
    for peak in (
        ph.find_peak(task, start, learner=learner),
        ph.sweep(task, [start], learner=learner, compiled=False)[0],
    ):
        assert (peak.abrupt, peak.on_jump, peak.certified) == (True, True, True)
        run = dy.integrate(task, start, times=peak.time + np.array([-1e-6, 1e-6]), learner=learner)
        assert run.weights[0, 0] > 0 == run.weights[1, 0]
        assert peak.rate == pytest.approx(run.rate[1], abs=1e-6)
        assert (turns[-1].kind, turns[-1].on_jump) == ("fastest", True)
        assert turns[-1].time == pytest.approx(peak.time)


@given(seeds)
def test_no_sampled_rate_beats_the_peak_and_every_turn_is_an_inflection(seed):
    rng = np.random.default_rng(seed)
    task = random_task(rng, hidden=seed % 3 == 0)
    learner, measure = random_learner(rng, task), ("log_odds", "accuracy")[seed % 2]
    start, how = rng.exponential(2, len(task.constraints)), {"learner": learner, "measure": measure}
    peak = ph.find_peak(task, start, **how)
    rate = dy.integrate(task, start, times=np.linspace(0, 60, 3000), learner=learner).curve(
        measure
    )[1]
    assert rate.max() <= peak.rate + 1e-7
    steps = np.diff(rate)
    clear = np.sign(steps[np.abs(steps) > 1e-8])
    assert len(ph.inflections(task, start, until=60, **how)) >= np.count_nonzero(np.diff(clear))


@pytest.mark.parametrize(("count", "total"), [(0, 20), (7, 20), (20, 20)])
def test_intervals_are_wilsons(count, total):
    wanted = binomtest(count, total).proportion_ci(method="wilson")
    assert ph.Share(count, total).interval == pytest.approx(wanted)
