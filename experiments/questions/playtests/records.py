"""What is known of games that people played, under the names of a run's columns."""

import itertools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import pandas as pd

from meeple_sim import Game

MAX_GAMES = 2000
SCORE = "score"
SPREAD = "score_spread_"  # from the first to the last; no part of a score has this name
PERSON = ""

Lineup = tuple[str, ...]  # for each seat, `PERSON` or the spec of the agent that had it


@dataclass(frozen=True)
class Person:
    """One seat of one game. Any of its cells may be missing."""

    seat: int | None  # from 0
    name: str = ""
    numbers: Mapping[str, int] = field(default_factory=dict)  # the score, its parts, statistics
    levels: Mapping[str, str] = field(default_factory=dict)  # of what is dealt, such as a board
    rank: int | None = None


@dataclass(frozen=True)
class Playtest:
    label: str
    lineup: Lineup
    people: Sequence[Person]

    @property
    def players(self) -> int:
        return len(self.lineup)

    @property
    def scores(self) -> list[int]:
        """Empty unless people had every seat, and all their scores are known."""
        known = [person.numbers[SCORE] for person in self.people if SCORE in person.numbers]
        return known if len(known) == self.players > 1 else []

    @property
    def wins(self) -> list[float]:
        """Each person's share, or empty if that is unknown. Ties split it, unless ranks decide."""
        if len(self.people) < max(self.players, 2):
            return []
        won = [person.rank == 1 for person in self.people]
        if not any(won):
            won = [score == max(self.scores) for score in self.scores]
        return [each / sum(won) for each in won]


@dataclass(frozen=True)
class Playtests:
    games: Sequence[Playtest]
    first_seat: int = 0  # as their owner numbers it
    notes: Sequence[str] = ()  # on how they were read

    def table(self) -> pd.DataFrame:
        """As they were understood, with a row for each person in each game."""
        return pd.DataFrame(
            {
                "game": game.label,
                "players": game.players,
                "seat": None if person.seat is None else person.seat + self.first_seat,
                "player": person.name,
                "win": win,
                **person.levels,
                **person.numbers,
            }
            for game in self.games
            for person, win in itertools.zip_longest(game.people, game.wins)
        )


def part_columns(game: Game) -> list[str]:
    return [f"{SCORE}_{part}" for part in game.score_part_names]


def dealt_columns(game: Game) -> list[str]:
    return [each.name for each in game.layout.statistics if each.dealt]


def counted_columns(game: Game) -> list[str]:
    """The statistics that are numbers."""
    return [name for name, levels in game.statistic_columns.items() if not levels]


def plain_columns(game: Game) -> list[str]:
    """Those of them that are not one of a series, as for each card."""
    single = {each.name for each in game.layout.statistics}
    return [name for name in counted_columns(game) if name in single]
