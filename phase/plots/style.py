"""What all the figures share: colours, literal text, and saving. No global state is touched."""

from __future__ import annotations

import io
from collections.abc import Iterable, Sequence
from typing import Any, TypeAlias

import matplotlib
import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter
from matplotlib.transforms import ScaledTranslation
from numpy.typing import ArrayLike

from dynamics.util import FIGURE_KINDS, FilePath, checks, file_kind, replacing, shortened

from .fonts import literal, uses_other_fonts

# Okabe and Ito's colours, which colour-blind readers can tell apart; dashes do so in grey print.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
DASHES = ("-", (0, (5, 1.2)), (0, (1.2, 1)), (0, (5, 1, 1, 1)))
MARKERS = {"spurt": "^", "fastest": "^", "slowest": "v", "steepest fall": "v"}
MEASURES = {
    "log_odds": "log-odds, E[λ]",
    "accuracy": "proportion correct",
    "production": "production",
}
RATES = {name: f"rate of {text.partition(',')[0]}" for name, text in MEASURES.items()}
TIME = "time t (learning rate × updates)"
LIMIT: dict[str, Any] = {
    "color": "black",
    "lw": 0.8,
    "zorder": 4.5,
    "label": "large-start limit",
    "gid": "limit",
}
Panels: TypeAlias = Axes | Sequence[Axes] | np.ndarray | None
Style: TypeAlias = dict[str, Any]  # Matplotlib's keyword arguments
Key: TypeAlias = list[Artist]  # what a layer contributes to a legend


class NotebookFigure(Figure):
    """A notebook shows a plain figure only once pyplot has set it up, which is global state."""

    def _repr_png_(self) -> bytes:
        self.savefig(image := io.BytesIO(), format="png", bbox_inches="tight")
        return image.getvalue()


def pen(k: int) -> dict[str, Any]:
    """How the k-th trajectory is drawn, in every panel."""
    return {
        "color": COLOURS[k % len(COLOURS)],
        "linestyle": DASHES[k % len(DASHES)],
        "linewidth": 1.7,
    }


def canvas(
    ax: Panels, size: tuple[float, float], rows: int = 1, columns: int = 1, **options: Any
) -> Any:
    """The caller's axes, or a new figure's: one Axes, or a flat array of several."""
    if ax is None:
        ax = NotebookFigure(figsize=size, layout="constrained").subplots(rows, columns, **options)
        for each in np.ravel(ax):
            dress(each)
    flat = np.ravel(np.array(ax, object))
    if len(flat) != rows * columns:
        raise ValueError(f"this figure needs {rows * columns} axes; found {len(flat)}")
    return flat if len(flat) > 1 else flat[0]


def dress(ax: Axes) -> None:
    ax.spines[["top", "right"]].set_visible(False)
    ax.tick_params(labelsize=8)


def label(ax: Axes, x: str | None = None, y: str | None = None, title: str | None = None) -> None:
    for setter, text in (ax.set_xlabel, x), (ax.set_ylabel, y), (ax.set_title, title):
        if text is not None:
            setter(text, fontsize=9, **literal(text))


def legend(owner: Any, handles: Iterable[Any], **options: Any) -> None:
    """A key with one entry for each label."""
    entries = {handle.get_label(): handle for handle in handles}
    if entries:
        names = [shortened(name, 44) for name in entries]
        options = {"fontsize": 7.5, "frameon": False, "columnspacing": 1.2, **options}
        key = owner.legend(list(entries.values()), names, **options)
        for text, sample in zip(key.get_texts(), key.legend_handles, strict=True):
            text.set(**literal(text.get_text()))
            if text.get_text() in ("start", *MARKERS):  # these come in every trajectory's colour
                sample.set(mec="black", mfc="white" if text.get_text() == "start" else "0.6")


def legend_below(ax: Axes, handles: Iterable[Any], gap: float = 36) -> None:
    below = ax.transAxes + ScaledTranslation(0, -gap / 72, ax.figure.dpi_scale_trans)
    legend(
        ax,
        handles,
        loc="upper center",
        bbox_to_anchor=(0.5, 0),
        bbox_transform=below,
        ncols=2,
    )


def mark(ax: Axes, kind: str, places: ArrayLike, colour: str) -> Key:
    """A triangle at each place: pointing up where the rate is greatest, and down where least."""
    if not np.size(places):
        return []
    style: Style = {"marker": MARKERS[kind], "mec": "black", "mew": 0.7, "ms": 7, "zorder": 6}
    return [*ax.plot(*np.transpose(places), ls="", color=colour, label=kind, gid=kind, **style)]


def time_unit(learning_rate: float | None) -> float:
    return 1.0 if learning_rate is None else checks.positive(learning_rate, "learning_rate")


def time_axis(ax: Axes, end: float, linear: float | None, learning_rate: float | None) -> None:
    """From 0 to `end`, and logarithmic after `linear`. What is drawn is in trials, given a rate."""
    unit = learning_rate or 1.0
    if linear is not None:
        linear = 10.0 ** round(np.log10(linear / unit))
        # This linscale joins the two parts without a kink, which would look like an event.
        ax.set_xscale("symlog", linthresh=linear, linscale=0.39, subs=[*range(2, 10)])
        if end / unit < 1e4 * linear and linear >= 1e-2 and end / unit < 1e6:
            ax.xaxis.set_major_formatter(FuncFormatter(lambda t, _: f"{t:,g}"))
    ax.set_xlim(0, end / unit or None)
    text = "trials" if learning_rate else "time t"
    if ax.get_subplotspec() is None or ax.get_subplotspec().is_last_row():  # type: ignore[union-attr]
        label(ax, text if linear is None else f"{text} (log scale after {linear:,g})")


def save_figure(figure: Figure, path: FilePath, dpi: int = 200) -> None:
    """Write a figure, whole or not at all.

    Parameters
    ----------
    figure
        From any ``plot_`` function.
    path
        A name that ends in .png, .pdf or .svg.
    dpi
        Dots to the inch, of a PNG.

    Examples
    --------
    >>> import dynamics as dy, phase as ph
    >>> from pathlib import Path
    >>> task = dy.examples.four_candidates()
    >>> ph.save_figure(ph.plot_curves(dy.integrate(task)), "curves.pdf")
    >>> Path("curves.pdf").exists()
    True
    """
    kind = file_kind(path, FIGURE_KINDS)
    # Journals ask for TrueType fonts in a PDF, but Matplotlib embeds other kinds wrongly as such.
    font_type = 3 if uses_other_fonts(figure) else 42
    with replacing(path) as file, matplotlib.rc_context({"pdf.fonttype": font_type}):
        figure.savefig(file, format=kind, dpi=dpi, bbox_inches="tight")
