"""The report on what gifts are worth."""

import math
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

from experiments.report import wording
from experiments.report.contents import Contents, Section, Tables
from experiments.report.plots import Dots, Lines, Plot
from experiments.stats.estimate import Estimate
from meeple_sim import Game
from meeple_sim.engine.gifts import MONEY, NOTHING, Gifts

OVERPOWERED, UNDERPOWERED = "overpowered", "underpowered"

_POINTS = "Points gained on the rivals"
_SMALL_KIND, _ENDS = 8, 2  # of a larger kind, the first chart has only so many of each end
_NAMED = 3  # verdicts in the headline

_METHOD = (
    "Every deal is played once without a gift, and once more for each gift and round, with the "
    "same players and the same luck. One seat, a different one from deal to deal, is handed the "
    "gift at the start of that round, and play goes on. So the gift causes the difference. Points "
    "are the change in that seat's lead over its rivals' mean score. Games in which it could not "
    "take the gift are left out.\n\n"
    "A gift is over- or underpowered if it differs from the other gifts of its kind in that round "
    "by more than {margin:g}% of their worth, over the whole of an interval that is corrected for "
    "the number of gifts. Where there are five or more others, their best and worst are left out."
)
_MONEY_METHOD = (
    "\n\nSums of money are given in the same way. A gift's worth in {currency} is the sum that "
    "gains as many points, read from the line through those sums; its interval is Fieller's, and "
    "counts the error of that line too. Things that are bought are compared after their price. "
    "Prices are only observed: they are what buyers who wanted the thing paid in the games without "
    "a gift. A gift goes to any seat, wanted or not, and uses up no turn to buy it, so worth less "
    "price is no buyer's profit."
)


@dataclass(frozen=True)
class Asked:
    game: Game
    declared: Gifts
    agent: str
    games: int  # for each gift and round
    margin: float

    def money(self, row: Any) -> str:
        """A row's worth in money, with its interval."""
        value, low, high = estimate = Estimate.read(row, "money")
        if math.isinf(value):
            bound = f"over {low:,.0f}" if value > 0 else f"under {high:,.0f}"
            return bound if math.isfinite(low if value > 0 else high) else "unknown"
        if math.isfinite(high - low) or math.isnan(value):
            return wording.number(estimate, self.form)
        ends = [wording.fixed(end, self.form) if math.isfinite(end) else "?" for end in (low, high)]
        return f"{wording.fixed(value, self.form)} ({ends[0]} to {ends[1]})"

    @property
    def form(self) -> str:
        """For sums of money: small ones need a decimal."""
        return (
            ",.0f" if max((each.amount for each in self.declared.sums), default=0) > 99 else ".1f"
        )


def contents(asked: Asked, tables: Tables) -> Contents:
    measured = tables["worth"][tables["worth"]["games"] > 0]
    things = measured[~measured["kind"].isin([MONEY, NOTHING.kind])]
    sections = [_ranking(asked, measured)] if len(measured) else []
    sections += [_kind(asked, str(kind), rows) for kind, rows in things.groupby("kind", sort=False)]
    if "exchange" in tables:
        sections.append(_exchange(asked, tables["exchange"], measured))
    if "members" in tables:
        sections.append(_members(measured, tables["members"]))
    findings = [
        _headline(asked, things if len(things) else measured),
        *(text for section in sections for text in section.text),
        *_never_taken(tables["worth"]),
    ]
    caveat = (
        f"Ranges are 95% intervals, from {wording.counted(asked.games, 'game')} for each gift and "
        f"round. Every seat is played by {wording.agent(asked.agent)}, and a gift is worth only "
        f"what its holder makes of it. {wording.AGENTS_CAVEAT}"
    )
    currency = asked.declared.currency
    method = (_METHOD + _MONEY_METHOD * bool(currency)).format(
        margin=100 * asked.margin, currency=currency
    )
    summary = {"agent": asked.agent, "games": asked.games, "margin": asked.margin}
    return Contents(
        "what is it worth?",
        findings,
        [caveat],
        tables,
        sections,
        method,
        summary,
        verdict="unfair" if _flagged(measured) else None,
        advice=_advice(measured),
    )


def _headline(asked: Asked, things: pd.DataFrame) -> str:
    if things.empty:
        return "No seat could take a gift, so nothing was measured."
    best, flagged = _first_round(things).iloc[0], _flagged(things)
    most = "the most: " * (things["gift"].nunique() > 1)
    top = f"In round {best['round']}, {best['gift']} is worth {most}{_worth(asked, best)}."
    if not flagged:
        judged = things["verdict"].notna().any()
        return top + " Nothing is clearly over- or underpowered." * bool(judged)
    worst, *others = flagged
    also = [f"{rows['gift'].iloc[0]} ({rows['verdict'].iloc[0]})" for rows in others[:_NAMED]]
    also += [f"{len(others) - _NAMED} more"] * (len(others) > _NAMED)
    said = [_verdict(asked, worst)]
    said += [f"Also out of line: {wording.joined(also)}."] if also else []
    return " ".join(said + [top] * (best["gift"] != worst["gift"].iloc[0]))


def _flagged(rows: pd.DataFrame) -> list[pd.DataFrame]:
    """The rounds in which each gift is over- or underpowered, the furthest out first."""
    out = rows[rows["verdict"].isin([OVERPOWERED, UNDERPOWERED])]
    out = out.sort_values("edge", key=abs, ascending=False, kind="stable")
    return [own for _, own in out.groupby(["gift", "verdict"], sort=False)]


def _worth(asked: Asked, row: Any) -> str:
    points = f"{wording.fixed(row['points'], '.1f')} points"
    if not asked.declared.currency or not math.isfinite(row["money"]):
        return points
    return (
        f"{points}, as much as {wording.fixed(row['money'], asked.form)} {asked.declared.currency}"
    )


def _verdict(asked: Asked, rows: pd.DataFrame) -> str:
    """Of one gift, in the rounds of `rows`, the furthest out first."""
    row, rounds = rows.iloc[0], sorted(rows["round"])
    when = f"round{'s' * (len(rounds) > 1)} {wording.joined(rounds)}"
    then = f"In round {row['round']} it" if len(rounds) > 1 else "It"
    said = (
        f"{wording.sentence(f'{row.gift} is {row.verdict} in {when}')} {then} is worth "
        f"{wording.fixed(row['points'], '.1f')} points, where other {row['kind']} are worth "
        f"{wording.fixed(row['peers'], '.1f')}"
    )
    if math.isnan(row.get("price", math.nan)):
        return f"{said}."
    price = f"{wording.fixed(row['price'], asked.form)} {asked.declared.currency}"
    side = "ahead" if row["edge"] > 0 else "behind"
    return f"{said}; after prices (it sells for {price}) it is {abs(row['edge']):.1f} {side}."


def _advice(measured: pd.DataFrame) -> str:
    if _flagged(measured):
        return "Change it in the rules, and measure again with `--set` or `--rules`."
    if (measured["verdict"] == "undecided").any():
        return "For a closer look, name one kind with `--gift` and one round with `--round`."
    return ""


def _never_taken(worth: pd.DataFrame) -> list[str]:
    return [
        f"In round {number} the seat could never take {wording.joined(rows['gift'])}."
        for number, rows in worth[worth["games"] == 0].groupby("round")
    ]


def _first_round(rows: pd.DataFrame) -> pd.DataFrame:
    return rows[rows["round"] == rows["round"].min()]


def _ranking(asked: Asked, measured: pd.DataFrame) -> Section:
    rows = _first_round(measured)
    kinds = rows.groupby("kind")["gift"]
    place, size = kinds.cumcount(), kinds.transform("size")
    shortened = (size > _SMALL_KIND) & (rows["kind"].nunique() > 1)
    shown = rows[~shortened | (place < _ENDS) | (place >= size - _ENDS)]
    left_out = wording.joined(rows["kind"][shortened].unique()) if shortened.any() else ""
    return Section(
        f"What each gift is worth in round {rows['round'].iloc[0]}",
        plots=[Dots("worth", shown, "points", _POINTS, rows="gift", line=0)],
        table=_table(asked, shown),
        note=left_out and f"Of the {left_out}, only the best and worst are shown here.",
    )


def _table(asked: Asked, rows: pd.DataFrame) -> dict[str, list[str]]:
    shown = {"Gift": list(rows["gift"]), "Points": wording.column(rows, "points", form="+.1f")}
    if asked.game.players > 1:
        shown["Wins in 100"] = wording.column(rows, "win", wording.per_100)
    if currency := asked.declared.currency:
        shown[currency.title()] = [asked.money(row) for row in rows.to_dict("records")]
    return shown


def _kind(asked: Asked, kind: str, rows: pd.DataFrame) -> Section:
    first, rounds = _first_round(rows), rows["round"].nunique()
    text = [_verdict(asked, own) for own in _flagged(rows)]
    if len(first) > 1:
        best, worst = first.iloc[0], first.iloc[-1]
        text.append(
            f"Of the {kind} in round {best['round']}, {best['gift']} measures highest "
            f"({_worth(asked, best)}) and {worst['gift']} lowest ({_worth(asked, worst)})."
        )
    plots: list[Plot] = []
    if rounds > 1 and rows["gift"].nunique() <= _SMALL_KIND:
        plots.append(_by_round(f"{kind} by round", rows, "points", _POINTS, by="gift"))
    elif len(first) > _SMALL_KIND:
        plots.append(Dots(kind, first, "points", _POINTS, rows="gift", line=0))
    details = _table(asked, rows)
    details = {"Gift": details.pop("Gift"), "Round": list(rows["round"]), **details}
    priced, note = "price" in rows and rows["price"].notna().any(), ""
    if priced:
        plots += _against_price(asked, kind, rows)
        details["Price paid"] = wording.column(rows, "price", form=asked.form)
        note = _gaps(asked, rows)
    details["Could take it"] = [wording.percent(share) for share in rows["taken"]]
    if rows["verdict"].notna().any():
        details["Among its kind"] = list(rows["verdict"].fillna(""))
    folded = [Section(f"All the figures for {kind}", table=details)]
    return Section(kind.capitalize(), text, plots, note=note, folded=folded)


def _by_round(name: str, rows: pd.DataFrame, values: Any, label: str, by: str | None) -> Lines:
    return Lines(name, rows, values, label, "round", "Round", by, line=0)


def _against_price(asked: Asked, kind: str, rows: pd.DataFrame) -> list[Plot]:
    values, currency = {"Worth": "money", "Price paid": "price"}, asked.declared.currency
    if rows["round"].nunique() == 1:
        return [Dots(f"{kind} against price", rows, values, currency.title(), rows="gift")]
    return [
        replace(
            _by_round(
                f"{gift} against price", own, values, f"{gift}, in {currency}".capitalize(), None
            ),
            line=None,
        )
        for gift, own in rows.groupby("gift", sort=False)
    ]


def _gaps(asked: Asked, rows: pd.DataFrame) -> str:
    gaps = {
        f"a worth where none of the sums of {asked.declared.currency} does as much": (
            rows["money"].abs() == math.inf
        ),
        "a price where nobody bought it": rows["price"].isna(),
    }
    missing = [what for what, where in gaps.items() if where.any()]
    return f"The charts lack {', and '.join(missing)}." if missing else ""


def _exchange(asked: Asked, exchange: pd.DataFrame, measured: pd.DataFrame) -> Section:
    currency, text = asked.declared.currency, []
    rounds = [rows for _, rows in exchange[exchange["games"] > 0].groupby("round")]
    for rows in rounds[:1] + rounds[1:][-1:]:
        gains = (
            f"{row.money:,} gain {wording.fixed(row.points, '.1f')}" for row in rows.itertuples()
        )
        text.append(f"In round {rows['round'].iloc[0]}, sums of {wording.joined(gains)} points.")
    for row in measured[measured["kind"] == MONEY].head(1).to_dict("records"):
        text.append(f"As a check, {row['gift']}, given apart, measure as {asked.money(row)}.")
    rows = exchange.assign(when=[f"Round {number}" for number in exchange["round"]])
    plot = Lines("exchange", rows, "points", _POINTS, "money", currency.title(), "when", line=0)
    return Section(f"What {currency} are worth", text, [plot])


def _members(measured: pd.DataFrame, members: pd.DataFrame) -> Section:
    own = members.groupby(["gift", "round"])["points"].agg(list).rename("points_members")
    rows = _first_round(measured).join(own, on=["gift", "round"], how="inner")
    note = (
        "Each tick is what a table of one member would show. It is much less exact than the "
        "panel's figure, so the ticks scatter even where the members agree."
    )
    plot = Dots("members", rows, "points", _POINTS, rows="gift", line=0)
    said = "Every interval above counts how far the panel's members disagree."
    return Section("The panel", note=said, folded=[Section("By member", plots=[plot], note=note)])
