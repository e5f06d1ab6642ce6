"""The charts and tables on what gifts are worth."""

from typing import Any

import numpy as np
import pandas as pd

from experiments.questions.worth.page import findings
from experiments.questions.worth.page.findings import Asked, first_round
from experiments.report import wording
from experiments.report.contents import Section
from experiments.report.plots import Dots, Lines, Plot

_POINTS = "Points gained on the rivals"
_WINS = "Wins gained in 100 games"
# Of a larger kind, the first chart has only so many of each end.
_SMALL_KIND = 8
_ENDS = 2


def ranking(asked: Asked, measured: pd.DataFrame) -> Section:
    rows = first_round(measured)
    kinds = rows.groupby("kind")["gift"]
    place = kinds.cumcount()
    size = kinds.transform("size")
    shortened = (size > _SMALL_KIND) & (rows["kind"].nunique() > 1)
    shown = rows[~shortened | (place < _ENDS) | (place >= size - _ENDS)]
    notes = _starred(asked, shown)
    if left_out := list(rows["kind"][shortened].unique()):
        notes.append(f"Of the {wording.joined(left_out)}, only the best and worst are shown here.")
    title = f"What each gift is worth in round {rows['round'].iloc[0]}"
    plots = [_points("worth", shown)]
    if asked.game.players > 1:
        plots.append(Dots("win", shown, "win", _WINS, rows="gift", per_100=True, line=0))
    return Section(title, plots=plots, table=_table(asked, shown), note=" ".join(notes))


def kind(asked: Asked, rows: pd.DataFrame, headline: str) -> Section:
    name = rows["kind"].iloc[0]
    first = first_round(rows)
    notes = list[str]()
    plots: list[Plot] = []
    if len(first) > _SMALL_KIND:
        deck = f"{first['gift'].iloc[0].partition(' ')[0]} "  # the title says it already
        plots.append(_points(name, first.assign(gift=first["gift"].str.removeprefix(deck))))
    elif rows["round"].nunique() > 1:
        by_round = (rows, "points", _POINTS, "round", "Round", "gift")
        plots.append(Lines(f"{name} by round", *by_round, line=0))
    table = _table(asked, rows)
    table = {"Gift": table.pop("Gift"), "Round": list(rows["round"]), **table}
    if "price" in rows and rows["price"].notna().any():
        plots += _against_price(asked, name, rows)
        table["Price paid"] = wording.column(rows, "price", form=asked.form)
        notes += _gaps(asked, rows)
        if rows["round"].nunique() > 1:
            currency = asked.declared.currency
            notes.append(f"A worth in {currency} also rises when {currency} themselves do less.")
    table["Could take it"] = [wording.percent(share) for share in rows["taken"]]
    if rows["verdict"].notna().any():
        table["Among its kind"] = list(rows["verdict"].fillna(""))
    figures = Section("All the figures", table=table, note=" ".join(_starred(asked, rows)))
    text = [each for each in findings.of_kind(asked, rows) if each not in headline]
    return Section(wording.capital(name), text, plots, note=" ".join(notes), folded=[figures])


def exchange(asked: Asked, sums: pd.DataFrame, measured: pd.DataFrame) -> Section:
    currency = asked.declared.currency
    rows = sums[sums["games"] > 0]
    rounds = rows["round"].unique()
    shown = rows[rows["round"].isin(rounds[[0, len(rounds) // 2, -1]])]
    shown = shown.assign(when=[f"Round {number}" for number in shown["round"]])
    plot = Lines("exchange", shown, "points", _POINTS, "money", currency.title(), "when", line=0)
    return Section(f"What {currency} are worth", findings.of_money(asked, rows, measured), [plot])


def members(measured: pd.DataFrame, by_member: pd.DataFrame) -> Section:
    own = by_member.groupby(["gift", "round"])["points"].agg(list).rename("points_members")
    plot = _points("members", first_round(measured).join(own, on=["gift", "round"], how="inner"))
    note = (
        "Each tick is what a table of one member would show. It is much less exact than the "
        "panel's figure, so the ticks scatter even where the members agree. The table `members` "
        "has their intervals."
    )
    said = "Every interval above counts how far the members of the expert's panel disagree."
    return Section("The panel", note=said, folded=[Section("By member", plots=[plot], note=note)])


def _points(name: str, rows: pd.DataFrame) -> Dots:
    return Dots(name, rows, "points", _POINTS, rows="gift", line=0)


def _table(asked: Asked, rows: pd.DataFrame) -> dict[str, list[Any]]:
    shown = {"Gift": list(rows["gift"]), "Points": wording.column(rows, "points", form="+.1f")}
    if asked.game.players > 1:
        shown["Wins gained in 100"] = wording.column(rows, "win", wording.per_100, form="+.0f")
    if currency := asked.declared.currency:
        shown[currency.title()] = [asked.money(row) for row in rows.to_dict("records")]
    return shown


def _starred(asked: Asked, rows: pd.DataFrame) -> list[str]:
    if (
        "money" not in rows
        or not (np.isfinite(rows["money"]) & (rows["money"] > asked.largest_sum)).any()
    ):
        return []
    most = asked.amount(asked.largest_sum)
    return [f"* More than {most}, the largest sum that was tried, and counted at that sum's rate."]


def _against_price(asked: Asked, name: str, rows: pd.DataFrame) -> list[Plot]:
    values = {"Worth": "money", "Price paid": "price"}
    currency = asked.declared.currency
    if rows["round"].nunique() == 1:
        return [Dots(f"{name} against price", rows, values, currency.title(), rows="gift")]
    labels = {gift: wording.capital(f"{gift}, in {currency}") for gift in rows["gift"]}
    return [
        Lines(f"{gift} against price", rows[rows["gift"] == gift], values, label, "round", "Round")
        for gift, label in labels.items()
    ]


def _gaps(asked: Asked, rows: pd.DataFrame) -> list[str]:
    gaps = {
        f"a worth where {asked.declared.currency} do too little to match it": np.isinf(
            rows["money"]
        ),
        "a price where nobody bought it": rows["price"].isna(),
    }
    missing = [what for what, where in gaps.items() if where.any()]
    return [f"The charts lack {', and '.join(missing)}."] if missing else []
