"""Plots of a report's tables. Matplotlib is slow to import, so each is drawn only on demand."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from experiments.results.report import Plot

Values = str | Mapping[str, str]  # a column, or several by their names in the legend


def _estimates(table: pd.DataFrame, column: str) -> Any:
    return table[[column, f"{column}_low", f"{column}_high"]].to_numpy(float)


def _series(table: pd.DataFrame, values: Values) -> dict[str, Any]:
    columns = {values: values} if isinstance(values, str) else values
    return {name: _estimates(table, column) for name, column in columns.items()}


def dots(
    name: str, table: pd.DataFrame, rows: str, values: Values, label: str, **style: Any
) -> Plot:
    def draw() -> Any:
        from experiments.report import figures as plots

        return plots.dots(list(table[rows]), _series(table, values), label, **style)

    return Plot(name, f"{label}, with 95% intervals", draw)


def lines(
    name: str,
    table: pd.DataFrame,
    along: str,
    values: Values,
    labels: tuple[str, str],
    by: str | None = None,
    **style: Any,
) -> Plot:
    """With `by`, one line for each value of that column."""

    def draw() -> Any:
        from experiments.report import figures as plots

        if by is None or not isinstance(values, str):
            return plots.lines(list(table[along]), _series(table, values), labels, **style)
        steps = sorted(set(table[along]))
        series = {
            str(group): _estimates(rows.set_index(along).reindex(steps), values)
            for group, rows in table.groupby(by, sort=False, observed=True)
        }
        return plots.lines(steps, series, labels, **style)

    return Plot(name, f"{labels[1]} by {labels[0].lower()}, with 95% intervals", draw)


def histogram(name: str, values: Any, label: str) -> Plot:
    def draw() -> Any:
        from experiments.report import figures as plots

        return plots.histogram(values, label)

    return Plot(name, f"The share of games by {label.lower()}", draw)
