"""What the learner says over time, and when each input is learned."""

import numpy as np
import pytest
from cases import Textbook, random_task, seeds
from hypothesis import given, settings

import dynamics as dy
import phase as ph


@given(seeds)
@settings(max_examples=15)
def test_stages_name_the_likeliest_output_at_every_time(seed):
    rng = np.random.default_rng(seed)
    task, times = random_task(rng), np.geomspace(0.1, 200, 25)
    start, book = 10 * rng.normal(size=len(task.constraints)), Textbook(task)
    found, names = ph.stages(task, start), np.array(task.candidates, str)
    for t, w in zip(times, book.weights(start, times), strict=True):
        p, said = book.probabilities(w), found.said_at(t)
        for x, name in enumerate(task.input_names):
            mine = book.index == x
            chosen = mine & np.isin(names, said[str(name)].split(" ~ "))
            assert p[chosen].max() > p[mine].max() - 1e-4


def test_a_change_comes_where_the_weights_cross():
    task = dy.examples.dutch_syllables()
    start = [100, 100, 100, 100, 0]
    for change in ph.stages(task, start):
        w = dict(
            zip(task.constraints, Textbook(task).weights(start, [change.time])[0], strict=True)
        )
        new, old = (sum(w[c] * n for c, n in x.items()) for x in (change.winners, change.losers))
        assert new == pytest.approx(old, abs=1e-3)


def test_saying_only_a_rare_variant_is_not_acquisition():
    task = dy.Task.from_violations(np.eye(3), training=[28, 2, 0])
    found = ph.acquisition(dy.integrate(task, [30, 0, 30], until=200))
    assert found.overlaps[0, 0] == pytest.approx(2 / 30)
    assert 10 < found.time[0] < np.inf


def test_an_input_that_the_model_cannot_fit_is_unreachable():
    task = dy.Task.from_violations([[0], [1]] * 2, training=[9, 1, 1, 9], inputs=[0, 0, 1, 1])
    found = ph.acquisition(dy.integrate(task, [2]))
    np.testing.assert_allclose(found.limit, 0.6, atol=1e-6)
    assert not found.reachable.any()
