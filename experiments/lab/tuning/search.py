"""What `sweep` and `tune` share: try settings on the same deals, and confirm the best afresh."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from experiments.lab import compare as comparison
from experiments.lab.analysis import Lab, checked_tolerance, games_for, promise
from experiments.lab.compare import SIDES, Contrast, contrast, with_changes
from experiments.report import wording
from experiments.report.balance import findings
from experiments.report.balance.study import split
from experiments.report.plots import dots
from experiments.results.report import Contents, Section
from experiments.results.run import Run
from experiments.runner.plan import Plan, listed, make_plan
from experiments.stats import verdicts
from experiments.stats.means import columns, corrected
from experiments.stats.spread import Shares, joint_shares, levels_of
from meeple_sim.agent.specs import Spec, parse_spec
from meeple_sim.rules.schema import distinct

Setting = dict[str, Any]
_SHOWN = 16

_METHOD = (
    "Every setting plays the same deals, with one agent in every seat. The best has the smallest "
    "spread. Picking the best of many flatters it, so it is then compared with the starting rules "
    "on deals of another seed, and only that comparison gives the verdict. " + comparison.SPREAD
)


@dataclass(frozen=True)
class Trial:
    setting: Setting
    run: Run
    shares: Shares

    @property
    def loss(self) -> float:
        """Not cut off at zero, so that it ranks settings that are all nearly level."""
        return float(self.shares.squared_spreads[0])


class SettingsSearch:
    def __init__(
        self,
        lab: Lab,
        agent: Spec | None,
        games: int | None,
        precision: float | None,
        by: str,
        tolerance: float,
        confirm: Spec | Sequence[Spec],
        confirm_games: int | None,
    ) -> None:
        lab.need_rivals()
        self._lab, self._by, self._tolerance = lab, by, checked_tolerance(tolerance)
        self._agent, self._cost = (
            comparison.usual_agent(lab.game, agent),
            comparison.cost_of(lab.game, by),
        )
        self._games = games_for(games, precision, lab.usual_games([self._agent]), self._cost)
        others = [parse_spec(each) for each in (listed(confirm) if confirm else [])]
        distinct("agents", (spec.label for spec in (self._agent, *others)))
        self._judges = {self._agent.label: self._games} | {
            spec.label: games_for(confirm_games, None, lab.usual_games([spec])) for spec in others
        }
        self.before = self._confirmations({}, SIDES[0])
        self.after = list(self._confirmations({}, SIDES[1]))  # only their names are known
        self.trials: list[Trial] = []

    def plan(self, setting: Setting) -> Plan:
        game = with_changes(self._lab.game, setting)
        comparison.check_alike([self._lab.game, game], self._by)
        return make_plan(game, [self._agent.label], self._games, self._lab.seed)

    def announce(self, plans: Sequence[Plan]) -> None:
        precision = promise("Each win share", self._games, self._cost)
        self._lab.announce([*plans, *2 * list(self.before.values())], precision)

    def play(self, name: str, setting: Setting, plan: Plan) -> Trial:
        run = self._lab.play(name, plan, wording.settings(setting))
        self.trials.append(Trial(setting, run, joint_shares([run], self._by)))
        return self.trials[-1]

    def _confirmations(self, setting: Setting, side: str) -> dict[str, Plan]:
        game = with_changes(self._lab.game, setting)
        return {
            f"confirm-{number}-{side}": make_plan(game, [agent], games, self._lab.fresh_seed)
            for number, (agent, games) in enumerate(self._judges.items())
        }

    def conclude(self) -> Contents:
        """Confirm the best trial, and say what was found."""
        best = min(self.trials, key=lambda trial: trial.loss)
        after, confirmed = self._confirmations(best.setting, SIDES[1]), []
        for both in zip(self.before.items(), after.items(), strict=True):
            runs = [
                self._lab.play(name, plan, f"{name}, {plan.manifest.labels[0]}")
                for name, plan in both
            ]
            plans = [plan for _, plan in both]
            confirmed.append(contrast(plans, runs, self._by, self._tolerance, len(after)))
        return self._contents(best, confirmed)

    def _tables(self) -> tuple[pd.DataFrame, pd.DataFrame]:
        game, levels = self._lab.game, len(levels_of(self._lab.game, self._by))
        each = verdicts.comparisons(game.players) if self._by == "seat" else levels
        settings, shares = [], []
        for number, trial in enumerate(self.trials):
            found = split(
                game, trial.run, self._by, self._tolerance, corrected(each * len(self.trials))
            )
            names = {"trial": number, "setting": wording.settings(trial.setting)}
            spread = columns("spread", *trial.shares.spread())
            # A rule may have the name of one of our columns, so each stands under a prefix.
            values = {f"rule.{key}": value for key, value in trial.setting.items()}
            settings.append(
                names | values | {"games": trial.run.games, **spread, "verdict": found.verdict}
            )
            shares += [names | row for row in found.rows("level")]
        return pd.DataFrame(settings), pd.DataFrame(shares)

    def _contents(self, best: Trial, confirmed: list[Contrast]) -> Contents:
        (settings, shares), own = self._tables(), confirmed[0]
        before, after = own.splits
        said = [
            f"The fairest of {wording.counted(len(self.trials), 'setting')} is "
            f"{wording.settings(best.setting)}. On fresh deals with {own.agent} it is "
            f"{after.verdict} by {after.noun}{findings.furthest(after)}; the starting rules are "
            f"{before.verdict}{findings.furthest(before)}."
        ]
        for each in confirmed:
            said += [
                each.headline(),
                f"There the best setting is {findings.judged(each.splits[1])}",
            ]
        tables = {
            "settings": settings,
            "shares": shares,
            "confirmation": pd.DataFrame(
                {"agent": each.agent, **each.spread} for each in confirmed
            ),
            "confirmed_shares": pd.concat(
                [each.shares.assign(agent=each.agent) for each in confirmed], ignore_index=True
            ),
        }
        sections = [
            self._section(settings, shares, after.noun),
            *(each.section(f"Fresh deals, {each.agent}", f"{each.agent}, ") for each in confirmed),
        ]
        caveat = (
            f"Ranges are 95% intervals. Only the rules differ between runs. {wording.AGENTS_CAVEAT}"
        )
        summary = {
            "agent": own.agent,
            "by": self._by,
            "tolerance": self._tolerance,
            "best": best.setting,
            "verdict": after.verdict,
            "fresh_seed": self._lab.fresh_seed,
        }
        return Contents(
            "which setting is fairest?",
            said,
            [caveat],
            tables,
            sections,
            _METHOD,
            summary,
            after.verdict,
        )

    def _section(self, settings: pd.DataFrame, shares: pd.DataFrame, noun: str) -> Section:
        fairest = sorted(settings.index, key=lambda number: self.trials[number].loss)[:_SHOWN]
        rows = settings.loc[fairest] if len(settings) > _SHOWN else settings
        keys = list(self.trials[0].setting)
        rows = rows.assign(
            name=[
                ", ".join(map(wording.value, self.trials[each].setting.values()))
                for each in rows.index
            ]
        )
        table = {", ".join(keys): list(rows["name"])}
        table["Spread, in points"] = wording.column(rows, "spread", wording.points, form=".1f")
        for level, found in shares.groupby("level", sort=False):
            wins = found.set_index("trial").loc[rows.index]
            table[f"{noun.capitalize()} {level}"] = wording.column(wins, "win", wording.share)
        shown = f"The {_SHOWN} fairest. " * (len(settings) > _SHOWN)
        return Section(
            "Settings tried",
            [f"{shown}Rows are values of {wording.joined(keys)}."],
            [
                dots(
                    "spread",
                    rows,
                    "name",
                    "spread",
                    f"Spread between {noun}s",
                    percent=True,
                    line=0,
                )
            ],
            table,
            f"{self._games:,} games each, by {self._agent.label}.",
        )
