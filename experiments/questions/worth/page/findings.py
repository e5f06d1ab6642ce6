"""The sentences on what gifts are worth."""

import math
from dataclasses import dataclass
from typing import Any

import pandas as pd

from experiments.report import wording
from experiments.stats.estimate import Estimate
from meeple_sim import Game
from meeple_sim.engine.gifts import MONEY, Gifts

OVERPOWERED = "overpowered"
UNDERPOWERED = "underpowered"

_NAMED = 3  # further verdicts in the headline
_WHOLE_FROM = 100  # smaller sums of money need a decimal


@dataclass(frozen=True)
class Asked:
    game: Game
    declared: Gifts
    agent: str
    games: int  # for each gift and round
    margin: float

    @property
    def largest_sum(self) -> int:
        return max((each.amount for each in self.declared.sums), default=0)

    @property
    def form(self) -> str:
        """For money."""
        return ",.0f" if self.largest_sum >= _WHOLE_FROM else ".1f"

    def amount(self, money: float) -> str:
        return f"{wording.fixed(money, self.form)} {self.declared.currency}"

    def money(self, row: Any) -> str:
        """A row's worth in money, with its interval. A star marks one past the largest sum."""
        value, low, high = Estimate.read(row, "money")
        shown = [
            wording.fixed(x, self.form) if math.isfinite(x) else "?" for x in (value, low, high)
        ]
        if math.isfinite(value):
            return f"{shown[0]}{'*' * (value > self.largest_sum)} ({shown[1]} to {shown[2]})"
        return f"over {self.largest_sum:,}" if low > self.largest_sum else "unknown"


def first_round(rows: pd.DataFrame) -> pd.DataFrame:
    return rows[rows["round"] == rows["round"].min()]


def flagged(rows: pd.DataFrame) -> list[pd.DataFrame]:
    """The rounds in which each gift is over- or underpowered, the furthest out first."""
    out = rows[rows["verdict"].isin([OVERPOWERED, UNDERPOWERED])]
    out = out.sort_values("edge", key=abs, ascending=False, kind="stable")
    return [own for _, own in out.groupby(["gift", "verdict"], sort=False)]


def headline(asked: Asked, things: pd.DataFrame) -> str:
    if things.empty:
        return "No seat could take a gift, so nothing was measured."
    best = (first := first_round(things)).iloc[0]
    most = "the most: " * (len(first) > 1)
    top = f"In round {best['round']}, {_name(best)} is worth {most}{_worth(asked, best)}."
    if not (out := flagged(things)):
        judged = things["verdict"].notna().any()
        return top + " Nothing is clearly over- or underpowered." * bool(judged)
    worst = out[0].iloc[0]
    others = out[1:]
    also = [f"{_name(rows.iloc[0])} ({_verdict_and_rounds(rows)})" for rows in others[:_NAMED]]
    also += [f"{len(others) - _NAMED} more"] * (len(others) > _NAMED)
    said = [_verdict(asked, out[0])]
    said += [f"Also out of line: {wording.joined(also)}."] if also else []
    return " ".join(said + [top] * (best["gift"] != worst["gift"]))


def advice(measured: pd.DataFrame) -> str:
    if flagged(measured):
        return "Try a change with `--set` or `--rules`, and measure again."
    several = len(measured.groupby(["kind", "round"])) > 1
    if (measured["verdict"] == "undecided").any():
        closer = "name one kind with `--gift` and one `--round`" if several else "raise `--games`"
        return f"For a closer look, {closer}."
    return ""


def of_kind(asked: Asked, rows: pd.DataFrame) -> list[str]:
    first = first_round(rows)
    said = [_verdict(asked, own) for own in flagged(rows)]
    best = first.iloc[0]
    worst = first.iloc[-1]
    if len(first) == 1:
        return [*said, f"In round {best['round']}, {_name(best)} is worth {_worth(asked, best)}."]
    return [
        *said,
        f"Of the {best['kind']} in round {best['round']}, {_name(best)} measures highest "
        f"({_worth(asked, best)}) and {_name(worst)} lowest ({_worth(asked, worst)}).",
    ]


def of_money(asked: Asked, exchange: pd.DataFrame, measured: pd.DataFrame) -> list[str]:
    rounds = [rows for _, rows in exchange.groupby("round")]
    said = []
    for rows in rounds[:1] + rounds[1:][-1:]:
        sums = wording.joined(f"{amount:,}" for amount in rows["money"])
        gains = wording.joined(wording.fixed(points, ".1f") for points in rows["points"])
        number = rows["round"].iloc[0]
        currency = asked.declared.currency
        said.append(f"In round {number}, gifts of {sums} {currency} gain {gains} points.")
    for row in measured[measured["kind"] == MONEY].head(1).to_dict("records"):
        said.append(f"As a check, a separate gift of {row['gift']} measures {asked.money(row)}.")
    return said


def never_taken(worth: pd.DataFrame) -> list[str]:
    return [
        f"In round {number} the seat could never take {wording.joined(rows['gift'])}."
        for number, rows in worth[worth["games"] == 0].groupby("round")
    ]


def _name(row: Any) -> str:
    return wording.quoted(row["gift"])


def _worth(asked: Asked, row: Any) -> str:
    points = f"{wording.fixed(row['points'], '.1f')} points"
    money = row.get("money", math.nan)
    if money > asked.largest_sum:
        return f"{points}, more than {asked.amount(asked.largest_sum)} would gain"
    return f"{points}, as much as {asked.amount(money)}" if 0 < money < math.inf else points


def _verdict_and_rounds(rows: pd.DataFrame) -> str:
    rounds = sorted(rows["round"])
    return f"{rows['verdict'].iloc[0]} in round{'s' * (len(rounds) > 1)} {wording.joined(rounds)}"


def _verdict(asked: Asked, rows: pd.DataFrame) -> str:
    """Of one gift, in the rounds of `rows`, the furthest out first."""
    row = rows.iloc[0]
    then = f"in round {row['round']} it" if len(rows) > 1 else "it"
    said = (
        f"{_name(row)} is {_verdict_and_rounds(rows)}: {then} is worth "
        f"{wording.fixed(row['points'], '.1f')} points, where other {row['kind']} are worth "
        f"{wording.fixed(row['peers'], '.1f')}."
    )
    if math.isnan(row.get("price", math.nan)):
        return said
    gap = f"{abs(row['edge']):.1f} points {'ahead of' if row['edge'] > 0 else 'behind'} them"
    return f"{said} Players pay {asked.amount(row['price'])} for it, and after prices it is {gap}."
