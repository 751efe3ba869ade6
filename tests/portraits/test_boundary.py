"""The edge of the abrupt region."""

import numpy as np
import pytest

import dynamics as dy
import phase as ph

FOUR = dy.examples.four_candidates()
PLANE = {"axes": [[1, 1, -1, -1], [1, -1, 0, 0]], "limits": [[-1, 1], [-6, 6]], "resolution": 9}


def test_both_branches_cross_the_known_point():
    crossings = [
        s[np.abs(c[:, 0]).argmin(), 0] for c, s in zip_of(ph.abrupt_boundary(FOUR, **PLANE))
    ]
    np.testing.assert_allclose(sorted(crossings), [-1.52857, 1.52857], atol=5e-4)  # the margin


def zip_of(edge):
    return zip(edge.curves, edge.starts, strict=True)


@pytest.mark.parametrize("ratio", [1, 2])
def test_the_verdict_changes_within_a_millionth(ratio):
    edge = ph.abrupt_boundary(FOUR, ratio=ratio, **PLANE)
    for point in edge[0]:
        around = edge.plane.lift(point + 1e-6 * np.vstack([np.eye(2), -np.eye(2)]))
        peaks = (ph.find_peak(FOUR, start) for start in around)
        assert {peak.abrupt and peak.ratio > ratio for peak in peaks} == {True, False}
    assert set(edge.to_pandas().branch) == {0, 1}
