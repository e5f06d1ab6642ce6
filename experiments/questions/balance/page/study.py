"""What a balance study measured."""

from dataclasses import dataclass
from typing import Any

from experiments.stats.tally import Tally
from experiments.stats.verdicts import Split
from meeple_sim import Game


@dataclass(frozen=True)
class Level:
    """Self-play by one agent in every seat."""

    agent: str
    games: int
    folder: str | None  # of its run
    splits: dict[str, Split]  # by "seat", then by each dealt factor

    @property
    def seats(self) -> Split:
        return self.splits["seat"]

    def to_dict(self) -> dict[str, Any]:
        factors = [each for each in self.splits.values() if each is not self.seats]
        return {
            "agent": self.agent,
            "run": self.folder,
            "games": self.games,
            **self.seats.verdict_fields(),
            "seats": self.seats.rows("seat"),
            "factors": {each.by: each.verdict_fields() for each in factors},
        }


@dataclass(frozen=True)
class Match:
    """One challenger at a table of the strongest agent so far, in every seat in turn."""

    challenger: str
    holder: str
    tally: Tally  # the challenger's

    def to_dict(self) -> dict[str, Any]:
        return {"challenger": self.challenger, "against": self.holder, **self.tally.to_row()}


@dataclass(frozen=True)
class Study:
    game: Game
    levels: list[Level]  # the strongest first
    matches: list[Match]

    @property
    def factors(self) -> list[str]:
        return list(self.levels[0].splits)[1:]
