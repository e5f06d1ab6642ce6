"""What a balance study measured."""

from dataclasses import asdict, dataclass
from typing import Any

from experiments.report.wording import spoken
from experiments.results.run import Run
from experiments.runner.plan import Plan
from experiments.stats.means import Mean
from experiments.stats.spread import levels_of
from experiments.stats.tally import Tally
from experiments.stats.verdicts import Judgement, judge
from meeple_sim import Game


@dataclass(frozen=True)
class Split:
    """A run's win shares by seat, or by the levels of a dealt factor."""

    by: str
    tallies: dict[Any, Tally]  # of the levels that were dealt
    even: float
    tolerance: float  # as a share, not in points
    confidence: float  # of each interval that the verdict rests on
    judgement: Judgement | None  # None with one player

    @property
    def verdict(self) -> str | None:
        return self.judgement.verdict if self.judgement else None

    @property
    def noun(self) -> str:
        return spoken(self.by)

    def corrected_interval(self, level: Any) -> tuple[float, float]:
        return self.tallies[level].win.share_interval(self.confidence)

    def side(self, level: Any) -> int:
        """1 if it clearly wins more than an even share, -1 if less, else 0."""
        low, high = self.corrected_interval(level) if level in self.tallies else (0, 1)
        return (low > self.even) - (high < self.even)

    def rows(self, key: str) -> list[dict[str, Any]]:
        rows = []
        for level, tally in self.tallies.items():
            low, high = self.corrected_interval(level)
            rows.append(
                {key: level, **tally.to_row(), "corrected_low": low, "corrected_high": high}
            )
        return rows

    def verdict_fields(self) -> dict[str, Any]:
        return asdict(self.judgement) if self.judgement else {"verdict": None}


def split(game: Game, run: Run, by: str, tolerance: float, confidence: float) -> Split:
    tallies, even = run._tally(by), 1 / game.players
    shares: list[Mean] = [tally.win for tally in tallies.values()]
    judgement = judge(shares, tolerance, confidence, even) if game.players > 1 else None
    if judgement and judgement.verdict == "fair" and len(shares) < len(levels_of(game, by)):
        judgement = Judgement("undecided")  # a level that was never dealt is not known to be fair
    return Split(by, tallies, even, tolerance, confidence, judgement)


@dataclass(frozen=True)
class Level:
    """Self-play by one agent in every seat."""

    agent: str
    plan: Plan
    run: Run
    splits: dict[str, Split]  # by "seat", then by each dealt factor

    @property
    def seats(self) -> Split:
        return self.splits["seat"]

    def to_dict(self) -> dict[str, Any]:
        factors = [each for each in self.splits.values() if each is not self.seats]
        return {
            "agent": self.agent,
            "run": self.run.path.name if self.run.path else None,
            "games": self.run.games,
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
