from xml.etree import ElementTree

import matplotlib
import numpy as np
import pytest
from cases import Textbook, random_task
from fontTools.fontBuilder import FontBuilder
from fontTools.pens.ttGlyphPen import TTGlyphPen
from matplotlib import font_manager
from matplotlib.figure import Figure

import dynamics as dy
import phase as ph
from phase.plots import fonts

FOUR = dy.examples.four_candidates()
PLATEAU = [4, -4, 0, 0]
TWO_WEIGHTS = dy.Task.from_violations([[1, 0], [0, 1], [0, 0], [2, 1]], training=[3, 2, 6, 1])


def drawn(figure, gid):
    return figure.findobj(lambda artist: artist.get_gid() == gid)


def cosines(lines, field):
    segments = np.array(
        [line[k : k + 2] for line in lines.get_segments() for k in range(len(line) - 1)]
    )
    steps = segments[:, 1] - segments[:, 0]
    kept = np.linalg.norm(steps, axis=1) > 1e-6
    wanted = np.array([field(point) for point in segments.mean(axis=1)[kept]])
    speeds = np.linalg.norm(wanted, axis=1)
    found = (steps[kept] * wanted).sum(1) / np.linalg.norm(steps[kept], axis=1) / speeds
    return found[speeds > speeds.max() / 20]  # Matplotlib overshoots at a point of rest


def acceleration(book, w):
    g = 1e-5 * book.gradient(w)
    return book.d @ (book.gradient(w + g) - book.gradient(w - g)) / 2e-5


def test_markers_sit_on_the_spurts_of_every_measure():
    figure = ph.plot_curves(dy.integrate(FOUR, [6, -6, 0, 0], until=30))
    marks = [mark.get_xydata()[0] for mark in drawn(figure, "spurt")]
    known = [[11.55678, 0.2044007], [11.02877, 0.0579789]]
    np.testing.assert_allclose(marks[3:5], known, atol=1e-5)
    for (t, height), curve in zip(marks, drawn(figure, "curve"), strict=True):
        assert np.interp(t, *curve.get_xydata().T) == pytest.approx(height, rel=1e-3)


def test_weight_space_shows_the_true_field():
    book = Textbook(TWO_WEIGHTS)
    portrait = ph.weight_portrait(TWO_WEIGHTS, [[-3, 3], [4, -2]])
    figure = ph.plot_weight_portrait(portrait)
    assert "invariant" in figure.axes[0].get_title()
    assert np.quantile(cosines(drawn(figure, "streamlines")[0], book.gradient), 0.03) > 0.99
    for axis, name in enumerate(["ẋ = 0", "ẏ = 0"]):
        points = np.vstack(drawn(figure, name)[0].get_segments())
        assert max(abs(book.gradient(w)[axis]) for w in points) < 1e-3
    assert max(abs(acceleration(book, w)) for w in np.vstack(portrait.peak_curve)) < 1e-3
    assert np.abs(book.gradient(drawn(figure, "equilibrium")[0].get_xydata()[0])).max() < 1e-9


def test_the_default_plane_of_four_candidates_is_invariant_and_peaks_lie_on_their_curve():
    portrait = ph.weight_portrait(FOUR, [PLATEAU, [0, 0, 0, 0]])
    assert portrait.invariant
    assert len(portrait.peak_curve) == 2  # one branch on each side of the axis
    [mark] = drawn(ph.plot_weight_portrait(portrait), "spurt")[:1]
    assert abs(acceleration(Textbook(FOUR), portrait.plane.lift(mark.get_xydata()[0]))) < 1e-8
    assert np.linalg.norm(np.vstack(portrait.peak_curve) - mark.get_xydata(), axis=1).min() < 0.05
    named = ph.plot_weight_portrait(FOUR, PLATEAU, axes=["C0", "C2"]).axes[0]
    assert ("projection" in named.get_title(), named.get_ylabel()) == (True, "weight of C2")


def test_a_neutral_direction_is_a_line():
    task = dy.Task.from_scores([[1, 0], [2, 0]], training=[3, 1])
    [line] = drawn(ph.plot_weight_portrait(task), "equilibrium")
    for point in line.get_xy1(), line.get_xy2():
        assert np.dot(point, [1, 2]) == pytest.approx(np.log(3))


def test_the_triangle_shows_the_replicator_field():
    task = dy.Task.from_scores([[1, 0, 2], [0, 1, 1]], training=[5, 3, 1])
    portrait = ph.simplex_portrait(task)
    figure, corners = (
        ph.plot_simplex_portrait(portrait),
        np.column_stack([portrait.vertices, np.ones(3)]),
    )

    def field(point):
        p = np.append(point, 1) @ np.linalg.inv(corners)
        fitness = task.scores.T @ task.scores @ (task.training - p)
        return p * (fitness - p @ fitness) @ portrait.vertices

    assert np.quantile(cosines(drawn(figure, "streamlines")[0], field), 0.03) > 0.99
    np.testing.assert_allclose(
        drawn(figure, "target")[0].get_xydata()[0], task.training @ portrait.vertices
    )


def test_the_pair_matches_colours_across_panels():
    figure = ph.plot_pair(FOUR, [PLATEAU, [0, 0, 0, 0], [0, 3, 0, 0]])
    colours = [
        [line.get_color() for line in ax.lines if line.get_gid() in ("trajectory", "curve")]
        for ax in figure.axes[:4]
    ]
    assert len(set(colours[0])) == 3
    assert colours == [colours[0]] * 4


def test_the_map_colours_each_start_by_its_own_peak():
    found = ph.abruptness_map(TWO_WEIGHTS, resolution=15, limits=[(-4, 4), (-3, 5)])
    figure = ph.plot_abruptness_map(found)
    ratios, kinds = (drawn(figure, gid)[0].get_array() for gid in ("ratio", "kinds"))
    assert set(kinds.ravel()) == {0, 1, 2}
    for i, j in np.ndindex(15, 15):
        peak = ph.find_peak(TWO_WEIGHTS, [found.x[j], found.y[i]])
        assert (kinds[i, j] > 0) == np.isnan(peak.ratio)
        assert ratios.mask[i, j] != (peak.abrupt and peak.ratio > 1)
        assert ratios.mask[i, j] or ratios[i, j] == pytest.approx(peak.ratio, rel=1e-5)
    ball = drawn(ph.plot_abruptness_map(FOUR, resolution=12), "safe ball")[0].get_xy()
    radii = np.linalg.norm(ball, axis=1)
    assert np.ptp(radii) < 1e-9 and 1 < radii[0] < 1.6162


@pytest.mark.parametrize(("until", "ending"), [(None, "E[λ]"), (2.5, "up to t = 2.5")])
def test_an_uncertified_map_says_how_far_it_looked(until, ending):
    figure = ph.plot_abruptness_map(FOUR, resolution=6, until=until)
    assert figure.axes[0].get_title().endswith(ending)


def test_learners_stay_inside_the_envelope():
    for ax in ph.plot_envelope(ph.envelope(FOUR, 1.0, count=8)).axes:
        band = ax.collections[0].get_paths()[0]
        assert len(ax.lines) == 9
        assert all(band.contains_points(line.get_xydata()[1:-1]).all() for line in ax.lines)


@pytest.mark.parametrize("kind", ["png", "pdf", "svg"])
def test_awkward_names_stay_text(tmp_path, kind):
    names = ["$\\bad{x$", "_ʃɪŋ_ə", "a$b$c"]
    task = dy.Task.from_scores(np.eye(3), legal=[0, 1], constraints=names, candidates=names)
    before = dict(matplotlib.rcParams)
    for figure in (
        ph.plot_pair(task, axes=names[:2], resolution=20),
        ph.plot_anatomy(ph.anatomy(task, [3, 0, 0])),
    ):
        ph.save_figure(figure, tmp_path / f"figure.{kind}")
        texts = figure.findobj(matplotlib.text.Text)
        assert all(
            any(name in t.get_text() and not t.get_parse_math() for t in texts) for name in names
        )
    assert dict(matplotlib.rcParams) == before
    assert [path.name for path in tmp_path.iterdir()] == [f"figure.{kind}"]


@pytest.mark.parametrize(
    ("task", "learner"),
    [
        (dy.Task.from_scores([[1, 0]], training=[3, 1]), None),
        (dy.examples.dutch_syllables(), dy.MaxEnt(dy.GaussianPrior(0, 1), True)),
        (random_task(np.random.default_rng(0), hidden=True), None),
    ],
    ids=["one constraint", "prior and floor", "hidden"],
)
def test_every_kind_of_task_draws_on_given_axes(task, learner):
    figure = Figure()
    axes = figure.subplots(1, 5)
    assert ph.plot_pair(task, learner=learner, ax=axes[:4], resolution=25) is figure
    ph.plot_abruptness_map(task, learner=learner, ax=axes[4], resolution=8)
    for line in drawn(axes[0], "trajectory"):
        (left, right), (bottom, top) = axes[0].get_xlim(), axes[0].get_ylim()
        assert ((line.get_xydata() >= [left, bottom]) & (line.get_xydata() <= [right, top])).all()
    assert drawn(axes[4], "kinds")[0].get_array().shape == (8, 8)


def test_control_characters_and_other_scripts(tmp_path, monkeypatch):
    """A font is made here for a letter that no other has, as if it had just been installed."""
    builder, pen, letter = FontBuilder(1000), TTGlyphPen(None), "\U00103456"
    pen.moveTo((0, 0)), pen.lineTo((500, 700)), pen.lineTo((900, 0)), pen.closePath()
    glyphs = dict.fromkeys([".notdef", "letter"], pen.glyph())
    builder.setupGlyphOrder([*glyphs]), builder.setupCharacterMap({ord(letter): "letter"})
    builder.setupGlyf(glyphs), builder.setupHorizontalMetrics(dict.fromkeys(glyphs, (900, 0)))
    builder.setupHorizontalHeader(ascent=800, descent=-200)
    builder.setupNameTable({"familyName": "Made Up", "styleName": "Regular", "psName": "MadeUp"})
    builder.setupOS2(), builder.setupPost(), builder.save(path := str(tmp_path / "made-up.ttf"))
    monkeypatch.setattr(fonts, "_system_fonts", lambda: [path])
    monkeypatch.setattr(font_manager.fontManager, "ttflist", [*font_manager.fontManager.ttflist])

    names = [f"ʃ{letter}", "a\x1b\x00", "c"]
    task = dy.Task.from_scores(np.eye(3), legal=[0, 1], constraints=names, candidates=names)
    ph.save_figure(ph.plot_pair(task, axes=names[:2], resolution=20), svg := tmp_path / "names.svg")
    ElementTree.parse(svg)
    assert 'id="MadeUp' in svg.read_text("utf-8")


def test_the_staircase_is_drawn_with_its_limit_stages_and_weights():
    task, start = dy.examples.dutch_syllables(), [100, 100, 100, 100, 0]
    run = dy.integrate(task, start, until=600)
    curves = ph.plot_curves(run, measure=["log_odds", "production"], learning_rate=0.1)
    assert "trials" in curves.axes[-1].get_xlabel() and drawn(curves, "limit")
    times = drawn(curves, "spurt")[0].get_xdata()
    np.testing.assert_allclose(times, [807.5, 1468.5, 3037], rtol=1e-3)
    assert len(drawn(ph.plot_acquisition(run), "stage")) > len(task.input_names) / 2
    ends = sorted(line.get_ydata()[-1] for line in drawn(ph.plot_weights(run), "weight"))
    np.testing.assert_allclose(ends, sorted(Textbook(task).weights(start, [600])[0]), atol=1e-5)
