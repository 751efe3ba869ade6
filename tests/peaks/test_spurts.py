"""Production and spurts, against known answers and a dense grid from another solver."""

import numpy as np
import pytest
from cases import Textbook, assert_same, random_task, seeds
from hypothesis import given, settings
from hypothesis import strategies as st

import dynamics as dy
import phase as ph

DUTCH, FOUR = dy.examples.dutch_syllables(), dy.examples.four_candidates()
STRONG = [100, 100, 100, 100, 0]


def production(task, start, times):
    book = Textbook(task)
    share = np.bincount(book.index[book.right], book.weight, book.index.max() + 1)
    right = np.unique(book.right)
    p = np.array([book.probabilities(w) for w in book.weights(start, times)])
    return p[:, right] @ share[book.index[right]]


@pytest.mark.parametrize(
    ("size", "time", "rate"), [(100, 80.75, 0.0224708), (10, 8.80, 0.0324588), (0, 0.266, 0.351813)]
)
def test_production_is_abrupt_on_the_dutch_syllables(size, time, rate):
    peak = ph.find_peak(DUTCH, [size] * 4 + [0], measure="production")
    assert peak.abrupt and peak.certified
    assert (peak.time, peak.rate) == (pytest.approx(time, rel=5e-3), pytest.approx(rate, rel=1e-4))


@given(seeds, st.sampled_from([0.1, 3, 30]))
@settings(max_examples=15)
def test_no_rate_of_production_beats_the_certified_peak(seed, size):
    rng = np.random.default_rng(seed)
    task, times = random_task(rng), np.append(0, np.geomspace(1e-3, 300, 600))
    start = size * rng.normal(size=len(task.constraints))
    wanted = production(task, start, times)
    np.testing.assert_allclose(dy.integrate(task, start, times=times).production, wanted, atol=1e-7)
    peak = ph.find_peak(task, start, measure="production")
    assert peak.certified
    assert (np.diff(wanted) / np.diff(times)).max() <= max(peak.rate, 0) + 1e-7


def test_a_sweep_of_production_matches_single_peaks():
    starts = dy.noisy_starts(DUTCH, 4, 30, seed=1)
    assert_same(ph.sweep(DUTCH, starts, measure="production"), DUTCH, starts, measure="production")


def test_held_out_items_have_no_production():
    task = dy.Task.from_violations(np.eye(4), training=[1, 9, 0, 0])
    with pytest.raises(ValueError, match="held-out"):
        ph.find_peak(task.with_test([(2, 3)], held_out=[2, 3]), measure="production")


@pytest.mark.parametrize(
    ("task", "start", "measure", "known"),
    [
        (
            DUTCH,
            STRONG,
            "production",
            [
                (80.75, 79.11, 83.03, 0.07),
                (146.85, 141.81, 153.92, 0.14),
                (303.7, 284.26, 332.73, 0.321),
            ],
        ),
        (
            DUTCH,
            STRONG,
            "accuracy",
            [(149.85, 144.68, 155.7, 0.073), (304.9, 285.44, 327.96, 0.057)],
        ),
        (DUTCH, STRONG, "log_odds", []),
        (FOUR, [6, -6, 0, 0], "log_odds", [(11.56, 7.041, 19.186, 1.922)]),
        (FOUR, [1.41, -0.47, -0.47, -0.47], "log_odds", []),
    ],
)
def test_known_spurts(task, start, measure, known):
    found = [(x.time, x.begin, x.end, x.rise) for x in ph.spurts(task, start, measure=measure)]
    np.testing.assert_allclose(found, known, rtol=1e-3, atol=1e-3)


def test_least_sets_how_much_a_spurt_must_rise():
    assert len(ph.spurts(DUTCH, STRONG, measure="production", least=0.2)) == 1
