import numpy as np
import pytest
from cases import Textbook

import dynamics as dy
import phase as ph

FOUR, DUTCH = dy.examples.four_candidates(), dy.examples.dutch_syllables()
PLATEAU = [6, -6, 0, 0]


def test_the_nearest_abrupt_start_on_four_candidates():
    found = ph.nearest_abrupt(FOUR, seed=1)
    # The acceleration at t = 0 changes sign at 1.61623; the margin ε takes 0.0002 more.
    assert dy.safe_radius(FOUR) < 1.6162 < found.distance < 1.6165
    np.testing.assert_allclose(
        np.sort(found.start) / found.distance, np.array([-1, -1, -1, 3]) / 12**0.5, atol=0.01
    )
    assert ph.find_peak(FOUR, found.start).abrupt


def test_a_least_ratio_and_no_recoveries():
    task = dy.examples.shj(2)
    found = ph.nearest_abrupt(task, ratio=2, recoveries=False)
    peak = ph.find_peak(task, found.start)
    assert peak.ratio >= 2
    assert not peak.recovery
    rng = np.random.default_rng(0)
    nearer = found.start * 0.98 + rng.normal(0, 0.002, (200, 27))
    assert not (ph.sweep(task, nearer).ratio >= 2).any()


def test_zero_can_be_the_nearest_and_there_may_be_none():
    skewed = dy.Task.from_scores([[1, 1, 1, 1, -3] + [0] * 95], legal=range(5))
    assert ph.nearest_abrupt(skewed, measure="accuracy").distance == 0
    found = ph.nearest_abrupt(dy.Task.from_scores([[1, 0]], legal=[0]))
    assert (found.start, found.distance) == (None, np.inf)
    assert ph.most_abrupt(FOUR, 1).start is None


def test_the_most_abrupt_start_beats_a_large_sweep():
    found = ph.most_abrupt(FOUR, 3)
    starts = dy.noisy_starts(FOUR, 1, 3000)
    swept = ph.sweep(FOUR, 3 * starts / np.linalg.norm(starts, axis=1, keepdims=True))
    assert found.distance <= 3
    assert found.gain >= (swept.rate - swept.initial_rate).max() > 0.06
    assert ph.most_abrupt(FOUR, 1.63).peak.abrupt


def test_searches_respect_the_floor():
    found = ph.nearest_abrupt(FOUR, learner=dy.MaxEnt(nonnegative=True))
    assert found.start.min() >= 0
    assert found.peak.abrupt


def test_a_task_does_not_make_itself_abrupt():
    table = ph.transfer_table({kind: dy.examples.shj(kind) for kind in (1, 4, 5)})
    assert not any(table[kind, kind].abrupt for kind in (1, 4, 5))
    start = Textbook(dy.examples.shj(1)).weights(np.zeros(27), [20])[0]
    assert table[1, 5].rate == pytest.approx(ph.find_peak(dy.examples.shj(5), start).rate)
    assert table.to_pandas().abrupt.sum() == table[1, 5].abrupt == 1


def test_abruptness_grows_with_noise():
    curve = ph.abruptness_by_noise(FOUR, [0.03, 1, 3], count=250)
    assert curve.abrupt[0] == 0
    assert curve.abrupt_interval[1, 1] < curve.abrupt_interval[2, 0] < curve.abrupt[2]


def test_averaging_hides_what_aligning_shows():
    found = ph.population(FOUR, [[x, -x, 0, 0] for x in np.linspace(4, 20, 30)])
    assert found.aligned_rate.max() == pytest.approx(found.peaks.rate.mean(), rel=0.01)
    assert abs(found.lags[found.aligned_rate.argmax()]) < 0.5
    assert found.mean_rate.max() < 0.6 * found.aligned_rate.max()


def test_stagnation_is_fast_motion_that_the_test_cannot_see():
    found = ph.anatomy(FOUR, PLATEAU)
    assert (found.speed[0], found.alignment[0]) == pytest.approx((0.5**0.5, 0.007), abs=0.004)
    np.testing.assert_allclose(found.shares.sum(axis=1), found.rate, atol=1e-12)
    change = np.trapezoid(found.gains, found.times, axis=0)
    np.testing.assert_allclose(change, found.probabilities[-1] - found.probabilities[0], atol=1e-4)
    assert (np.diff(found.distance) <= 1e-9).all()
    one, other = (Textbook(FOUR).weights(w, [found.peak.time])[0] for w in (PLATEAU, [0] * 4))
    assert found.shed == pytest.approx(1 - np.linalg.norm(one - other) / 72**0.5)


def test_the_order_of_dutch_syllables():
    run = dy.integrate(DUTCH, [10, 10, 10, 10, 0], until=120)
    events = ph.overtakings(run, "Faith")
    assert [event.passed for event in events] == list(DUTCH.constraints[:4])
    assert [event.time for event in events] == pytest.approx(
        [8.700, 14.996, 26.355, 27.145], abs=5e-4
    )
    assert [event for event in ph.overtakings(run) if event.riser == "Faith"] == events
    order = ph.acquisition(run, 0.9)
    assert (order.inputs[:2], order.time[0], order.time[-1]) == (["CV", "CVC"], 0, np.inf)
    assert run.at(order.time[1]).probabilities[DUTCH.labels.index("CVC → CVC")] == pytest.approx(
        0.9
    )


def test_a_u_shaped_curve():
    # The frequent input raises a shared constraint before the rare one's own can protect it.
    task = dy.Task.from_violations(
        [[0, 0], [1, 0], [1, 0], [0, 1]], training=[9, 0, 1, 0], inputs="aabb"
    )
    run = dy.integrate(task, [0, 1], until=500)
    found = ph.acquisition(run)
    assert (found.inputs, found.dip[0]) == (["a", "b"], 0)
    rare = run.probabilities[:, 2]
    assert found.dip[1] == pytest.approx(rare[0] - rare.min(), abs=1e-4)
    assert found.dip[1] > 0.1
