"""What a plot shows. `figures` draws it, on demand, since Matplotlib is slow to import."""

from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass

import pandas as pd


@dataclass(frozen=True)
class Plot:
    name: str
    table: pd.DataFrame
    values: str | Mapping[str, str]  # a column, or several by their names in the legend
    label: str  # of the values' axis
    _: KW_ONLY
    percent: bool = False
    per_100: bool = False  # for a difference of shares, which is shown in games in 100
    line: float | None = None  # a value to mark, such as an even share

    @property
    def alt(self) -> str:
        return f"{self.label}, with 95% intervals"


@dataclass(frozen=True, kw_only=True)
class Dots(Plot):
    """For each row, a dot and an interval for each of the values.

    If a value ``x`` has a column ``x_members``, the list in each of its cells is drawn as ticks.
    """

    rows: str = "name"
    band: float = 0.0  # shaded to each side of `line`
    band_label: str = "Fair"
    # Whether to draw the interval of ``x_corrected``, or of ``corrected``, for that of ``x``.
    corrected: bool = False
    limits: tuple[float, float] | None = None

    @property
    def alt(self) -> str:
        return f"{self.label}, with intervals, for {', '.join(map(str, self.table[self.rows]))}"


@dataclass(frozen=True)
class Lines(Plot):
    """Each of the values as a line, in a ribbon that is its interval."""

    along: str
    along_label: str
    by: str | None = None  # a column, each value of which gets a line

    @property
    def alt(self) -> str:
        return f"{self.label} by {self.along_label.lower()}, with 95% intervals"


@dataclass(frozen=True)
class Histogram(Plot):
    """The share of games with each whole number."""

    @property
    def alt(self) -> str:
        return f"The share of games by {self.label.lower()}"
