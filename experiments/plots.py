"""The plots of a balance report. They leave pyplot's global state alone."""

import base64
import io
import math

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from experiments.study import Level, Study

_INK, _MUTED, _BAND = "#0b5cad", "#59636e", "#e3eef9"
_SIZE = (4.2, 2.8)  # inches; small, so that the text stays legible on a phone


def _seat_axes(level: Level, label: str) -> tuple[Figure, Axes]:
    figure = Figure(figsize=_SIZE, layout="constrained")
    axes = figure.subplots()
    seats = range(len(level.seats))
    axes.set_xticks(seats, [f"Seat {seat}" for seat in seats])
    axes.set_xlim(-0.5, len(seats) - 0.5)
    axes.set_ylabel(label)
    axes.spines[["top", "right"]].set_visible(False)
    return figure, axes


def win_shares(study: Study, level: Level) -> Figure:
    """Each seat's share against the band that counts as fair, on a scale that all levels share."""
    figure, axes = _seat_axes(level, "Win share")
    even, tolerance = study.even_share, study.tolerance
    axes.axhspan(even - tolerance, even + tolerance, color=_BAND, linewidth=0)
    axes.axhline(even, color=_MUTED, linewidth=0.8, linestyle="--")
    for seat, tally in enumerate(level.seats):
        axes.vlines(seat, *level.corrected_interval(seat), color=_INK, linewidth=1)
        axes.vlines(seat, *tally.win.share_interval(), color=_INK, linewidth=3.5)
        axes.plot(seat, tally.win.value, "o", color=_INK, markerfacecolor="white", markersize=5)
    reach = max(
        abs(bound - even)
        for each in study.levels
        for seat in range(len(each.seats))
        for bound in each.corrected_interval(seat)
    )
    reach = 1.15 * max(reach, tolerance)
    axes.set_ylim(max(even - reach, 0), min(even + reach, 1))
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    return figure


def scores(level: Level) -> Figure:
    figure, axes = _seat_axes(level, "Mean score")
    for seat, tally in enumerate(level.seats):
        if all(map(math.isfinite, interval := tally.score.interval())):
            axes.vlines(seat, *interval, color=_INK, linewidth=3.5)
        axes.plot(seat, tally.score.value, "o", color=_INK, markerfacecolor="white", markersize=5)
    axes.margins(y=0.2)
    axes.ticklabel_format(axis="y", useOffset=False)
    return figure


def data_uri(figure: Figure) -> str:
    """The figure as the source of an image, the same for the same data."""
    buffer = io.BytesIO()
    with matplotlib.rc_context({"svg.hashsalt": "meeple-sim"}):
        figure.savefig(buffer, format="svg", metadata={"Date": None})
    return f"data:image/svg+xml;base64,{base64.b64encode(buffer.getvalue()).decode()}"
