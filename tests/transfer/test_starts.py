import re
from itertools import product

import numpy as np
import pandas as pd
import pytest
from cases import Textbook

import dynamics as dy

FOUR, DUTCH = dy.examples.four_candidates(), dy.examples.dutch_syllables()


def test_a_bias_by_class():
    assert dy.biased_start(DUTCH, ["Faith"]).tolist() == [10, 10, 10, 10, 0]
    assert dy.biased_start(DUTCH, [re.compile("Complex")], high=2, low=1).tolist() == [
        2,
        2,
        1,
        1,
        2,
    ]


def test_earlier_learning_transfers_by_name():
    first = dy.Task.from_scores([[1, 0, 0], [0, 1, 2]], legal=[0], constraints=["A", "B"])
    second = dy.Task.from_scores([[0, 1], [1, 0]], legal=[1], constraints=["new", "A"])
    a, b = Textbook(first).weights([0, 0], [5])[0]
    np.testing.assert_allclose(dy.transferred_start(second, first, until=5), [0, a])
    phases = dy.train_in_phases([(first, 5), (second, 3)], tested_on=first)
    new, later = Textbook(second).weights([0, a], [3])[0]
    assert (phases.switches.tolist(), phases.times[-1]) == ([5], 8)
    np.testing.assert_allclose(phases.weights[-1], [later, b, new], atol=1e-8)
    assert phases.log_odds[-1] == pytest.approx(Textbook(first).d @ [later, b])
    with pytest.raises(ValueError, match="share no constraint"):
        dy.transferred_start(FOUR, first, until=1)


def test_conjunctions_match_whatever_the_order_of_their_features():
    stimuli = pd.DataFrame(product("01", repeat=3), columns=["is long", "is high", "voice"])
    first, second = (dy.Task.from_features(stimuli, legal=x) for x in ([0, 1, 2, 3], [0, 3, 5, 6]))
    shuffled = dy.Task.from_features(stimuli[["voice", "is long", "is high"]], legal=[0, 3, 5, 6])
    wanted, found = (dy.transferred_start(t, first, until=9) @ t.scores for t in (second, shuffled))
    assert np.ptp(wanted) > 1
    np.testing.assert_allclose(found, wanted)
    ends = [dy.train_in_phases([(first, 9), (t, 2)]).log_odds[-1] for t in (second, shuffled)]
    assert ends[0] == pytest.approx(ends[1])

    renamed = dy.Task.from_features(stimuli.to_numpy(), legal=[0, 3, 5, 6])
    for call in (
        lambda: dy.transferred_start(renamed, first, until=9),
        lambda: dy.train_in_phases([(first, 9), (renamed, 2)]),
        lambda: dy.train_in_phases([(first, 9)], tested_on=renamed),
    ):
        with pytest.raises(ValueError, match=r"nothing would transfer.*voice:0.*F1:0"):
            call()
    with pytest.raises(ValueError, match="rows of feature values"):
        dy.Task.from_features("stimuli.csv", legal=[0])
