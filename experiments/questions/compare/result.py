"""What `compare` finds, and the tables that are made of it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from experiments.questions.compare.touched import Component
from experiments.report.contents import Tables
from experiments.stats.agreement import Agreement
from experiments.stats.estimate import Estimate
from experiments.stats.verdicts import Split
from meeple_sim import Game
from meeple_sim.agent.specs import AgentSpec

SIDES = BEFORE, AFTER = "before", "after"
Level = int | str  # a seat, or a level of a dealt factor


@dataclass(frozen=True)
class Change:
    """One quantity under both rule sets, and its paired difference."""

    before: Estimate
    after: Estimate
    change: Estimate
    corrected: Estimate  # `change`, widened to hold with any others beside it

    @property
    def clear(self) -> bool:
        return self.corrected.side() != 0

    @property
    def bound(self) -> float:
        """The most that it may have moved, either way."""
        return max(-self.corrected.low, self.corrected.high)

    def columns(self) -> dict[str, float]:
        return (
            self.before.columns(BEFORE) | self.after.columns(AFTER) | self.change.columns("change")
        )


@dataclass(frozen=True)
class LevelChange:
    level: Level
    games: int
    share: Change
    members: list[Change]  # as each member of a panel would give it alone


@dataclass(frozen=True)
class Contrast:
    """Win shares by one factor, in two runs on the same deals."""

    agent: str
    players: int
    games: int
    before: Split
    after: Split
    levels: list[LevelChange]
    spread: Change

    @property
    def noun(self) -> str:
        return self.after.noun

    @property
    def evens(self) -> int:
        """1 if the shares become clearly more even, -1 if less, else 0."""
        return -self.spread.corrected.side()

    @property
    def identical(self) -> bool:
        return not any(each.share.change.value for each in self.levels)

    def spread_row(self) -> dict[str, object]:
        spread = self.spread
        return {
            "games": self.games,
            **spread.before.columns(BEFORE),
            "before_verdict": self.before.verdict,
            **spread.after.columns(AFTER),
            "after_verdict": self.after.verdict,
            **spread.change.columns("change"),
            "clear": spread.clear,
            "players": self.players,
            **spread.corrected.bounds("corrected"),
        }

    def shares_table(self) -> pd.DataFrame:
        return pd.DataFrame(
            {
                "level": each.level,
                "games": each.games,
                **each.share.columns(),
                "clear": each.share.clear,
                **each.share.corrected.bounds("corrected"),
                "players": self.players,
            }
            for each in self.levels
        )

    def members_table(self) -> pd.DataFrame:
        rows = [
            {"level": each.level, "member": member, **own.columns()}
            for each in self.levels
            for member, own in enumerate(each.members)
        ]
        columns = ["level", "member", *self.spread.columns()]
        return pd.DataFrame(rows, columns=columns).assign(players=self.players)


@dataclass(frozen=True)
class Average:
    """A player's score, a part of it, or one of the game's plain statistics."""

    name: str
    games: int
    mean: Change
    clear: bool  # which also takes enough games


@dataclass(frozen=True)
class ComponentChange:
    """A card, a site or the like that the change is about. A side that lacks it has no estimate."""

    component: Component
    status: str  # "new", "changed" or "removed"
    use: Change  # the share of the players who could use it that did
    worth: Change | None = None  # in points, as a gift; None if it was not given
    round: int | None = None  # of that gift
    left_out: bool = False  # it could have been given, but too many others were
    agreement: Agreement | None = None  # of a panel's members, on which way its worth moves
    misplayed: Sequence[str] = ()  # the sides on which it could be ignored, yet clearly hurts

    @property
    def worth_moves(self) -> bool:
        """Clearly, for every member of a panel, and by no error of the agent's."""
        is_agreed = self.agreement is None or self.agreement.consensus == "agree"
        return bool(self.worth and self.worth.clear and is_agreed and not self.misplayed)

    def row(self) -> dict[str, object]:
        unknown = Change(Estimate(), Estimate(), Estimate(), Estimate())
        row: dict[str, object] = {
            "kind": self.component.kind,
            "component": self.component.name,
            "owner": self.component.owner,
            "status": self.status,
        }
        for name, change in (("taken", self.use), ("points", self.worth or unknown)):
            for side, estimate in zip(
                (*SIDES, "change"), (change.before, change.after, change.change), strict=True
            ):
                row |= estimate.columns(f"{name}_{side}")
            row[f"{name}_clear"] = change.clear if change is self.use else self.worth_moves
        return row | {"round": self.round, "misplayed": " and ".join(self.misplayed)}


@dataclass(frozen=True)
class AtCount:
    """The comparison at one number of players."""

    before: Game
    after: Game
    changes: dict[str, Any]  # by dotted key
    contrast: Contrast
    averages: list[Average]
    components: Sequence[ComponentChange] = ()


@dataclass(frozen=True)
class Comparison:
    agent: AgentSpec
    seed: int
    counts: list[AtCount]

    @property
    def house_rules(self) -> dict[str, str]:
        """Those that only the changed game has."""
        first = self.counts[0]
        shared = first.before.house_rules.items()
        return dict(each for each in first.after.house_rules.items() if each not in shared)

    def tables(self) -> Tables:
        contrasts = [each.contrast for each in self.counts]
        averages = (
            {"name": each.name, "games": each.games, **each.mean.columns(), "clear": each.clear}
            | {"players": count.contrast.players}
            for count in self.counts
            for each in count.averages
        )
        components = pd.DataFrame(
            each.row() | {"players": count.contrast.players}
            for count in self.counts
            for each in count.components
        )
        tables = {
            "shares": stacked([each.shares_table() for each in contrasts]),
            "spread": pd.DataFrame(each.spread_row() for each in contrasts),
            "averages": pd.DataFrame(averages),
            "members": stacked([each.members_table() for each in contrasts]),
        }
        return tables | ({"components": components} if len(components) else {})


def stacked(tables: Sequence[pd.DataFrame]) -> pd.DataFrame:
    """Empty ones are left out, since their columns have no types."""
    return pd.concat([each for each in tables if len(each)] or tables, ignore_index=True)
