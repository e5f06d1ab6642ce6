"""What `tournament` finds, and the tables made of it."""

from collections.abc import Sequence
from dataclasses import dataclass

from experiments.report.contents import Tables, table_of
from experiments.stats.estimate import Estimate


@dataclass(frozen=True)
class Standing:
    """Of one agent. Its win share is that of one seat."""

    agent: str
    games: int
    win: Estimate
    score: Estimate
    rating: Estimate


@dataclass(frozen=True)
class Pair:
    """An agent against one that is rated lower."""

    agent: str
    against: str
    meetings: int
    ahead: float  # how often it finished ahead; a tie is half
    gap: Estimate  # between their ratings
    clear: bool  # after a correction for all pairs


@dataclass(frozen=True)
class Tournament:
    """Who is stronger, and how surely."""

    players: int
    standings: Sequence[Standing]  # the highest rating first
    pairs: Sequence[Pair]

    def tables(self) -> Tables:
        return {
            "standings": table_of(Standing, self.standings),
            "pairs": table_of(Pair, self.pairs),
        }
