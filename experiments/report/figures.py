"""Draws plots with Matplotlib, leaving pyplot's global state alone."""

import functools
import io
import re
import textwrap
import warnings
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

import matplotlib
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.font_manager import findfont, get_font
from matplotlib.text import Text
from matplotlib.ticker import EngFormatter, MaxNLocator

from experiments.report.plots import Dots, Histogram, Lines, Plot
from experiments.stats.estimate import Estimate, Floats
from meeple_sim.errors import printable

_COLOURS = ("#0b5cad", "#c2590a", "#1a7f5a", "#8250df", "#9a6700", "#b3266e")
_MARKERS = "osD^vP"
_MUTED = "#59636e"
_BAND = "#e3eef9"
_ALARM = _COLOURS[1]
# Inches; small, so that the text stays legible on a phone.
_WIDTH = 4.0
_HEIGHT = 2.8
_ROW = 0.28
_FRAME = 0.7
_LABEL_WIDTH = 22
_LABEL_LINES = 3
_LEGEND_WIDTH = 60  # letters, where a key takes as much room as `_KEY_WIDTH`
_KEY_WIDTH = 6
_MARKED_POINTS = 12


class _Figure(Figure):
    def _repr_svg_(self) -> str:
        """For Jupyter, whether or not pyplot has been imported."""
        return to_svg(self).decode()


def _text(text: object, width: int = _LABEL_WIDTH) -> str:
    """Between two dollar signs, Matplotlib would read a user's text as a formula."""
    if len(spaced := printable(str(text))) > width:
        spaced = re.sub("([:,])(?=[a-z])", r"\1 ", spaced)  # a spec breaks between its options
    lines = textwrap.wrap(spaced, width, max_lines=_LABEL_LINES, placeholder="…")
    return "\n".join(lines).replace("$", r"\$")


def _frame(height: float = _HEIGHT) -> tuple[Figure, Axes]:
    figure = _Figure(figsize=(_WIDTH, height), layout="constrained")
    axes = figure.subplots()
    axes.spines[["top", "right"]].set_visible(False)
    return figure, axes


def _scale(axis: Axis, plot: Plot) -> None:
    def tick(value: float, _: object) -> str:
        shown = round(value * (100 if plot.percent or plot.per_100 else 1), 9)
        sign = "+" if plot.line == 0 and shown and not plot.percent else ""
        return f"{shown:{sign}z,g}{'%' * plot.percent}".replace("-", "\N{MINUS SIGN}")

    axis.set_label_text(_text(plot.label, 2 * _LABEL_WIDTH - 8))
    axis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10], min_n_ticks=3))
    axis.set_major_formatter(tick)


def _legend(figure: Figure, axes: Axes) -> None:
    """Above the axes, in a figure that grows to hold it."""
    if labels := axes.get_legend_handles_labels()[1]:
        widest = max(len(line) for each in labels for line in each.splitlines())
        columns = min(len(labels), max(_LEGEND_WIDTH // (widest + _KEY_WIDTH), 1))
        if sum(len(each) + _KEY_WIDTH for each in labels) <= _LEGEND_WIDTH:
            columns = len(labels)
        lines = -(-len(labels) // columns) * max(len(each.splitlines()) for each in labels)
        figure.set_figheight(figure.get_figheight() + 0.75 * _ROW * lines)
        spacing = {"handlelength": 1.3, "handletextpad": 0.5, "columnspacing": 1.2}
        figure.legend(
            loc="outside upper center", ncols=columns, frameon=False, fontsize=9, **spacing
        )


def _finite(table: pd.DataFrame, columns: Iterable[str]) -> Floats:
    values = table[list(columns)].to_numpy(float)
    return np.where(np.isfinite(values), values, np.nan).T


def _columns(plot: Plot) -> Mapping[str, str]:
    """Of the values, by name in the legend."""
    return {plot.values: plot.values} if isinstance(plot.values, str) else plot.values


@functools.singledispatch
def draw(plot: Plot) -> Figure:
    raise TypeError(f"cannot draw a {type(plot).__name__}")


@draw.register
def _dots(plot: Dots) -> Figure:
    labels = list(map(_text, plot.table[plot.rows]))
    columns = _columns(plot)
    rows = np.arange(len(labels))
    several = len(columns) > 1
    depth = max([*(each.count("\n") * 0.55 + 1 for each in labels), 0.75 * len(columns)])
    figure, axes = _frame(_FRAME + _ROW * depth * max(len(rows) + 1, 4))
    line = plot.line
    ticks = []
    for number, (name, column) in enumerate(columns.items()):
        at = rows + (number - (len(columns) - 1) / 2) * 0.8 / len(columns)
        value, low, high = _finite(plot.table, [column, *_bounds(plot, column)])
        colours = np.full(len(rows), _COLOURS[number % len(_COLOURS)])
        if line is not None and plot.band and not several:
            colours[(low > line + plot.band) | (high < line - plot.band)] = _ALARM
        axes.hlines(at, low, high, colors=list(colours), linewidth=3.5, alpha=0.55)
        marker = _MARKERS[number % len(_MARKERS)]
        key = _text(name) if several else None
        axes.scatter(value, at, 32, list(colours), marker=marker, zorder=3, label=key)
        members = plot.table.get(f"{column}_members", ())
        ticks += [(x, y) for y, own in zip(at, members, strict=False) for x in own]
    if line is not None:
        axes.axvline(line, color=_MUTED, linewidth=0.8, linestyle="--", zorder=0.6)
        if plot.band:
            band = (line - plot.band, line + plot.band)
            axes.axvspan(*band, color=_BAND, linewidth=0, zorder=0.5, label=plot.band_label)
    if ticks:
        style: Any = {"color": "#1f2328", "alpha": 0.5, "markersize": 9, "markeredgewidth": 0.8}
        axes.plot(*np.transpose(ticks), "|", label="One member", **style)
    axes.set_yticks(rows, labels, fontsize=9)
    axes.set_ylim(len(rows) - 0.5, -0.5)
    axes.use_sticky_edges = False
    axes.margins(x=0.08)
    if plot.limits:
        axes.set_xlim(plot.limits)
    _scale(axes.xaxis, plot)
    _legend(figure, axes)
    return figure


def _bounds(plot: Dots, column: str) -> list[str]:
    if plot.corrected:
        column = f"{column}_corrected" if f"{column}_corrected_low" in plot.table else "corrected"
    return [f"{column}_low", f"{column}_high"]


@draw.register
def _lines(plot: Lines) -> Figure:
    along = list(plot.table[plot.along])
    series = {
        name: _finite(plot.table, Estimate().columns(each)) for name, each in _columns(plot).items()
    }
    if plot.by:
        along = sorted(set(along))
        columns = Estimate().columns(str(plot.values))
        series = {
            str(group): _finite(rows.set_index(plot.along).reindex(along), columns)
            for group, rows in plot.table.groupby(plot.by, sort=False, observed=True)
        }
    figure, axes = _frame()
    if (line := plot.line) is not None:
        axes.axhline(line, color=_MUTED, linewidth=0.8, linestyle="--")
    for number, (name, (value, low, high)) in enumerate(series.items()):
        colour = _COLOURS[number % len(_COLOURS)]
        marker = _MARKERS[number % len(_MARKERS)] if len(along) <= _MARKED_POINTS else ""
        key = _text(name) if len(series) > 1 else None
        style = "-" if number < len(_COLOURS) else "--"
        axes.fill_between(along, low, high, color=colour, alpha=0.18, linewidth=0)
        axes.plot(along, value, marker + style, color=colour, markersize=4, label=key)
    axes.set_xlabel(_text(plot.along_label))
    axes.xaxis.set_major_locator(MaxNLocator(7, integer=True))
    axes.xaxis.set_major_formatter(EngFormatter(sep=""))
    _scale(axes.yaxis, plot)
    _legend(figure, axes)
    return figure


@draw.register
def _histogram(plot: Histogram) -> Figure:
    values = plot.table[plot.values]
    figure, axes = _frame()
    low, high = int(np.min(values)), int(np.max(values))
    step = (high - low) // 40 + 1
    edges = np.arange(low, high + step + 1, step) - 0.5
    weights = np.full(len(values), 1 / len(values))
    axes.hist(values, edges.tolist(), weights=weights, color=_COLOURS[0])
    axes.set_xlabel(plot.label)
    axes.xaxis.set_major_locator(MaxNLocator(7, integer=True))
    _scale(axes.yaxis, replace(plot, label="Share of games", percent=True))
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
