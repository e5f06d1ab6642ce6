"""What wins, in words and plots."""

import pandas as pd

from experiments.report import wording
from experiments.report.contents import Section, Tables
from experiments.report.plots import Dots, Lines
from meeple_sim import Game
from meeple_sim.engine.contract import Statistic
from meeple_sim.engine.features import statistic_columns

_PLOTTED = 12
_NAMED = 3
_MIN_CELL_GAMES = 5  # for a mean to be drawn


def _findings(found: Tables) -> list[str]:
    parts = found["score_parts"]
    actions = _most_telling(found["actions"]).query("clear")
    if not (parts["gap"] > 0).any():
        return []
    part = parts.loc[parts["gap"].idxmax()]
    said = [
        f"winners pull ahead most in {wording.spoken(part['name'])}, where they score "
        f"{part['gap']:,.1f} points more than the rest"
    ]
    uses = [
        f"{wording.joined(map(wording.quoted, rows['name'][:_NAMED]))} {word} often"
        for word, rows in (("more", actions.query("gap > 0")), ("less", actions.query("gap < 0")))
        if len(rows)
    ]
    said += [f"they choose {', and '.join(uses)}"] * bool(uses)
    said.append("that is correlation: a habit of winners may follow from leading")
    return [" ".join(map(wording.sentence, said))]


def _most_telling(table: pd.DataFrame) -> pd.DataFrame:
    return table.sort_values("z", key=abs, ascending=False, kind="stable")


def section(game: Game, found: Tables) -> Section:
    parts = found["score_parts"]
    actions = _most_telling(found["actions"])[:_PLOTTED]
    drawn = (("score_parts", parts, "points"), ("actions", actions, "uses a game"))
    plots = [
        Dots(name, _ranked(table), "gap", f"Winners' extra {label}", line=0)
        for name, table, label in drawn
        if len(table)
    ]
    plain = [each.name for each in game.layout.statistics if not each.axes]
    figures = found["statistics"][found["statistics"]["name"].isin(plain)]
    folded = [
        Section("Where the points come from", table=_shown(parts, "Score part")),
        Section("Actions that differ most", table=_shown(actions, "Action")),
        Section("The game's own figures", table=_shown(figures, "Figure")),
    ]
    for statistic in game.layout.statistics:
        folded += _detail(statistic, found)
    filled = [each for each in folded if any(each.table.values())]
    return Section(
        "What wins?",
        _findings(found),
        plots,
        note="To test whether a habit is a cause, ban it with `meeple ablate`.",
        folded=[Section("The figures behind this", folded=filled)],
    )


def _ranked(table: pd.DataFrame) -> pd.DataFrame:
    return table.assign(name=table["name"].map(wording.spoken)).sort_values("gap", ascending=False)


def _shown(table: pd.DataFrame, heading: str) -> dict[str, list[str]]:
    return {
        heading: list(map(wording.spoken, table["name"])),
        "Winners": [wording.fixed(value, ",.2f") for value in table["winners"]],
        "The rest": [wording.fixed(value, ",.2f") for value in table["rest"]],
        "Difference": wording.column(table, "gap", form="+,.2f"),
    }


def _detail(statistic: Statistic, found: Tables) -> list[Section]:
    title = wording.spoken(statistic.name).capitalize()
    names = list(statistic_columns([statistic]))
    if statistic.per:
        return [_breakdown(statistic, title, found["breakdowns"].query("name == @statistic.name"))]
    if statistic.levels:
        rows = found["outcomes"][found["outcomes"]["name"].isin(names)]
        pairs = zip(rows["name"], rows["level"], strict=True)
        table = {
            title: [f"{name}: {level}" if statistic.axes else level for name, level in pairs],
            "Share of players": wording.column(rows, "share", wording.share),
            "Their win share": wording.column(rows, "win", wording.share),
        }
        return [Section(title, table=table)]
    rows = found["statistics"][found["statistics"]["name"].isin(names)]
    return [Section(f"{title}, one by one", table=_shown(rows, title))] if statistic.axes else []


def _breakdown(statistic: Statistic, title: str, rows: pd.DataFrame) -> Section:
    places = list(dict.fromkeys(rows["at"]))
    table: dict[str, list[str]] = {statistic.per.capitalize(): list(dict.fromkeys(rows["level"]))}
    for at in places:
        table[at] = wording.column(rows[rows["at"] == at], "mean", form=",.0f")
    plots = []
    if all(at.isdecimal() for at in places):  # such as rounds
        drawn = rows[rows["games"] >= _MIN_CELL_GAMES].astype({"at": int})
        label = f"Mean {title.lower()}"
        along = statistic.along.capitalize()
        if len(drawn):
            plots = [Lines(statistic.name, drawn, "mean", label, "at", along, by="level")]
    return Section(f"{title} by {statistic.per} and {statistic.along}", plots=plots, table=table)
