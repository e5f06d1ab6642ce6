"""What a balance study measured."""

from dataclasses import asdict, dataclass
from typing import Any

from experiments.run import Run
from experiments.tally import Tally
from experiments.verdicts import Judgement
from meeple_sim import Game


@dataclass(frozen=True)
class Level:
    """Self-play by one agent in every seat."""

    agent: str
    run: Run
    seats: list[Tally]
    confidence: float  # of each interval that the verdict rests on
    judgement: Judgement | None  # None with one player

    @property
    def verdict(self) -> str | None:
        return self.judgement.verdict if self.judgement else None

    def corrected_interval(self, seat: int) -> tuple[float, float]:
        return self.seats[seat].win.share_interval(self.confidence)

    def rows(self) -> list[dict[str, Any]]:
        rows = []
        for seat, tally in enumerate(self.seats):
            low, high = self.corrected_interval(seat)
            rows.append(
                {"seat": seat, **tally.to_row(), "corrected_low": low, "corrected_high": high}
            )
        return rows

    def to_dict(self) -> dict[str, Any]:
        return {
            "agent": self.agent,
            "run": self.run.path.name if self.run.path else None,
            "games": self.run.games,
            **(asdict(self.judgement) if self.judgement else {"verdict": None}),
            "seats": self.rows(),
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
    seed: int
    tolerance: float  # as a share, not in points
    levels: list[Level]  # the strongest first
    matches: list[Match]

    @property
    def even_share(self) -> float:
        return 1 / self.game.players
