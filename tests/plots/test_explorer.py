"""The live portrait, under real mouse events."""

import numpy as np
import pytest
from cases import Textbook
from matplotlib.backend_bases import MouseEvent

import dynamics as dy
import phase as ph
from phase.cli import main

TASK = dy.Task.from_violations(np.eye(3)[:, :2], training=[5, 3, 0], constraints=["A", "B"])
PRESS, MOVE, RELEASE = "button_press_event", "motion_notify_event", "button_release_event"


def send(live, ax, point, *kinds):
    canvas = live.figure.canvas
    for kind in kinds:
        event = MouseEvent(kind, canvas, *ax.transData.transform(point), button=1)
        canvas.callbacks.process(kind, event)


def test_a_learner_is_dropped_and_dragged():
    live = ph.explore(TASK, show=False)
    send(live, live.panels[0], (1, 1), PRESS, RELEASE)
    send(live, live.panels[0], (1, 1), PRESS)
    before = np.array(live.figure.canvas.buffer_rgba())
    send(live, live.panels[0], (-1, 3), MOVE)
    assert (before != np.array(live.figure.canvas.buffer_rgba())).any()
    send(live, live.panels[0], (-1, 3), RELEASE)
    send(live, live.panels[0], (0, 0), MOVE)
    np.testing.assert_allclose(live.starts, [[-1, 3]], atol=0.1)
    times, log_odds = live.panels[2].lines[-1].get_data()
    book = Textbook(TASK)
    np.testing.assert_allclose(log_odds, book.weights(live.starts[0], times) @ book.d, atol=1e-3)


def test_a_click_on_the_triangle_gives_those_probabilities():
    live = ph.explore(TASK, show=False)
    send(
        live,
        live.panels[1],
        ph.simplex_portrait(TASK).place(np.array([0.1, 0.6, 0.3])),
        PRESS,
        RELEASE,
    )
    np.testing.assert_allclose(
        Textbook(TASK).probabilities(live.starts[0]), [0.1, 0.6, 0.3], atol=0.01
    )


def test_the_controls(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    live = ph.explore(TASK, [1, 2], show=False)
    live.widgets["measure"].set_active(2)
    live.widgets["x"].set_val("B")
    live.widgets["y"].set_val("A")
    live.widgets["map"].set_active(0)
    assert (live.panels[0].get_xlabel(), live.peaks[0].measure) == ("weight of B", "production")
    assert live.panels[0].get_title() == "Abrupt starts"
    live.widgets["y"].set_val("nonsense")
    assert "nonsense" in live.figure.texts[0].get_text()
    live.widgets["y"].set_val("A")
    for name in "save", "clear", "save":
        send(live, live.widgets[name].ax, (0.5, 0.5), PRESS, RELEASE)
    assert sorted(x.name for x in tmp_path.iterdir()) == ["portrait-1.pdf", "portrait-2.pdf"]
    assert not len(live.starts)


def test_with_no_display_it_says_so(monkeypatch, capsys):
    monkeypatch.setattr("matplotlib.pyplot.get_backend", lambda: "agg")
    with pytest.warns(UserWarning, match="no display"):
        ph.explore(TASK)
    assert main(["explore"]) == 2
    assert "no display" in capsys.readouterr().err
