"""What does a rule change do? Both rule sets play the same deals."""

import functools
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from experiments.options import taking
from experiments.questions.compare import page
from experiments.questions.compare.component_changes import Inquiry
from experiments.questions.compare.options import CompareOptions
from experiments.questions.compare.result import (
    SIDES,
    AtCount,
    Average,
    Change,
    Comparison,
    Contrast,
    LevelChange,
)
from experiments.questions.shared import factors
from experiments.questions.shared.analysis import (
    Analysis,
    agent_or_usual,
    checked_tolerance,
)
from experiments.questions.shared.changes import (
    changed,
    changes_between,
    for_parent,
    names_edition,
    parent_of,
    variant_of,
)
from experiments.questions.shared.counts import at_count, at_counts, leading_count, run_name
from experiments.results.report import Report
from experiments.results.run import Run, paired
from experiments.stats.estimate import FEWEST_DEALS, NON_NEGATIVE, UNLIMITED, bonferroni
from experiments.stats.means import Mean
from experiments.stats.spread import Shares
from experiments.stats.verdicts import Split
from meeple_sim import Game
from meeple_sim.game import resolve_game
from meeple_sim.rules.editions import StoredVersion


@taking(CompareOptions)
def compare(options: CompareOptions) -> Report:
    """Compare the rules that `rules` and `overrides` give with a base.

    The base is the shipped rules, or a loaded `game`, or `base_rules` and `base_overrides`. Without
    `rules`, `overrides` are laid over the base. Both sides are of one edition, unless `overrides`
    or both sides name theirs. With neither `rules` nor `overrides`, a variant is set against its
    parent.

    Tables: ``shares``, ``spread``, ``averages`` and ``members``; and ``components``, if
    the change is about any.
    """
    job, changed_game = _begin(options)
    bases = at_counts(job.game, options.players, changed_game)
    pairs = [(base, at_count(changed_game, base.players)) for base in bases]
    for pair in pairs:
        factors.check_alike(*pair, options.by)
    agent = agent_or_usual(options.agent)
    tolerance = checked_tolerance(options.tolerance)
    # A difference has two errors.
    cost = 2 * max(factors.cost_of(base, options.by) for base in bases)
    games = job.games_for(options.games, options.precision, agent, cost)
    plans = {}
    inquiries = {pair[0].players: Inquiry(pair, run_name("", pair[0], bases)) for pair in pairs}
    for pair in pairs:
        inquiry = inquiries[pair[0].players]
        sides = {}
        for side, game in zip(SIDES, pair, strict=True):
            name = run_name(side, game, bases)
            fit = job.fit_alike(*pair)
            sides[side] = job.plan([agent.label], games, game=game, fit=fit)
            plans[name] = sides[side]
        plans |= inquiry.plans(sides)

    def at(before: Game, after: Game) -> AtCount:
        runs = [job.runs[run_name(side, before, bases)] for side in SIDES]
        found = contrast(before, runs, options.by, tolerance, len(pairs))
        averages = list(_averages(before, runs, len(pairs)))
        components = inquiries[before.players].measure(runs, job.runs, len(pairs))
        return AtCount(before, after, changes_between(before, after), found, averages, components)

    asked: dict[str, Any] = {"players": [base.players for base in bases]} if len(bases) > 1 else {}
    with job.playing(plans, "Each difference", cost, **asked):
        with job.doing("Comparing the games"):
            found = Comparison(agent, job.seed, [at(*pair) for pair in pairs])
        return job.report(lambda: page.contents(found, options.rules), Report)


def _begin(options: CompareOptions) -> tuple[Analysis, Game]:
    """The analysis, whose game is the base; and the changed game."""
    game = options.game
    parent = parent_of(game) if options.rules is None and not options.overrides else None
    of_base = replace(
        options,
        game=parent or game,
        players=leading_count(game, options.players),
        rules=options.base_rules,
        overrides=for_parent(game, options.base_overrides) if parent else options.base_overrides,
    )
    start = functools.partial(Analysis, "compare", of_base, options.seed, [options.agent])
    job = start()
    base = job.game
    if parent:
        return job, game if isinstance(game, Game) else variant_of(
            base, game, options.base_overrides
        )
    if options.rules is None:
        return job, changed(base, options.overrides)
    like_base = StoredVersion(base.version, "the base")
    after = resolve_game(base.source, base.players, options.rules, options.overrides, like_base)
    if after.edition != base.edition and not names_edition(options.overrides):
        job = start(StoredVersion(after.version, "the changed rules"))
    return job, after


def contrast(game: Game, runs: Sequence[Run], by: str, tolerance: float, family: int) -> Contrast:
    """Of two runs. `family` is how many such contrasts must hold together."""
    shares = factors.joint_shares(game, runs, by)
    comparisons = family * factors.comparisons(game, by)
    confidence = bonferroni(2 * comparisons)
    before, after = (factors.split(game, run, by, tolerance, confidence) for run in runs)
    levels = [
        _level_change(shares, index, level, before, after, bonferroni(comparisons))
        for index, level in enumerate(factors.levels_of(game, by))
    ]
    change = shares.change_in_spread()
    corrected = shares.change_in_spread(bonferroni(family)) if family > 1 else change
    spread = Change(shares.spread(0), shares.spread(1), change, corrected)
    agent = runs[0].manifest.labels[0]
    return Contrast(agent, game.players, runs[0].games, before, after, levels, spread)


def _level_change(
    shares: Shares, index: int, level: Any, before: Split, after: Split, confidence: float
) -> LevelChange:
    old = before.tallies[level]
    new = after.tallies[level]
    share = Change(old.win, new.win, shares.difference(index), shares.difference(index, confidence))
    differences = shares.differences_by_member(index)
    members = zip(old.members, new.members, differences, differences, strict=True)
    return LevelChange(level, old.games, share, [Change(*each) for each in members])


def _averages(base: Game, runs: Sequence[Run], family: int) -> Iterator[Average]:
    plain = [each.name for each in base.layout.statistics if not (each.axes or each.levels)]
    names = ["score", *(f"score_{part}" for part in base.score_part_names), "decisions"]
    names += [name for name in plain if all(name in run.manifest.statistics for run in runs)]
    means = {name: (Mean(), Mean(), Mean()) for name in names}
    limits = dict.fromkeys(names, NON_NEGATIVE)  # until one is seen to be negative
    for blocks in zip(*(run.seated_frames(names) for run in paired(runs)), strict=True):
        frames, seatings = zip(*blocks, strict=True)
        for name in names:
            old, new = (rows[name].to_numpy(float).reshape(-1, base.players) for rows in frames)
            if (np.minimum(old, new) < 0).any():
                limits[name] = UNLIMITED
            known = ~np.isnan(new - old)
            for mean, values in zip(means[name], (old, new, new - old), strict=True):
                mean.add(values.sum(axis=1, where=known), known.sum(axis=1), seatings[0])
    for name, (before, after, change) in means.items():
        if change.deals:
            found = Change(
                before.estimate().within(limits[name]),
                after.estimate().within(limits[name]),
                change.estimate(),
                change.estimate(bonferroni(family * len(names))),
            )
            yield Average(name, change.deals, found, change.deals >= FEWEST_DEALS and found.clear)
