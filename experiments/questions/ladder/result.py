"""What `ladder` finds, and the tables made of it."""

from collections.abc import Sequence
from dataclasses import dataclass

from experiments.report.contents import Tables, table_of
from experiments.stats.estimate import Estimate


@dataclass(frozen=True)
class Rung:
    """How one seat fared with twice the simulations of all the others."""

    sims: int
    agent: str
    against: str
    games: int
    win: Estimate
    score: Estimate
    corrected: Estimate  # `win`, with the interval that holds for all rungs together
    clear: bool  # whether that lies above an even share


@dataclass(frozen=True)
class Component:
    """One source's part of the variance of a result, between equal players."""

    result: str  # "win" or "score"
    source: str  # "seat", "deal" or "play"
    games: int
    part: Estimate  # unknown if the result never varied


@dataclass(frozen=True)
class Ladder:
    """What more search buys, and what decides a game between its top agents."""

    players: int
    replays: int  # of each deal
    rungs: Sequence[Rung]
    components: Sequence[Component]
    repeated: bool = False  # whether the agents kept playing the same games, so more would not help

    def parts(self, result: str) -> dict[str, Estimate]:
        """By source."""
        return {each.source: each.part for each in self.components if each.result == result}

    def tables(self) -> Tables:
        return {
            "rungs": table_of(Rung, self.rungs).drop(columns="corrected"),
            "luck": table_of(Component, self.components),
        }
