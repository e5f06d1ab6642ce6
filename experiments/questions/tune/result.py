"""What `sweep` and `tune` find, which setting wins, and the tables that are made of it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from experiments.questions.compare.result import Contrast, Level, stacked
from experiments.questions.shared import verdicts
from experiments.report import wording
from experiments.report.contents import Tables
from experiments.stats.estimate import Estimate
from experiments.stats.spread import Shares
from experiments.stats.verdicts import Split
from meeple_sim import Game
from meeple_sim.agent.specs import AgentSpec

RULES_FILE = "best.toml"
Setting = dict[str, Any]  # a value for each varied rule, by dotted key


@dataclass(frozen=True)
class Outcome:
    """A setting's win shares, for one number of players and one factor."""

    players: int
    games: int
    shares: Shares
    split: Split  # whose verdict holds together with those of all the settings


@dataclass(frozen=True)
class Trial:
    """A setting that was tried."""

    number: int
    setting: Setting
    changes: Setting  # what of `setting` the starting rules lack
    outcomes: list[Outcome]
    out_of_play: Sequence[str] = ()

    @property
    def loss(self) -> float:
        """The mean squared spread. Not cut off at zero, so that it ranks nearly level settings."""
        return sum(float(it.shares.squared_spreads[0]) for it in self.outcomes) / len(self.outcomes)

    @property
    def shown_fair(self) -> bool:
        return all(each.split.verdict == "fair" for each in self.outcomes)


def ranked(trials: Sequence[Trial]) -> list[Trial]:
    """The fairest first. Only an exact tie, as from a rule that does nothing, counts changes."""
    return sorted(trials, key=lambda trial: (trial.loss, len(trial.changes)))


def winner(trials: Sequence[Trial]) -> Trial:
    """Of those shown to be fair, the one with the fewest changes. If there is none, the fairest."""
    ranking = ranked(trials)
    fair = (trial for trial in ranking if trial.shown_fair)
    return min(fair, key=lambda trial: len(trial.changes), default=ranking[0])


@dataclass(frozen=True)
class Effect:
    """The change in one win share, when one rule alone goes from `reference` to `value`."""

    rule: str
    reference: Any  # a value of the rule
    value: Any
    players: int
    by: str
    level: Level
    games: int
    change: Estimate
    corrected: Estimate  # widened to hold with all the other effects

    @property
    def clear(self) -> bool:
        return self.corrected.side() != 0


@dataclass(frozen=True)
class Found:
    agent: AgentSpec  # that searched, and whose confirmation gives the verdict
    seed: int
    fresh_seed: int
    game: Game  # with the starting rules
    start: Setting  # each varied rule's value there, or None
    trials: list[Trial]
    reference: Setting  # from which each effect is one step
    effects: list[Effect]
    confirmed: list[Contrast]  # the winner against the starting rules, by agent and then case
    checked: list[Contrast]  # likewise at the counts that were not tuned
    broken: dict[int, str]  # why the winner makes no game, by number of players
    out_of_play: list[str]
    rules: str  # the winner's, as a file

    @property
    def winner(self) -> Trial:
        return winner(self.trials)

    @property
    def leading(self) -> list[Contrast]:
        """The confirmations by the agent that searched."""
        return [each for each in self.confirmed if each.agent == self.confirmed[0].agent]

    @property
    def verdict(self) -> str:
        return str(verdicts.overall([each.after for each in self.leading]))

    @property
    def counts(self) -> list[int]:
        return list(dict.fromkeys(each.players for each in self.confirmed))

    def tables(self) -> Tables:
        confirmed = [(it, {"agent": it.agent, "by": it.after.by}) for it in self.confirmed]
        confirmation = pd.DataFrame(names | it.spread_row() for it, names in confirmed)
        checks = [{"agent": it.agent, "by": it.after.by} | it.spread_row() for it in self.checked]
        return self._trial_tables() | {
            "effects": self._effects_table(),
            "confirmation": confirmation,
            "confirmed_shares": stacked([it.shares_table().assign(**to) for it, to in confirmed]),
            "members": stacked([it.members_table().assign(**to) for it, to in confirmed]),
            "other_counts": pd.DataFrame(checks, columns=confirmation.columns),
        }

    def _trial_tables(self) -> Tables:
        settings = []
        shares = []
        for trial in self.trials:
            names = {"trial": trial.number, "setting": wording.settings(trial.setting)}
            # A rule may have the name of one of our columns, so each stands under a prefix.
            values = {f"rule.{key}": value for key, value in trial.setting.items()}
            costs = {"changes": len(trial.changes), "out_of_play": "; ".join(trial.out_of_play)}
            for each in trial.outcomes:
                case = {"players": each.players, "by": each.split.by}
                spread = each.shares.spread().columns("spread")
                measured = {"games": each.games, **spread, "verdict": each.split.verdict}
                settings.append(names | values | measured | case | costs)
                shares += [names | row | case for row in each.split.rows("level")]
        return {"settings": pd.DataFrame(settings), "shares": pd.DataFrame(shares)}

    def _effects_table(self) -> pd.DataFrame:
        names = ["rule", "reference", "value", "players", "by", "level", "games"]
        rows = [
            (*(getattr(each, name) for name in names), *each.change, each.clear)
            for each in self.effects
        ]
        columns = [*names, *Estimate().columns("change"), "clear"]
        table = pd.DataFrame(rows, columns=columns, dtype=object)
        mixed = ["reference", "value", "level"]  # a whole number among them stays one
        return table.drop(columns=mixed).infer_objects().join(table[mixed])[columns]
