"""What each varied rule does: a sentence, a chart and a row of a table."""

from typing import Any

import pandas as pd

from experiments.questions.shared import verdicts
from experiments.questions.tune.page.found import Found
from experiments.questions.tune.page.settings import cell
from experiments.report import wording
from experiments.report.contents import Section
from experiments.report.plots import Dots, Lines, Plot
from experiments.stats.estimate import Estimate

CHARTS = 8
_LINES = 5
_LABEL = "Change in win share"


def sections(found: Found) -> list[Section]:
    """None if every rule had one value."""
    rows = found.tables["effects"]
    if rows.empty:
        return []
    # Of two seats, one gains what the other loses; rounding lets the gain be named.
    rows = rows.assign(size=rows["change"].abs().round(9), name=_names(found, rows))
    ranked = rows.sort_values(["clear", "size", "change"], ascending=False, kind="stable")
    largest = ranked[ranked["value"] != ranked["reference"]].drop_duplicates("rule")
    tops = largest.to_dict("records")
    table = {
        "Rule": list(largest["rule"]),
        "Value": [f"{cell(top['reference'])} → {cell(top['value'])}" for top in tops],
        "Moves most": [f"{top['name']}{_with(found, top)}" for top in tops],
        "Games in 100": wording.column(largest, "change", wording.per_100),
    }
    note = (
        "Each rule's largest effect, with the other rules held still. It is fitted to all the "
        "settings. Its 95% range is not widened for the many effects, as a clear one's must be."
    )
    plots = [_chart(found, rows[rows["rule"] == top["rule"]], top) for top in tops[:CHARTS]]
    return [Section("What each rule does", _sentences(found, tops), plots, table, note)]


def _names(found: Found, rows: pd.DataFrame) -> list[str]:
    splits = {each.splits[0].by: each.splits[0] for each in found.confirmed}
    return [
        verdicts.named(splits[by], it) for by, it in zip(rows["by"], rows["level"], strict=True)
    ]


def _sentences(found: Found, tops: list[dict[str, Any]]) -> list[str]:
    said = []
    if (top := tops[0])["clear"]:
        change = Estimate.read(top, "change")
        said.append(
            f"Taking `{top['rule']}` from {cell(top['reference'])} to {cell(top['value'])} "
            f"{'raises' if change.value > 0 else 'lowers'} the win share of {top['name']} by "
            f"{wording.in_100(change.value)}{_with(found, top)}."
        )
    if idle := [f"`{each['rule']}`" for each in tops if not each["clear"]]:
        said.append(f"No win share clearly moves with {wording.joined(idle)}.")
    return [" ".join(said)]


def _chart(found: Found, rows: pd.DataFrame, top: dict[str, Any]) -> Plot:
    """In the case that the rule moves most, for the levels that it moves most."""
    rows = rows[(rows["players"] == top["players"]) & (rows["by"] == top["by"])]
    rows = rows[rows["name"].isin(rows.groupby("name")["size"].max().nlargest(_LINES).index)]
    name = f"effect of {top['rule']}"
    rule = f"{top['rule']}{_with(found, top)}"
    if all(type(each) in (int, float) for each in rows["value"]):
        return Lines(name, rows, "change", _LABEL, "value", rule, "name", per_100=True, line=0)
    rows = rows[(rows["name"] == top["name"]) & (rows["value"] != rows["reference"])]
    label = f"{wording.capital(top['name'])}, against {rule} = {cell(top['reference'])}"
    rows = rows.assign(name=list(map(cell, rows["value"])))
    return Dots(name, rows, "change", label, per_100=True, line=0)


def _with(found: Found, row: dict[str, Any]) -> str:
    return f" with {row['players']} players" * (len(found.counts) > 1)
