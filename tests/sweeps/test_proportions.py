import pytest
from scipy.stats import binomtest

import phase as ph


@pytest.mark.parametrize(("count", "total"), [(0, 20), (7, 20), (20, 20)])
def test_intervals_are_wilsons(count, total):
    wanted = binomtest(count, total).proportion_ci(method="wilson")
    assert ph.Share(count, total).interval == pytest.approx(wanted)
