"""What `sweep` and `tune` share: try settings on the same deals, and confirm the best afresh."""

from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

from experiments.lab.analysis import Analysis, checked_tolerance, precision_note
from experiments.lab.changes import changed
from experiments.lab.compare import contrast
from experiments.lab.factors import check_alike, comparisons, cost_of, joint_shares, split
from experiments.report import panels, wording
from experiments.report import tuning as text
from experiments.report.compare import AFTER, BEFORE
from experiments.report.contents import Contents, Tables
from experiments.results.run import Run
from experiments.runner.options import Agents, listed
from experiments.runner.panels import takes_panel
from experiments.runner.plan import Plan, make_plan
from experiments.stats.estimate import bonferroni
from experiments.stats.spread import Shares
from meeple_sim.agent.specs import Spec, parse_spec
from meeple_sim.errors import announce, require
from meeple_sim.rules.schema import distinct

Setting = dict[str, Any]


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
        job: Analysis,
        agent: Spec | None,
        games: int | None,
        precision: float | None,
        by: str,
        tolerance: float,
        confirm: Agents,
        confirm_games: int | None,
    ) -> None:
        self._job, self._by, self._tolerance = job, by, checked_tolerance(tolerance)
        self._agent, self._cost = job.agent_or_usual(agent), cost_of(job.game, by)
        self._games = job.games_for(games, precision, self._agent, self._cost)
        others = [parse_spec(each) for each in (listed(confirm) if confirm else [])]
        distinct("agents", (spec.label for spec in (self._agent, *others)))
        self._confirming = {self._agent.label: self._games} | {
            spec.label: job.games_for(confirm_games, None, spec) for spec in others
        }
        self.before = self._confirmations({}, BEFORE)
        self.after = [
            name.replace(BEFORE, AFTER) for name in self.before
        ]  # only the names are known
        # The shipped panel explores; or where that does not fit the starting rules, theirs.
        self._panel = job.panels.for_run(BEFORE, [self._agent.label], job.game)
        self._caveats = [panels.EXPLORED] if takes_panel(self._agent) else []
        self.trials: list[Trial] = []

    def plan(self, setting: Setting) -> Plan:
        game = changed(self._job.game, setting)
        check_alike(self._job.game, game, self._by)
        require(
            not takes_panel(self._agent) or game.trait_names == self._job.game.trait_names,
            f"{wording.settings(setting)} changes what the expert observes, so one panel cannot "
            "try all the settings; search with another agent, and confirm with the expert",
        )
        return make_plan(game, [self._agent.label], self._games, self._job.seed, panel=self._panel)

    def announce(self, plans: dict[str, Plan]) -> None:
        for caveat in self._caveats:
            announce(caveat)
        precision = precision_note("Each win share", self._games, self._cost)
        after = dict(zip(self.after, self.before.values(), strict=True))
        self._job.announce({**plans, **self.before, **after}, precision)

    def play(self, name: str, setting: Setting, plan: Plan) -> Trial:
        run = self._job.play(name, plan, wording.settings(setting))
        self.trials.append(Trial(setting, run, joint_shares(plan.game, [run], self._by)))
        return self.trials[-1]

    def _confirmations(self, setting: Setting, side: str) -> dict[str, Plan]:
        game, seed, plans = changed(self._job.game, setting), self._job.fresh_seed, {}
        for number, (agent, games) in enumerate(self._confirming.items()):
            panel = self._job.panels.for_run(side, [agent], game, always=True)
            plans[f"confirm-{number}-{side}"] = make_plan(game, [agent], games, seed, panel=panel)
        return plans

    def conclude(self) -> Contents:
        """Confirm the best trial, and say what was found."""
        ranked = sorted(range(len(self.trials)), key=lambda number: self.trials[number].loss)
        after, confirmed = self._confirmations(self.trials[ranked[0]].setting, AFTER), []
        for both in zip(self.before.items(), after.items(), strict=True):
            runs = [self._job.play(name, plan) for name, plan in both]
            plans = [plan for _, plan in both]
            confirmed.append(contrast(plans, runs, self._by, self._tolerance, len(after)))
        fairest_first = {number: self.trials[number].setting for number in ranked}
        found = text.contents(self._tables(), fairest_first, confirmed, self._job.fresh_seed)
        return replace(found, caveats=[*found.caveats, *self._caveats])

    def _tables(self) -> Tables:
        game, settings, shares = self._job.game, [], []
        confidence = bonferroni(comparisons(game, self._by) * len(self.trials))
        for number, trial in enumerate(self.trials):
            found = split(game, trial.run, self._by, self._tolerance, confidence)
            names = {"trial": number, "setting": wording.settings(trial.setting)}
            # A rule may have the name of one of our columns, so each stands under a prefix.
            values = {f"rule.{key}": value for key, value in trial.setting.items()}
            spread = {"games": trial.run.games, **trial.shares.spread().columns("spread")}
            settings.append(names | values | spread | {"verdict": found.verdict})
            shares += [names | row for row in found.rows("level")]
        return {"settings": pd.DataFrame(settings), "shares": pd.DataFrame(shares)}
