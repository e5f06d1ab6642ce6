"""What `playtests` finds, and the tables made of it."""

from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from experiments.questions.playtests.records import Playtests
from experiments.report.contents import Tables, table_of
from experiments.stats.estimate import CONFIDENCE, Estimate
from meeple_sim import Game

_FEWEST_GAMES = 8  # for a resample of them to mean anything


@dataclass(frozen=True)
class Likeness:
    """How near one agent's games are to the people's. It is a row of ``agents``."""

    agent: str
    games: int  # that it played
    score: float  # its mean, in the seats that the people had
    distance: Estimate  # in standard deviations
    nearest: float  # the share of resamples in which it is the nearest


@dataclass(frozen=True)
class Measure:
    """The people beside the nearest agent, in one figure. It is a row of ``measures``."""

    measure: str  # a column of a run
    kind: str  # "score", "spread", "part" or "statistic"
    name: str  # in the game's words
    games: int  # that give it
    people: float
    agent: float
    gap: Estimate  # with the interval that holds for the whole report
    deviation: float  # of the agents' games

    @property
    def differs(self) -> bool:
        return bool(self.gap.side())


@dataclass(frozen=True)
class Level:
    """One seat or board. Its intervals hold for the whole report."""

    level: str
    games: int
    wins: float
    people: Estimate
    agent: Estimate
    gap: Estimate


@dataclass(frozen=True)
class WinShares:
    """By one factor, at one number of players."""

    players: int
    by: str  # in the game's words
    games: int
    verdict: str  # "fits", "differs" or "too few"
    games_needed: int | None  # in all, to tell; None if the simulated shares are too rough
    levels: Sequence[Level]

    @property
    def furthest(self) -> Level:
        """The one that most clearly differs."""
        return max(self.levels, key=lambda each: max(each.gap.low, -each.gap.high))

    @property
    def bound(self) -> float:
        """No share is further than this from the simulated one."""
        return max(max(each.gap.high, -each.gap.low) for each in self.levels)


@dataclass(frozen=True)
class Comparison:
    game: Game
    playtests: Playtests
    agents: Sequence[Likeness]  # the nearest first
    measures: Sequence[Measure]
    shares: Sequence[WinShares]  # those that differ first
    tolerance: float  # as a share

    @property
    def is_clear(self) -> bool:
        """Whether the games tell which agent is the nearest."""
        return len(self.playtests.games) >= _FEWEST_GAMES and self.agents[0].nearest >= CONFIDENCE

    @property
    def differences(self) -> list[Measure]:
        """The score first, and then the largest."""
        found = [each for each in self.measures if each.differs]
        return sorted(found, key=lambda it: (it.kind != "score", it.deviation / abs(it.gap.value)))

    @property
    def claims_difference(self) -> bool:
        return bool(self.differences) or any(each.verdict == "differs" for each in self.shares)

    def tables(self) -> Tables:
        owners = [each for each in self.shares for _ in each.levels]
        levels = [level for each in self.shares for level in each.levels]
        factors = table_of(WinShares, owners)[["players", "by", "verdict", "games_needed"]]
        differs = [each.differs for each in self.measures]
        return {
            "agents": table_of(Likeness, self.agents),
            "measures": table_of(Measure, self.measures).assign(differs=differs),
            "shares": pd.concat([factors, table_of(Level, levels)], axis=1),
            "playtests": self.playtests.table(),
        }
