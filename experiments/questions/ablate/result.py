"""What `ablate` finds, and the tables made of it."""

from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from experiments.report.contents import Tables, table_of
from experiments.stats.estimate import Estimate
from experiments.stats.verdicts import Split
from meeple_sim import Game


@dataclass(frozen=True)
class Ban:
    """How the one player with a ban fared. It is a row of ``bans``."""

    ban: str
    games: int
    win: Estimate
    score_gap: Estimate  # its score less the others' mean
    restricted: Estimate  # decisions in a game that the ban narrowed
    lifted: Estimate  # and those in which nothing else was legal
    lifts: int  # those, in all games
    decisions: int
    verdict: str  # "matters", "negligible" or "undecided"
    corrected: Estimate  # `win`, with the interval that holds for all bans together
    split: Split  # the grounds of the verdict

    @property
    def tested(self) -> bool:
        return self.restricted.value > 0

    @property
    def members(self) -> list[Estimate]:
        """`win` as each member of a panel would give it alone."""
        return self.split.tallies[self.ban].members


@dataclass(frozen=True)
class Ablation:
    """What each ban costs, among agents that are otherwise alike."""

    game: Game
    agent: str
    tolerance: float  # as a share
    bans: Sequence[Ban]
    repeated: bool = False  # whether the agents kept playing the same games, so more would not help

    def tables(self) -> Tables:
        members = [row for ban in self.bans for row in ban.split.member_rows("ban")]
        return {
            "bans": table_of(Ban, self.bans).drop(columns=["corrected", "split"]),
            "members": pd.DataFrame(members, columns=["ban", "member", *Estimate().columns("win")]),
        }
