"""Draws plots with Matplotlib, leaving pyplot's global state alone."""

import base64
import functools
import io
import re
import textwrap
import warnings
from collections.abc import Iterable, Mapping
from typing import Any

import matplotlib
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.font_manager import findfont, get_font
from matplotlib.text import Text
from matplotlib.ticker import EngFormatter, MaxNLocator, PercentFormatter

from experiments.report.plots import Dots, Histogram, Lines, Plot
from experiments.stats.estimate import Estimate, Floats
from meeple_sim.errors import printable

_COLOURS = ("#0b5cad", "#c2590a", "#1a7f5a", "#8250df", "#9a6700", "#b3266e")
_MARKERS = "osD^vP"
_MUTED, _BAND = "#59636e", "#e3eef9"
_WIDTH, _HEIGHT = 4.2, 2.8  # inches; small, so that the text stays legible on a phone
_ROW, _FRAME = 0.26, 0.9
_LABEL_WIDTH, _LABEL_LINES = 24, 3
_MARKED_POINTS = 12


class _Figure(Figure):
    def _repr_svg_(self) -> str:
        """For Jupyter, whether or not pyplot has been imported."""
        return to_svg(self).decode()


def _text(text: object, width: int = _LABEL_WIDTH) -> str:
    """Between two dollar signs, Matplotlib would read a user's text as a formula."""
    spaced = re.sub(r",(?=[a-z])", ", ", printable(str(text)))  # a spec breaks between options
    lines = textwrap.wrap(spaced, width, max_lines=_LABEL_LINES, placeholder="…")
    return "\n".join(lines).replace("$", r"\$")


def _frame(height: float = _HEIGHT) -> tuple[Figure, Axes]:
    figure = _Figure(figsize=(_WIDTH, height), layout="constrained")
    axes = figure.subplots()
    axes.spines[["top", "right"]].set_visible(False)
    return figure, axes


def _scale(axis: Axis, label: str, percent: bool) -> None:
    axis.set_label_text(_text(label, 2 * _LABEL_WIDTH))
    axis.set_major_locator(MaxNLocator(5))
    axis.set_major_formatter(PercentFormatter(1) if percent else "{x:,g}")


def _legend(figure: Figure, series: Mapping[str, Floats]) -> None:
    if len(series) > 1:
        columns = min(len(series), 2 if max(map(len, series)) > _LABEL_WIDTH // 3 else 4)
        figure.legend(loc="outside upper center", ncols=columns, frameon=False, fontsize="small")


def _finite(table: pd.DataFrame, columns: Iterable[str]) -> Floats:
    values = table[list(columns)].to_numpy(float)
    return np.where(np.isfinite(values), values, np.nan).T


def _series(plot: Plot) -> dict[str, Floats]:
    """The values and their two bounds, by name in the legend."""
    columns = {plot.values: plot.values} if isinstance(plot.values, str) else plot.values
    return {name: _finite(plot.table, Estimate().columns(each)) for name, each in columns.items()}


@functools.singledispatch
def draw(plot: Plot) -> Figure:
    raise TypeError(f"cannot draw a {type(plot).__name__}")


@draw.register
def _dots(plot: Dots) -> Figure:
    labels, series = list(map(_text, plot.table[plot.rows])), _series(plot)
    rows = np.arange(len(labels))
    depth = max([*(each.count("\n") * 0.7 + 1 for each in labels), 0.65 * len(series)])
    figure, axes = _frame(_FRAME + _ROW * depth * max(len(rows), 3) + _ROW * (len(series) > 1))
    if (line := plot.line) is not None:
        axes.axvspan(line - plot.band, line + plot.band, color=_BAND, linewidth=0)
        axes.axvline(line, color=_MUTED, linewidth=0.8, linestyle="--")
    for number, (name, (value, low, high)) in enumerate(series.items()):
        at = rows + (number - (len(series) - 1) / 2) * 0.7 / len(series)
        colour, marker = _COLOURS[number % len(_COLOURS)], _MARKERS[number % len(_MARKERS)]
        if plot.corrected:
            wider = _finite(plot.table, ["corrected_low", "corrected_high"])
            axes.hlines(at, *wider, color=colour, linewidth=1)
        axes.hlines(at, low, high, color=colour, linewidth=3.5)
        axes.plot(value, at, marker, color=colour, mfc="white", markersize=5, label=_text(name))
    axes.set_yticks(rows, labels, fontsize="small")
    axes.set_ylim(len(rows) - 0.5, -0.5)
    axes.margins(x=0.08)
    if plot.limits:
        axes.set_xlim(plot.limits)
    _scale(axes.xaxis, plot.label, plot.percent)
    _legend(figure, series)
    return figure


@draw.register
def _lines(plot: Lines) -> Figure:
    along, series = list(plot.table[plot.along]), _series(plot)
    if plot.by:
        along, columns = sorted(set(along)), Estimate().columns(str(plot.values))
        series = {
            str(group): _finite(rows.set_index(plot.along).reindex(along), columns)
            for group, rows in plot.table.groupby(plot.by, sort=False, observed=True)
        }
    figure, axes = _frame(_HEIGHT + _ROW * (len(series) // 3))
    if (line := plot.line) is not None:
        axes.axhline(line, color=_MUTED, linewidth=0.8, linestyle="--")
    for number, (name, (value, low, high)) in enumerate(series.items()):
        colour = _COLOURS[number % len(_COLOURS)]
        marker = _MARKERS[number % len(_MARKERS)] if len(along) <= _MARKED_POINTS else ""
        style = "-" if number < len(_COLOURS) else "--"
        axes.fill_between(along, low, high, color=colour, alpha=0.18, linewidth=0)
        axes.plot(along, value, marker + style, color=colour, markersize=4, label=_text(name))
    axes.set_xlabel(_text(plot.along_label))
    axes.xaxis.set_major_locator(MaxNLocator(7, integer=True))
    axes.xaxis.set_major_formatter(EngFormatter(sep=""))
    _scale(axes.yaxis, plot.label, plot.percent)
    _legend(figure, series)
    return figure


@draw.register
def _histogram(plot: Histogram) -> Figure:
    values, (figure, axes) = plot.table[plot.values], _frame()
    low, high = int(np.min(values)), int(np.max(values))
    step = (high - low) // 40 + 1
    edges = np.arange(low, high + step + 1, step) - 0.5
    weights = np.full(len(values), 1 / len(values))
    axes.hist(values, edges.tolist(), weights=weights, color=_COLOURS[0])
    axes.set_xlabel(plot.label)
    axes.xaxis.set_major_locator(MaxNLocator(7, integer=True))
    _scale(axes.yaxis, "Share of games", percent=True)
    return figure


def to_svg(figure: Figure) -> bytes:
    """The same for the same data."""
    buffer = io.BytesIO()
    letters = {letter for text in figure.findobj(Text) for letter in text.get_text()} - {"\n"}
    font = get_font(findfont(Text().get_fontproperties()))
    # Where our font lacks a script, the words stay text, for the viewer's own fonts to draw.
    drawn = all(font.get_char_index(ord(letter)) for letter in letters)
    settings: Any = {"svg.hashsalt": "meeple-sim", "svg.fonttype": "path" if drawn else "none"}
    with matplotlib.rc_context(settings), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from|Matplotlib currently does not")
        figure.savefig(buffer, format="svg", metadata={"Date": None})
    return buffer.getvalue()


def data_uri(plot: Plot) -> str:
    return f"data:image/svg+xml;base64,{base64.b64encode(to_svg(draw(plot))).decode()}"
