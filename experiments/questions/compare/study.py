"""What does a rule change do? Both rule sets play the same deals."""

import functools
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from experiments.options import taking
from experiments.questions.compare import counts_page as counts
from experiments.questions.compare import page as text
from experiments.questions.compare.options import CompareOptions
from experiments.questions.compare.page import AFTER, BEFORE, SIDES, Contrast
from experiments.questions.shared import factors
from experiments.questions.shared.analysis import Analysis, agent_or_usual, checked_tolerance
from experiments.questions.shared.changes import changed, changes_between, names_edition, parent_of
from experiments.questions.shared.counts import at_count, at_counts, leading_count, run_name
from experiments.report.contents import Contents
from experiments.results.report import Report
from experiments.results.run import Run, paired
from experiments.runner.plan import Plan
from experiments.stats.estimate import FEWEST_DEALS, bonferroni
from experiments.stats.means import Mean
from meeple_sim import Game, load_game
from meeple_sim.game import resolve_game
from meeple_sim.rules.editions import StoredVersion

_MEMBER_COLUMNS = ["level", "member"] + [
    name + end for name in (*SIDES, "change") for end in ("", "_low", "_high")
]


@taking(CompareOptions)
def compare(options: CompareOptions) -> Report:
    """Compare the rules that `rules` and `overrides` give with a base.

    The base is the shipped rules, or a loaded `game`, or `base_rules` and `base_overrides`. Without
    `rules`, `overrides` are laid over the base. Both sides are of one edition, unless `overrides`
    or both sides name theirs. With neither `rules` nor `overrides`, a variant is set against its
    parent.

    Tables: ``shares``, ``spread``, ``averages`` and ``members``.
    """
    game = options.game
    rules = options.rules
    overrides = options.overrides
    players = options.players
    by = options.by
    parent = parent_of(game) if rules is None and not overrides else None
    of_base = replace(
        options,
        game=parent or game,
        players=leading_count(game, players),
        rules=options.base_rules,
        overrides=options.base_overrides,
    )
    start = functools.partial(Analysis, "compare", of_base, options.seed, [options.agent])
    job = start()
    if parent:
        after = (
            game if isinstance(game, Game) else load_game(game, job.game.players, job.game.rules)
        )
    elif rules is None:
        after = changed(job.game, overrides)
    else:
        source = job.game.source
        like_base = StoredVersion(job.game.version, "the base")
        after = resolve_game(source, job.game.players, rules, overrides, like_base)
        if after.edition != job.game.edition and not names_edition(overrides):
            job = start(StoredVersion(after.version, "the changed rules"))
    bases = at_counts(job.game, players, after)
    pairs = [(base, at_count(after, base.players)) for base in bases]
    for pair in pairs:
        factors.check_alike(*pair, by)
    spec = agent_or_usual(options.agent)
    tolerance = checked_tolerance(options.tolerance)
    cost = 2 * max(factors.cost_of(base, by) for base in bases)  # a difference has two errors
    games = job.games_for(options.games, options.precision, spec, cost)
    agents = [spec.label]
    plans = {}
    for pair in pairs:
        for side, each in zip(SIDES, pair, strict=True):
            plan = job.plan(agents, games, game=each, fit=job.fit_alike(*pair))
            plans[run_name(side, each, bases)] = plan
    asked: dict[str, Any] = {"players": [base.players for base in bases]} if len(bases) > 1 else {}
    with job.playing(plans, "Each difference", cost, **asked) as runs:
        both = [*plans.values()]
        sides = [(both[at : at + 2], runs[at : at + 2]) for at in range(0, len(runs), 2)]
        found = [contrast(*each, by, tolerance, len(pairs)) for each in sides]

        def contents() -> Contents:
            singly = [
                text.contents(each, _averages(played, pair[0], len(pairs)), pair, job.seed)
                for each, (_, played), pair in zip(found, sides, pairs, strict=True)
            ]
            return counts.contents(found, singly) if len(found) > 1 else singly[0]

        return job.report(contents, Report)


def contrast(
    plans: Sequence[Plan], runs: Sequence[Run], by: str, tolerance: float, family: int = 1
) -> Contrast:
    """`family` is how many such contrasts must hold together."""
    game = plans[0].game
    shares = factors.joint_shares(game, runs, by)
    count = family * factors.comparisons(game, by)
    splits = [factors.split(game, run, by, tolerance, bonferroni(2 * count)) for run in runs]
    rows = []
    members = []
    for index, level in enumerate(factors.levels_of(game, by)):
        change = shares.difference(index)
        corrected = shares.difference(index, bonferroni(count))
        row: dict[str, Any] = {"level": level, "games": splits[0].tallies[level].games}
        for side, each in zip(SIDES, splits, strict=True):
            row |= each.tallies[level].win.columns(side)
        row |= change.columns("change") | {"clear": corrected.side() != 0}
        rows.append(row | corrected.bounds("corrected"))
        members += [
            {"level": level, "member": member}
            | before.columns(BEFORE)
            | after.columns(AFTER)
            | own.columns("change")
            for member, (before, after, own) in enumerate(
                zip(
                    *(each.tallies[level].members for each in splits),
                    shares.differences_by_member(index),
                    strict=True,
                )
            )
        ]
    spread: dict[str, Any] = {"games": runs[0].games}
    for index, side in enumerate(SIDES):
        spread |= shares.spread(index).columns(side) | {f"{side}_verdict": splits[index].verdict}
    change = corrected = shares.change_in_spread()
    if family > 1:
        corrected = shares.change_in_spread(bonferroni(family))
    spread |= change.columns("change") | {"clear": corrected.side() != 0, "players": game.players}
    spread |= corrected.bounds("corrected")
    agent = plans[0].manifest.labels[0]
    changes = changes_between(game, plans[1].game)
    by_level = pd.DataFrame(rows).assign(players=game.players)
    by_member = pd.DataFrame(members, columns=_MEMBER_COLUMNS).assign(players=game.players)
    shared = game.house_rules.items()
    replaced = dict(each for each in plans[1].game.house_rules.items() if each not in shared)
    return Contrast(agent, runs[0].games, changes, splits, by_level, spread, by_member, replaced)


def _averages(runs: Sequence[Run], base: Game, family: int) -> pd.DataFrame:
    """How the game itself changes: a player's score, its parts, and the game's plain figures."""
    plain = [each.name for each in base.layout.statistics if not (each.axes or each.levels)]
    names = ["score", *(f"score_{part}" for part in base.score_part_names), "decisions"]
    names += [name for name in plain if all(name in run.manifest.statistics for run in runs)]
    means = {name: {side: Mean() for side in (*SIDES, "change")} for name in names}
    for blocks in zip(*(run.seated_frames(names) for run in paired(runs)), strict=True):
        frames, seatings = zip(*blocks, strict=True)
        for name, sides in means.items():
            old, new = (rows[name].to_numpy(float).reshape(-1, base.players) for rows in frames)
            known = ~np.isnan(new - old)
            for mean, values in zip(sides.values(), (old, new, new - old), strict=True):
                mean.add(values.sum(axis=1, where=known), known.sum(axis=1), seatings[0])
    rows = []
    for name, sides in means.items():
        if deals := sides["change"].deals:
            row: dict[str, Any] = {"name": name, "games": deals}
            for side, mean in sides.items():
                row |= mean.estimate().columns(side)
            corrected = sides["change"].estimate(bonferroni(family * len(names)))
            rows.append(row | {"clear": deals >= FEWEST_DEALS and corrected.side() != 0})
    return pd.DataFrame(rows).assign(players=base.players)
