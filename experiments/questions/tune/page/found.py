"""What `sweep` or `tune` found, for the report to put into words."""

from dataclasses import dataclass
from typing import Any

from experiments.questions.compare.page import Contrast
from experiments.report.contents import Tables

RULES_FILE = "best.toml"


@dataclass(frozen=True)
class Found:
    tables: Tables  # ``settings``, ``shares`` and ``effects``
    ranking: dict[int, dict[str, Any]]  # each trial's setting by its number, the fairest first
    winner: int
    changes: dict[str, Any]  # what of the winner's setting the starting rules lack
    start: dict[str, Any]  # the starting value of each varied rule, or None
    rules: str  # the winner's, as a file
    confirmed: list[Contrast]  # the winner against the starting rules, by agent and then case
    checked: list[Contrast]  # likewise at the counts that were not tuned
    broken: dict[int, str]  # why the winner makes no game, by number of players
    out_of_play: list[str]
    fresh_seed: int
    saved: bool  # whether it has a folder

    @property
    def leading(self) -> list[Contrast]:
        """The confirmations by the agent that searched, which give the verdict."""
        return [each for each in self.confirmed if each.agent == self.confirmed[0].agent]

    @property
    def counts(self) -> list[int]:
        return list(dict.fromkeys(each.players for each in self.confirmed))

    @property
    def nouns(self) -> dict[str, str]:
        """What to call each factor."""
        return {each.splits[0].by: each.splits[0].noun for each in self.confirmed}

    def case(self, players: int, by: str) -> str:
        """For a heading: "Boards, 2 players". One count goes without saying."""
        return f"{self.nouns[by].capitalize()}s" + f", {players} players" * (
            self.counts != [players]
        )
