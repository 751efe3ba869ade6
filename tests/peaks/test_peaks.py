import numpy as np
import pytest
from cases import Textbook, random_learner, random_task, reference, seeds, task_of
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from scipy.optimize import brentq, minimize_scalar

import dynamics as dy
import phase as ph
from dynamics.model import measures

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


def searches(task, start, **how):
    """One start, by each engine."""
    yield ph.find_peak(task, start, **how)
    yield ph.sweep(task, [start], compiled=False, **how)[0]


def test_a_peak_a_thousand_times_narrower_than_the_stretch_it_lies_in():
    task, start = (
        dy.Task.from_violations([[2, 3, 2], [3, 2, 0], [2, 1, 0]], legal=[0]),
        [9822, 1067, 7760],
    )
    for peak in searches(task, start, measure="accuracy"):
        assert (peak.rate, peak.time) == pytest.approx((0.75, 1127.5), rel=1e-6)
    turns = ph.inflections(task, start, until=3000, measure="accuracy")
    assert [turn.rate for turn in turns if turn.kind == "fastest"] == pytest.approx([0.75, 16 / 27])


def rates_as_pairs_change_sides(task, start, learner, until):
    run = dy.integrate(task, start, until=until, learner=learner, rtol=1e-13)
    differences = Textbook(task).differences
    sides = np.sign(run.weights @ differences)
    for k, pair in zip(*np.nonzero(sides[:-1] * sides[1:] < 0), strict=True):
        gap = differences[:, pair]
        moment = brentq(lambda t, gap=gap: run.at(t).weights @ gap, *run.times[k : k + 2])
        yield run.at(moment).accuracy_rate


@settings(max_examples=40)
@given(seeds, st.integers(1, 9), st.booleans())
def test_no_change_of_sides_beats_the_peak_at_any_size_of_start(seed, digits, floor):
    rng = np.random.default_rng(seed)
    task, size = random_task(rng, inputs=rng.integers(1, 4)), 10.0**digits
    start = size * rng.uniform(0 if floor else -1, 1, len(task.constraints))
    learner = dy.MaxEnt(nonnegative=floor)
    rates = [*rates_as_pairs_change_sides(task, start, learner, 1000 * size)]
    assume(rates)
    one, other = searches(task, start, measure="accuracy", learner=learner)
    error = 1e-7 + 1e-12 * size  # the weights themselves are rounded
    assert one.certified and other.certified
    assert one.rate == pytest.approx(other.rate, abs=error)
    assert one.rate > max(rates) - error


def test_narrow_peaks_are_found_among_pairs_too_many_to_list(monkeypatch):
    rng = np.random.default_rng(1)
    scores, start = rng.normal(size=(3, 8)), rng.normal(0, 2e4, 3)
    listed = ph.sweep(
        dy.Task.from_scores(scores, legal=range(4)), [start], measure="accuracy", compiled=False
    )
    monkeypatch.setattr(measures, "MOST_LISTED", 1)
    summed = ph.find_peak(dy.Task.from_scores(scores, legal=range(4)), start, measure="accuracy")
    assert summed.abrupt
    assert (summed.rate, summed.time) == pytest.approx((listed.rate[0], listed.time[0]), rel=1e-6)


def test_a_solvers_error_is_not_a_fall():
    task = dy.Task.from_violations(
        [[1, 3, 1], [0, 1, 3], [2, 3, 3], [0, 2, 1], [0, 1, 1], [0, 2, 0]],
        training=[85, 0, 0, 89, 0, 0],
        inputs="aaabbb",
    )
    for peak in searches(task, [-210, 90, 30], measure="accuracy"):
        assert (peak.abrupt, peak.recovery, peak.fall) == (True, False, 0)


def test_of_tied_peaks_the_earliest_stands():
    # Two copies of one task, with constraints of their own; the second waits on a longer plateau.
    scores = np.kron(np.eye(2), np.eye(4))
    task = dy.Task.from_scores(scores, legal=[0, 1, 4, 5], inputs="aaaabbbb")
    first = ph.find_peak(FOUR, [30, -30, 0, 0], measure="accuracy")
    for later in 1e4, 2e4:
        start = [30, -30, 0, 0, later, -later, 0, 0]
        turns = ph.inflections(task, start, until=5 * later, measure="accuracy")
        assert turns[0].rate == pytest.approx(turns[-1].rate, abs=1e-9)
        for peak in searches(task, start, measure="accuracy"):
            assert (peak.time, peak.rate) == pytest.approx(
                (2 * first.time, first.rate / 4), rel=1e-5
            )
