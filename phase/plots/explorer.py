"""A portrait that can be touched."""

from __future__ import annotations

import warnings
from collections.abc import Callable, Sequence
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.backend_bases import MouseButton
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.widgets import Button, CheckButtons, RadioButtons, TextBox

from dynamics.model import MaxEnt, model_of
from dynamics.tasks import Start, Starts, Task
from dynamics.util import FilePath, Floats, SolverError, weights_in_words

from ..peaks import Peak
from ..portraits import Backdrop, Course, Direction, start_rows
from .fonts import literal
from .maps import draw_abruptness, draw_boundary
from .simplex import draw_simplex, draw_simplex_streamlines, draw_surface, plot_pair
from .style import MEASURES, RATES, Style, dress, label, pen, save_figure, time_axis
from .weights import draw_weight_portrait

SIZE = 8.4, 7.4
GRIP = 10  # pixels from a start, within which a click takes hold of it
HINT = "Click in either portrait to drop a learner, and drag it."
NO_DISPLAY = (
    "there is no display to explore on. Use a desktop, or in a notebook install ipympl and run "
    "%matplotlib widget; portrait draws the same figure to a file"
)


class Explorer:
    """A live portrait, from `explore`.

    Attributes
    ----------
    starts, peaks
        Of the learners now in it.
    figure, panels, widgets
        Matplotlib's. The panels are weight space, the simplex, the curve and its rate.

    Examples
    --------
    >>> import dynamics as dy, phase as ph
    >>> live = ph.explore(dy.examples.four_candidates(), [6, -6, 0, 0], show=False)
    >>> live.peaks[0].abrupt
    True
    """

    def __init__(
        self,
        figure: Figure,
        task: Task,
        starts: list[Floats],
        axes: Sequence[Direction] | None,
        measure: str,
        learner: MaxEnt | None,
    ) -> None:
        self.figure, self.task, self._learner, self._axes = figure, task, learner, axes
        self._backdrop = Backdrop(task, starts, axes, measure, learner)
        self._courses = [*map(self._backdrop.course, starts)]
        self._held: int | None = None
        self._behind: Any = None  # the picture without the learner who is held
        self._top = figure.add_gridspec(
            2, 2, bottom=0.24, top=0.95, left=0.09, right=0.97, hspace=0.35, wspace=0.3,
            height_ratios=[2, 1],
        )  # fmt: skip
        self._status = figure.text(0.03, 0.135, "", fontsize=9)
        self._add_widgets(measure)
        self._draw()
        handlers = {"button_press": self._press, "motion_notify": self._drag}
        for name, handler in (handlers | {"button_release": self._release}).items():
            # Matplotlib holds a method only weakly, and the user may not keep this object.
            figure.canvas.mpl_connect(f"{name}_event", self._reporting(handler))  # type: ignore[call-overload]

    @property
    def starts(self) -> Floats:
        return np.reshape([x.start for x in self._courses], (-1, len(self.task.constraints)))

    @property
    def peaks(self) -> list[Peak]:
        return [course.peak for course in self._courses]

    def clear(self) -> None:
        """Remove every learner."""
        self._courses = []
        self._draw()

    def save(self, path: FilePath | None = None) -> None:
        """Write the portrait without the controls; by default to a new portrait-N.pdf."""
        names = (Path(f"portrait-{k}.pdf") for k in count(1))
        path, scene = path or next(name for name in names if not name.exists()), self._backdrop
        figure = plot_pair(
            self.task,
            self.starts,
            axes=scene.axes,
            through=scene.start_at(np.zeros(2)),
            limits=scene.limits,
            until=scene.until,
            measure=scene.measure,
            learner=self._learner,
        )
        save_figure(figure, path)
        self._say(f"Wrote {path}")
        self.figure.canvas.draw_idle()

    def _add_widgets(self, measure: str) -> None:
        def box(left: float, width: float, bottom: float = 0.035, height: float = 0.05) -> Any:
            return self.figure.add_axes((left, bottom, width, height))

        names = self._backdrop.model.measure_names
        self.widgets: dict[str, Any] = {
            "measure": RadioButtons(box(0.03, 0.15, 0.015, 0.09), names, names.index(measure)),
            "map": CheckButtons(box(0.2, 0.1), ["map"]),
            "x": TextBox(box(0.39, 0.15), "plane: x "),
            "y": TextBox(box(0.58, 0.15), "y "),
            "clear": Button(box(0.77, 0.09), "clear"),
            "save": Button(box(0.88, 0.09), "save"),
        }
        for name in "x", "y":
            self.widgets[name].text_disp.set_parse_math(False)
            self.widgets[name].on_submit(self._reporting(self._reframe))
        self.widgets["measure"].on_clicked(self._reporting(self._reframe))
        self.widgets["map"].on_clicked(self._reporting(lambda _: self._draw()))
        self.widgets["clear"].on_clicked(self._reporting(lambda _: self.clear()))
        self.widgets["save"].on_clicked(self._reporting(lambda _: self.save()))

    def _reporting(self, action: Callable[[Any], None]) -> Callable[[Any], None]:
        def attempt(event: Any) -> None:
            try:
                action(event)
            except (ValueError, OSError, SolverError) as error:
                self._say(str(error))
                self.figure.canvas.draw_idle()

        return attempt

    def _reframe(self, _: Any) -> None:
        typed = [self.widgets[name].text.strip() for name in "xy"]
        axes, measure = typed if all(typed) else self._axes, self.widgets["measure"].value_selected
        if measure == self._backdrop.measure and repr(axes) == repr(self._axes):
            return  # a text box also reports each click outside it
        self._backdrop = Backdrop(self.task, [*self.starts], axes, measure, self._learner)
        self._axes, self._courses = axes, [*map(self._backdrop.course, self.starts)]
        self._draw()

    def _draw(self) -> None:
        scene, controls = self._backdrop, [widget.ax for widget in self.widgets.values()]
        found = scene.map if self.widgets["map"].get_status()[0] else None
        for ax in [ax for ax in self.figure.axes if ax not in controls]:
            self.figure.delaxes(ax)
        self.panels = [self.figure.add_subplot(self._top[k]) for k in range(4)]
        weights, simplex, curve, rate = self.panels
        if found is None:
            draw_weight_portrait(weights, scene.weights)
        else:
            draw_abruptness(weights, found)
            draw_boundary(weights, found)
            label(weights, *scene.plane.labels, title="Abrupt starts")
        weights.set(xlim=scene.limits[0], ylim=scene.limits[1])
        for layer in draw_simplex_streamlines, draw_surface, draw_simplex:
            layer(simplex, scene.simplex)
        for panel, names in (curve, MEASURES), (rate, RATES):
            time_axis(panel, scene.until, None, None)
            label(panel, y=names[scene.measure])
        for panel in weights, curve, rate:
            dress(panel)
        self._lines: list[list[Line2D]] = []
        self._say(HINT)
        for k, course in enumerate(self._courses):
            self._show(k, course)
        self._rescale()

    def _show(self, k: int, course: Course) -> None:
        if k == len(self._lines):
            style: Style = {"marker": "o", "markevery": [0], "mfc": "white", "zorder": 8, **pen(k)}
            self._lines.append([ax.add_line(Line2D([], [], **style)) for ax in self.panels])
        self._courses[k : k + 1] = [course]
        for line, points in zip(self._lines[k], course.lines, strict=True):
            line.set_data(*points.T)
        peak, start = course.peak, weights_in_words(self.task.constraints, course.start.round(2), 3)
        rates = f"from {peak.initial_rate:.3g} to {peak.rate:.3g}"
        verdict = f"Abrupt: the rate goes {rates} at t = {peak.time:.3g}"
        self._say(f"{verdict if peak.abrupt else 'Not abrupt'}.\nStart: {start}")

    def _say(self, text: str) -> None:
        self._status.set(text=text, **literal(text))

    def _rescale(self) -> None:
        for panel in self.panels[2:]:
            panel.relim()
            panel.autoscale(axis="y")
        self.figure.canvas.draw_idle()

    def _press(self, event: Any) -> None:
        zooming = self.figure.canvas.widgetlock.locked()
        if event.inaxes not in self.panels[:2] or event.button != MouseButton.LEFT or zooming:
            return
        side, canvas = self.panels.index(event.inaxes), self.figure.canvas
        places = np.reshape([course.lines[side][0] for course in self._courses], (-1, 2))
        gaps = np.linalg.norm(event.inaxes.transData.transform(places) - (event.x, event.y), axis=1)
        k = int(np.argmin([*gaps, GRIP]))
        if k == len(gaps):
            self._show(k, self._course_at(event))
            self._rescale()
        self._held = k
        if canvas.supports_blit:
            for artist in *self._lines[k], self._status:
                artist.set_animated(True)
            canvas.draw()
            self._behind = canvas.copy_from_bbox(self.figure.bbox)  # type: ignore[attr-defined]
            self._refresh(k)

    def _course_at(self, event: Any) -> Course:
        scene, point = self._backdrop, np.array([event.xdata, event.ydata])
        locate = scene.start_at if event.inaxes is self.panels[0] else scene.start_on_simplex
        return scene.course(locate(point))

    def _drag(self, event: Any) -> None:
        if self._held is not None and event.inaxes in self.panels[:2]:
            self._show(self._held, self._course_at(event))
            self._refresh(self._held)

    def _refresh(self, k: int) -> None:
        canvas: Any = self.figure.canvas
        if self._behind is None:
            canvas.draw_idle()
            return
        canvas.restore_region(self._behind)
        for artist in *self._lines[k], self._status:
            self.figure.draw_artist(artist)
        canvas.blit(self.figure.bbox)

    def _release(self, _: Any) -> None:
        if self._held is not None:
            for artist in *self._lines[self._held], self._status:
                artist.set_animated(False)
            self._held = self._behind = None
            self._rescale()


def has_display() -> bool:
    from matplotlib import pyplot
    from matplotlib.backends import BackendFilter, backend_registry

    still = backend_registry.list_builtin(BackendFilter.NON_INTERACTIVE)
    return (name := pyplot.get_backend().lower()) not in still and "inline" not in name


def explore(
    task: Task,
    starts: Starts | Start = None,
    *,
    axes: Sequence[Direction] | None = None,
    measure: str = "log_odds",
    learner: MaxEnt | None = None,
    show: bool = True,
) -> Explorer:
    """A live portrait: click in weight space or on the simplex to drop a learner, and drag it.

    In a script it returns when the window is closed. A notebook needs ``%matplotlib widget``. With
    no display it warns.

    Parameters
    ----------
    task
        What is to be learned.
    starts
        Learners to begin with.
    axes
        Two constraints or directions. Typing two names in the window changes them.
    measure
        ``"log_odds"``, ``"accuracy"`` or ``"production"``.
    learner
        Any prior or floor. The default is the poster's learner, which has neither.
    show
        If false, the figure stays off the screen, for a script to drive.

    Returns
    -------
    Explorer
        With the `starts` that were dropped.

    Examples
    --------
    >>> import dynamics as dy, phase as ph
    >>> ph.explore(dy.examples.four_candidates(), show=False).starts.shape
    (0, 4)
    """
    from matplotlib import pyplot
    from matplotlib.backends.backend_agg import FigureCanvasAgg

    rows = [] if starts is None else start_rows(model_of(task, learner, reduce=False), starts)
    if show and not has_display():
        warnings.warn(NO_DISPLAY, stacklevel=2)
        show = False
    figure = pyplot.figure(figsize=SIZE) if show else FigureCanvasAgg(Figure(SIZE)).figure
    explorer = Explorer(figure, task, rows, axes, measure, learner)
    if show:
        pyplot.show()
    return explorer
