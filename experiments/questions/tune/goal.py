"""What a search is to make fair, and how near a setting comes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Self

from experiments.questions.shared.analysis import checked_tolerance
from experiments.questions.shared.counts import at_counts, run_name
from experiments.questions.shared.factors import comparisons, cost_of, joint_shares
from experiments.questions.shared.options import Players
from experiments.results.run import Run
from experiments.stats.spread import Shares, pooled
from meeple_sim import Game
from meeple_sim.errors import quote, require
from meeple_sim.rules.merging import merge
from meeple_sim.rules.schema import distinct

Setting = dict[str, Any]
Runs = Mapping[int, Run]  # by number of players


@dataclass(frozen=True)
class Goal:
    starts: list[Game]  # the starting rules, for each number of players
    factors: list[str]
    tolerance: float  # as a share

    @classmethod
    def of(cls, game: Game, players: Players, by: str | Sequence[str], tolerance: float) -> Self:
        factors = [by] if isinstance(by, str) else by
        valid = isinstance(factors, Sequence) and all(isinstance(each, str) for each in factors)
        require(valid and len(factors) > 0, f"by must be a factor or a list, not {quote(by)}")
        distinct("by", factors)
        return cls(at_counts(game, players), list(factors), checked_tolerance(tolerance))

    @property
    def cases(self) -> list[tuple[Game, str]]:
        return [(game, by) for game in self.starts for by in self.factors]

    @property
    def cost(self) -> float:
        return max(cost_of(*case) for case in self.cases)

    @property
    def comparisons(self) -> int:
        return sum(comparisons(*case) for case in self.cases)

    @property
    def arguments(self) -> dict[str, object]:
        """For the folder's recipe. One number of players is compared by the runs."""
        by = self.factors if len(self.factors) > 1 else self.factors[0]
        counts = [game.players for game in self.starts]
        return {"by": by, "players": counts} if len(counts) > 1 else {"by": by}

    def name(self, stem: str, game: Game) -> str:
        return run_name(stem, game, self.starts)

    def shares(self, *runs: Runs) -> list[Shares]:
        """For each case, those of one or more settings together."""
        return [
            joint_shares(game, [it[game.players] for it in runs], by) for game, by in self.cases
        ]

    def starting_value(self, key: str) -> Any:
        """None if the starting rules lack it, or if it differs between their player counts."""
        first, *others = (_value_in(game, key) for game in self.starts)
        return first if all(each == first for each in others) else None


@dataclass(frozen=True)
class Trial:
    setting: Setting
    runs: Runs
    by_case: list[Shares]
    changes: Setting = field(default_factory=dict)  # what of `setting` the starting rules lack

    @property
    def shares(self) -> Shares:
        return pooled(self.by_case)

    @property
    def loss(self) -> float:
        """The mean squared spread. Not cut off at zero, so that it ranks nearly level settings."""
        return sum(float(each.squared_spreads[0]) for each in self.by_case) / len(self.by_case)


def is_change(starting: Any, value: Any) -> bool:
    return starting is None or merge(starting, value) != starting


def _value_in(game: Game, key: str) -> Any:
    value: Any = game.rules | game.parameters
    for step in key.split("."):
        if isinstance(value, list):
            value = {str(index): item for index, item in enumerate(value)}
        value = value.get(step.strip()) if isinstance(value, dict) else None
    return value
