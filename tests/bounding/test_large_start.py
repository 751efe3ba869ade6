"""The large-start limit: known polylines, its error bound and its theorem."""

import numpy as np
import pytest
from cases import Textbook, random_task, seeds
from hypothesis import assume, given, settings
from hypothesis import strategies as st

import dynamics as dy
import phase as ph

FOUR = dy.examples.four_candidates()


def test_known_polylines():
    dutch = dy.large_start_limit(dy.examples.dutch_syllables(), [100, 100, 100, 100, 0])
    np.testing.assert_allclose(dutch.times, [0, 80.826, 148.783, 308.582, 321.795], atol=2e-3)
    np.testing.assert_allclose(dutch.rates, [1.47535, 0.47625, 0.15102, 0.07241, 0], atol=2e-5)
    four = dy.large_start_limit(FOUR, [40, -40, 10, 10])
    np.testing.assert_allclose([four.times, four.rates], [[0, 60, 90], [0, 1 / 3, 0]], atol=1e-8)
    assert four.abrupt and not dutch.abrupt


@given(seeds, st.sampled_from([0.1, 3, 30, 1000]), st.booleans(), st.booleans())
@settings(max_examples=40)
def test_the_true_path_stays_within_the_bound(seed, size, floor, ties):
    rng = np.random.default_rng(seed)
    task, learner = random_task(rng), dy.MaxEnt(nonnegative=floor)
    m = len(task.constraints)
    start = size * (rng.integers(0, 2, m) if ties else rng.random(m))
    limit = dy.large_start_limit(task, start, learner=learner)
    times = np.linspace(0, 1.5 * limit.times[-1] + 1, 30)
    if floor or times[-1] > 500:
        true = dy.integrate(task, start, times=times, learner=learner).weights
    else:
        true = Textbook(task).weights(start, times)
    assert (np.linalg.norm(true - limit.at(times), axis=1) <= limit.error_bound(times) + 1e-8).all()


@given(seeds, st.booleans(), st.sampled_from([1, 3]))
@settings(max_examples=25)
def test_every_multiple_past_the_proved_scale_is_abrupt(seed, floor, beyond):
    rng, learner = np.random.default_rng(seed), dy.MaxEnt(nonnegative=floor)
    for _ in range(50):
        task = random_task(rng)
        start = rng.normal(size=len(task.constraints))
        start = np.abs(start) if floor else start
        if (scale := dy.large_start_limit(task, start, learner=learner).proved_from) < 1e6:
            break
    assume(scale < 1e6)
    assert ph.find_peak(task, beyond * scale * start, learner=learner).abrupt


def test_a_prior_or_hidden_structure_is_refused():
    with pytest.raises(ValueError, match="prior"):
        dy.large_start_limit(FOUR, learner=dy.MaxEnt(dy.GaussianPrior(0, 1)))
    with pytest.raises(ValueError, match="hidden"):
        dy.large_start_limit(random_task(np.random.default_rng(0), hidden=True))
