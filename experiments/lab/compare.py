"""What does a rule change do? Both rule sets play the same deals."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Unpack

import numpy as np
import pandas as pd

from experiments.lab.analysis import Lab, Options, checked_tolerance, games_for, promise
from experiments.report import wording
from experiments.report.balance import findings
from experiments.report.balance.study import Split, split
from experiments.report.plots import dots
from experiments.results.report import Contents, Report, Section
from experiments.results.run import BLOCK_DEALS, Run
from experiments.runner.plan import Plan, make_plan
from experiments.stats import verdicts
from experiments.stats.means import FEWEST_DEALS, Mean, columns, corrected
from experiments.stats.spread import joint_shares, levels_of
from meeple_sim import Game, load_game
from meeple_sim.agent.specs import AgentSpec, Spec, parse_spec
from meeple_sim.errors import require
from meeple_sim.rules.merging import differences
from meeple_sim.rules.rule_set import HEADER_KEYS, RulesSource

SIDES = BEFORE, AFTER = "before", "after"
SPREAD = (
    "The spread is the standard deviation of the win shares, less what chance alone would give; 0 "
    "is level. Its intervals are found by simulating the error of the shares."
)
METHOD = (
    "Both rule sets play the same deals with the same agent in every seat, so differences are "
    "paired by deal. A change is called clear if it holds after a Bonferroni correction for all "
    f"the shares. {SPREAD}"
)


def usual_agent(game: Game, agent: Spec | None) -> AgentSpec:
    return parse_spec(agent or ("heuristic" if game.definition.heuristic else "random"))


def with_changes(game: Game, changes: Mapping[str, Any]) -> Game:
    return load_game(game.source, game.players, game.rules, changes)


def cost_of(game: Game, by: str) -> float:
    """With more levels than seats, each is in only some games."""
    return max(len(levels_of(game, by)) / game.players, 1)


def check_alike(games: Sequence[Game], by: str) -> None:
    alike = all(levels_of(game, by) == levels_of(games[0], by) for game in games)
    require(alike, f"every rule set must have the same {wording.spoken(by)}s, in the same order")


def compare(
    game: str | Game,
    agent: Spec | None = None,
    games: int | None = None,
    seed: int = 0,
    *,
    by: str = "seat",
    base_rules: RulesSource = None,
    base_overrides: Mapping[str, Any] | None = None,
    precision: float | None = None,
    tolerance: float = 2.0,
    **options: Unpack[Options],
) -> Report:
    """Compare the rules that `rules` and `overrides` give with a base.

    The base is the shipped rules, or a loaded `game`, or `base_rules` and `base_overrides`. Without
    `rules`, `overrides` are laid over the base. Tables: ``shares``, ``spread`` and ``averages``.
    """
    rules, overrides = options.pop("rules", None), options.pop("overrides", None)
    options.update({"rules": base_rules, "overrides": base_overrides})
    lab = Lab("compare", game, seed, options)
    lab.need_rivals()
    base = lab.game
    changed = load_game(
        base.source, base.players, base.rules if rules is None else rules, overrides
    )
    check_alike([base, changed], by)
    spec, tolerance = usual_agent(base, agent), checked_tolerance(tolerance)
    cost = 2 * cost_of(base, by)  # a difference has the errors of both
    games = games_for(games, precision, lab.usual_games([spec]), cost)
    plans = {
        side: make_plan(each, [spec.label], games, lab.seed)
        for side, each in zip(SIDES, (base, changed), strict=True)
    }
    with lab.open(plans):
        lab.announce(list(plans.values()), promise("Each difference", games, cost))
        runs = [lab.play(side, plan, side.capitalize()) for side, plan in plans.items()]
        found = contrast(list(plans.values()), runs, by, tolerance)
        return lab.report(lambda: _contents(found, _averages(runs, base)), Report)


@dataclass(frozen=True)
class Contrast:
    """Two runs on the same deals."""

    agent: str
    games: int
    changes: dict[str, Any]
    splits: list[Split]  # before, and after
    shares: pd.DataFrame
    spread: dict[str, Any]

    def headline(self) -> str:
        spread, noun = self.spread, self.splits[0].noun
        if not self.shares["change"].any():
            return f"With {self.agent}, no {noun}'s win share changes at all."
        low, high = spread["change_low"], spread["change_high"]
        effect = (
            "become more even"
            if high < 0
            else "become less even"
            if low > 0
            else "show no clear change in evenness"
        )
        return (
            f"With {self.agent}, the {noun}s {effect}: their spread goes from "
            f"{100 * spread[BEFORE]:.1f} to {100 * spread[AFTER]:.1f} points, a change of "
            f"{wording.points(*wording.estimate(spread, 'change'))} over "
            f"{wording.counted(self.games, 'deal')}."
        )

    def details(self) -> list[str]:
        noun = self.splits[0].noun
        moved = [
            f"{noun} {row['level']} by {wording.points(*wording.estimate(row, 'change'))} points"
            for row in self.shares[self.shares["clear"]].to_dict("records")
        ]
        return [
            f"It moves {wording.joined(moved)}." if moved else f"No {noun}'s share clearly moves.",
            f"Before, it is {self.splits[0].verdict}{findings.furthest(self.splits[0])}.",
            f"After, it is {findings.judged(self.splits[1])}",
        ]

    def section(self, title: str, prefix: str = "") -> Section:
        first = self.splits[0]
        rows = self.shares.assign(
            name=[f"{first.noun.capitalize()} {each}" for each in self.shares["level"]]
        )
        sides = {side.capitalize(): side for side in SIDES}
        plots = [
            dots(
                f"{prefix}shares",
                rows,
                "name",
                sides,
                "Win share",
                percent=True,
                line=first.even,
                band=first.tolerance,
            ),
            dots(
                f"{prefix}change",
                rows,
                "name",
                "change",
                "Change in win share",
                percent=True,
                line=0,
            ),
        ]
        table = {first.noun.capitalize(): [*rows["level"], "Spread"]}
        for heading, side in sides.items():
            spread = wording.points(*wording.estimate(self.spread, side), ".1f")
            table[heading] = [*wording.column(rows, side, wording.share), spread]
        change = wording.points(*wording.estimate(self.spread, "change"))
        table["Change, in points"] = [*wording.column(rows, "change", wording.points), change]
        note = f"{self.games:,} games of {self.agent} on each side. The band is the tolerance."
        return Section(
            title, plots=plots, table=table, note=note, badge=self.splits[1].verdict or ""
        )


def contrast(
    plans: Sequence[Plan], runs: Sequence[Run], by: str, tolerance: float, family: int = 1
) -> Contrast:
    """`family` is how many such contrasts must hold together."""
    game, shares = plans[0].game, joint_shares(runs, by)
    levels = levels_of(game, by)
    count = family * (verdicts.comparisons(game.players) if by == "seat" else len(levels))
    splits = [split(game, run, by, tolerance, corrected(2 * count)) for run in runs]
    before, after = (
        {key: value for key, value in plan.game.rules.items() if key not in HEADER_KEYS}
        for plan in plans
    )
    rows, alike = [], plans[0].game == plans[1].game
    for index, level in enumerate(levels):
        _, low, high = shares.difference(index, corrected(count), alike)
        row: dict[str, Any] = {"level": level, "games": splits[0].tallies[level].games}
        for side, each in zip(SIDES, splits, strict=True):
            row |= each.tallies[level].win.row(side, share=True)
        rows.append(
            row
            | columns("change", *shares.difference(index, alike=alike))
            | {"clear": low > 0 or high < 0}
        )
    spread: dict[str, Any] = {"games": runs[0].games}
    for index, side in enumerate(SIDES):
        spread |= columns(side, *shares.spread(index)) | {f"{side}_verdict": splits[index].verdict}
    spread |= columns("change", *shares.change_in_spread())
    agent = plans[0].manifest.labels[0]
    return Contrast(
        agent, runs[0].games, differences(before, after), splits, pd.DataFrame(rows), spread
    )


def _averages(runs: Sequence[Run], base: Game) -> pd.DataFrame:
    """How the game itself changes: a player's score, its parts, and the game's plain figures."""
    plain = [each.name for each in base.layout.statistics if not (each.axes or each.levels)]
    names = ["score", *(f"score_{part}" for part in base.score_part_names), "decisions"]
    names += [name for name in plain if all(name in run._manifest.statistics for run in runs)]
    means = {name: {side: Mean() for side in (*SIDES, "change")} for name in names}
    for before, after in zip(*(run._frames(names, BLOCK_DEALS) for run in runs), strict=True):
        for name, sides in means.items():
            both = [
                rows[name].to_numpy(float).reshape(-1, base.players) for rows in (before, after)
            ]
            known = ~np.isnan(both[1] - both[0])
            for mean, values in zip(sides.values(), (*both, both[1] - both[0]), strict=True):
                mean.add(values.sum(axis=1, where=known), known.sum(axis=1).astype(float))
    rows = []
    for name, sides in means.items():
        if (change := sides["change"]).rows:
            low, high = change.interval(corrected(len(names)))
            row: dict[str, Any] = {"name": name, "games": change.deals}
            for side, mean in sides.items():
                row |= mean.row(side)
            rows.append(row | {"clear": change.deals >= FEWEST_DEALS and (low > 0 or high < 0)})
    return pd.DataFrame(rows)


def _contents(found: Contrast, averages: pd.DataFrame) -> Contents:
    change = wording.settings(found.changes) or "none; the two rule sets are the same"
    changes = wording.column(averages, "change", wording.change)
    moved = [
        f"{wording.spoken(name)} by {text}"
        for name, text, clear in zip(averages["name"], changes, averages["clear"], strict=True)
        if clear
    ]
    said = [found.headline(), f"The change: {change}.", *found.details()]
    said.append(
        f"For an average player it moves {wording.joined(moved)}."
        if moved
        else "An average player's score and play show no clear change."
    )
    caveat = (
        "Ranges are 95% intervals. Only the rules differ between the two runs, so they cause the "
        f"difference. {wording.AGENTS_CAVEAT}"
    )
    tables = {"shares": found.shares, "spread": pd.DataFrame([found.spread]), "averages": averages}
    first = found.splits[0]
    summary = {
        "agent": found.agent,
        "by": first.by,
        "tolerance": first.tolerance,
        "changes": found.changes,
    }
    shown = {
        "Figure": list(map(wording.spoken, averages["name"])),
        **{side.capitalize(): [f"{value:,.2f}" for value in averages[side]] for side in SIDES},
        "Change": changes,
    }
    sections = [found.section("Before and after"), Section("An average player", table=shown)]
    return Contents("what does the change do?", said, [caveat], tables, sections, METHOD, summary)
