import numpy as np
from cases import assert_same

import dynamics as dy
import phase as ph

FOUR = dy.examples.four_candidates()


def test_slow_and_stiff_lanes_are_finished():
    starts = np.vstack([dy.noisy_starts(FOUR, 3, 2000), [[8.1, 7.9, -4, -9]]])
    counted = []
    found = ph.sweep(FOUR, starts, progress=counted.append)
    assert found.certified.all()
    assert sum(counted) == len(starts)
    slowest = np.argsort(found.until)[-5:]
    assert found.until[-1] > 1e4
    assert_same([found[k] for k in slowest], FOUR, starts[slowest])
    late = dy.ensemble(FOUR, starts[:9], times=[1, 1e8]).weights
    np.testing.assert_allclose(
        late[3], dy.integrate(FOUR, starts[3], times=[1, 1e8]).weights, atol=1e-6
    )


def test_an_empty_sweep():
    assert len(ph.sweep(FOUR, np.empty((0, 4))).to_pandas()) == 0
