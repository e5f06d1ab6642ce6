"""What `sweep` and `tune` share: try settings on the same deals, and choose among them."""

from collections.abc import Sequence
from dataclasses import replace

import pandas as pd

from experiments.questions.shared.analysis import Analysis, keeps_actions
from experiments.questions.shared.changes import changed
from experiments.questions.shared.factors import check_alike, split
from experiments.questions.tune.goal import Goal, Setting, Trial, is_change
from experiments.report import wording
from experiments.report.contents import Tables
from experiments.runner.plan import Plan
from experiments.stats.estimate import bonferroni
from experiments.stats.spread import pooled
from meeple_sim.agent.specs import AgentSpec
from meeple_sim.errors import require

_EXPERT_RUNS = 6  # of the usual size, which the expert's settings share
_FEWEST_GAMES = 1000


def exploring_games(agent: AgentSpec, usual: int, runs: int) -> int:
    """For each of so many `runs`, where the user gave no size."""
    if not agent.has_members:
        return usual
    return min(usual, max(round(_EXPERT_RUNS * usual // runs, -2), _FEWEST_GAMES))


class SettingsSearch:
    def __init__(self, job: Analysis, goal: Goal, agent: AgentSpec, games: int) -> None:
        self._job = job
        self._goal = goal
        self._agent = agent
        self.games = games
        self.trials: list[Trial] = []

    def plans(self, stem: str, setting: Setting) -> dict[str, Plan]:
        """By name, one for each number of players."""
        agent = self._agent
        job = self._job
        plans = {}
        for start in self._goal.starts:
            game = changed(start, setting)
            for by in self._goal.factors:
                check_alike(start, game, by)
            require(
                not agent.learns or game.trait_names == start.trait_names,
                f"{wording.settings(setting)} changes what the expert observes, so one panel "
                "cannot try all the settings; search with another agent, and confirm with the "
                "expert",
            )
            # It explores as it was trained for the starting rules.
            fit = replace(job.fit, rules=start)
            plans[self._goal.name(stem, start)] = job.plan(
                [agent.label], self.games, game=game, fit=fit, record=keeps_actions(agent)
            )
        return plans

    def play(self, setting: Setting, plans: dict[str, Plan]) -> Trial:
        goal = self._goal
        title = wording.settings(setting)
        runs = {
            plan.game.players: self._job.play(name, plan, title) for name, plan in plans.items()
        }
        changes = {
            key: it for key, it in setting.items() if is_change(goal.starting_value(key), it)
        }
        self.trials.append(Trial(setting, runs, goal.shares(runs), changes))
        return self.trials[-1]

    def ranked(self) -> list[Trial]:
        """The fairest first."""
        return sorted(self.trials, key=lambda trial: trial.loss)

    def winner(self) -> Trial:
        """The one with the fewest changes, of those that are not clearly worse than the fairest."""
        fairest, *others = self.ranked()
        simpler = [trial for trial in others if len(trial.changes) < len(fairest.changes)]
        for trial in sorted(simpler, key=lambda it: len(it.changes)):
            paired = pooled(self._goal.shares(fairest.runs, trial.runs))
            if paired.change_in_spread().side() <= 0:
                return trial
        return fairest

    def tables(self, out_of_play: Sequence[Sequence[str]]) -> Tables:
        """`out_of_play` has the components that each trial lost."""
        goal = self._goal
        settings = []
        shares = []
        confidence = bonferroni(goal.comparisons * len(self.trials))
        for number, (trial, lost) in enumerate(zip(self.trials, out_of_play, strict=True)):
            # A rule may have the name of one of our columns, so each stands under a prefix.
            values = {f"rule.{key}": value for key, value in trial.setting.items()}
            names = {"trial": number, "setting": wording.settings(trial.setting)}
            costs = {"changes": len(trial.changes), "out_of_play": "; ".join(lost)}
            for (game, by), own in zip(goal.cases, trial.by_case, strict=True):
                run = trial.runs[game.players]
                case = {"players": game.players, "by": by}
                found = split(game, run, by, goal.tolerance, confidence)
                spread = {"games": run.games, **own.spread().columns("spread")}
                settings.append(names | values | spread | {"verdict": found.verdict} | case | costs)
                shares += [names | row | case for row in found.rows("level")]
        return {"settings": pd.DataFrame(settings), "shares": pd.DataFrame(shares)}
