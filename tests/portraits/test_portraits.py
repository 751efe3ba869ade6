import numpy as np

import dynamics as dy
import phase as ph


def test_the_surface_is_where_the_constraints_confine_p():
    line = ph.simplex_portrait(dy.Task.from_scores([[0, 1, 2]], legal=[1]))
    [p] = line.surface
    np.testing.assert_allclose(p[:, 1] ** 2, p[:, 0] * p[:, 2], atol=1e-12)
    sheet = ph.simplex_portrait(dy.Task.from_scores([[0, 0, 1, 1], [0, 1, 0, 1]], legal=[0, 1, 2]))
    p = np.vstack(sheet.surface + sheet.paths)
    np.testing.assert_allclose(p[:, 0] * p[:, 3], p[:, 1] * p[:, 2], atol=1e-12)


def test_named_groups():
    groups = {"a": ["000"], "b": ["001", "010", "100"], "c": [3, 5, 6, 7]}
    portrait = ph.simplex_portrait(dy.examples.shj(4), [None], groups=groups)
    np.testing.assert_allclose(portrait.paths[0][0], [1 / 8, 3 / 8, 1 / 2])
    np.testing.assert_allclose(portrait.target, [1 / 4, 3 / 4, 0])
