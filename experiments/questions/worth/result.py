"""What `worth` finds, and the tables made of it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field

import pandas as pd

from experiments.questions.shared.gift_runs import Effect
from experiments.report.contents import Tables
from experiments.stats.agreement import Agreement
from experiments.stats.estimate import Estimate
from experiments.stats.verdicts import verdict_on

OVERPOWERED = "overpowered"
UNDERPOWERED = "underpowered"
OUT_OF_LINE = (OVERPOWERED, UNDERPOWERED)
IN_LINE = "in line"
DEPENDS_ON_PRICE = "depends on price"
DISPUTED = "members disagree"
MISPLAYED = "misplayed"
UNDECIDED = "undecided"
_UNKNOWN = Estimate()


@dataclass(frozen=True)
class Standing:
    """Of a gift among the others of its kind, in points. By default, one that was not compared."""

    peers: float = math.nan  # what a typical other is worth
    gross_edge: Estimate = _UNKNOWN  # its lead over that
    edge: Estimate = _UNKNOWN  # its lead after what each costs
    margin: float | None = None  # as a share of `peers`; None after too few games to judge
    # Of a panel's members, on the sign of each of those leads.
    gross_agreement: Agreement | None = None
    agreement: Agreement | None = None

    @property
    def doubt(self) -> Agreement | None:
        """One of those that is no agreement, and for choice a disagreement."""
        found = [it for it in (self.gross_agreement, self.agreement) if it]
        doubts = [it for it in found if it.consensus != "agree"]
        return min(doubts, key=lambda it: it.consensus != "disagree", default=None)

    @property
    def is_withheld(self) -> bool:
        """Whether it is out of line on average, but the members are not shown to agree on that."""
        return self.on_average in OUT_OF_LINE and self.doubt is not None

    @property
    def verdict(self) -> str | None:
        """`on_average`, if a panel's members allow it."""
        if self.doubt is None or self.on_average in (None, IN_LINE):
            return self.on_average
        if self.doubt.consensus == "disagree":
            return DISPUTED
        return UNDECIDED if self.is_withheld else self.on_average

    @property
    def on_average(self) -> str | None:
        """One that holds both before and after prices.

        A gift goes to any seat, and a price is paid by those who can use the thing best. So a high
        price alone makes nothing underpowered. Nor is a thing overpowered that costs its worth.
        """
        if self.margin is None:
            return None
        before = self._judged(self.gross_edge, self.margin)
        after = self._judged(self.edge, self.margin)
        if before == after:
            return after
        disagree = after in OUT_OF_LINE or (after == IN_LINE and before in OUT_OF_LINE)
        return DEPENDS_ON_PRICE if disagree else UNDECIDED

    def _judged(self, edge: Estimate, margin: float) -> str:
        verdict = verdict_on([edge], 0, margin * abs(self.peers))
        if verdict == "unfair":
            return OVERPOWERED if edge.value > 0 else UNDERPOWERED
        return IN_LINE if verdict == "fair" else UNDECIDED


@dataclass(frozen=True)
class Worth:
    """Of one gift in one round."""

    gift: str
    kind: str
    round: int
    effect: Effect
    money: Estimate = _UNKNOWN  # the sum that gains as many points
    price: Estimate = _UNKNOWN  # that buyers paid in the games without a gift
    standing: Standing = field(default_factory=Standing)
    run: str = ""
    surplus: Estimate = _UNKNOWN  # `money` less `price`

    @property
    def verdict(self) -> str | None:
        return MISPLAYED if self.effect.misplay else self.standing.verdict

    def row(self) -> dict[str, object]:
        return {
            "gift": self.gift,
            "kind": self.kind,
            "round": self.round,
            **self.effect.row(),
            **self.money.columns("money"),
            "peers": self.standing.peers,
            **self.standing.edge.columns("edge"),
            "verdict": self.verdict,
            **self.price.columns("price"),
            "run": self.run,
            **self.standing.gross_edge.columns("gross_edge"),
            **self.surplus.columns("surplus"),
        }


@dataclass(frozen=True)
class Sum:
    """A gift of money in one round, which is a point on the curve of exchange."""

    round: int
    money: int
    effect: Effect
    run: str = ""

    def row(self) -> dict[str, object]:
        return {"round": self.round, "money": self.money, **self.effect.row(), "run": self.run}


@dataclass(frozen=True)
class Valuation:
    """What each gift is worth in points, wins and money."""

    agent: str
    players: int
    games: int  # for each gift and round
    margin: float  # as a share of what a gift's peers are worth
    gifts: Sequence[Worth]  # by round, and then in the game's order
    currency: str = ""
    sums: Sequence[Sum] = ()
    repeated: bool = False  # whether the agents kept playing the same games, so more would not help

    @property
    def largest_sum(self) -> int:
        return max((each.money for each in self.sums), default=0)

    @property
    def measured(self) -> list[Worth]:
        """The gifts that were ever taken, ranked by points within each round."""
        taken = (each for each in self.gifts if each.effect.games)
        return sorted(taken, key=lambda each: (each.round, -each.effect.points.value))

    def tables(self) -> Tables:
        worth = pd.DataFrame(each.row() for each in self.gifts)
        worth = worth.sort_values(["round", "points"], ascending=[True, False], ignore_index=True)
        if not self.currency:
            worth = worth.drop(
                columns=worth.filter(regex="^(money|price|gross_edge|surplus)").columns
            )
        tables = {
            "worth": worth,
            "exchange": pd.DataFrame(each.row() for each in self.sums),
            "members": pd.DataFrame(
                {"gift": each.gift, "round": each.round, "member": member, **own.columns("points")}
                for each in self.gifts
                for member, own in enumerate(each.effect.members)
            ),
        }
        return {name: table for name, table in tables.items() if len(table)}
