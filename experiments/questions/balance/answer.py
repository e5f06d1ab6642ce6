"""Which sentences answer "is it fair?". The strongest agent's first finding leads."""

import math
from collections.abc import Sequence

from experiments.questions.balance import search_page
from experiments.questions.balance.result import Match, SelfPlay, Study
from experiments.questions.shared import verdicts
from experiments.questions.shared.verdicts import beyond, named, too, wins
from experiments.report.sentences import Sentences
from experiments.stats.verdicts import Split

say = Sentences(__package__)
_VERDICTS = ("unfair", "undecided", "fair")


def headline(study: Study) -> str:
    """It is all that a terminal shows, so it tells of every agent that finds the game unfair."""
    lead = study.lead
    if study.game.players == 1:
        return say("alone", lead.agent, lead.seats.tallies[0].score)
    first, *rest = lead.in_order
    said = [verdicts.judged(first)]
    for split in (each for each in rest if each.verdict == "unfair"):
        level = verdicts.worst(split)
        briefly = say("unfair_too", named(split, level), too(split, level), wins(split, level))
        said.append(briefly if first.verdict == "unfair" else say("but_unfair", split, briefly))
    if fair := [each for each in rest if each.verdict == "fair"]:
        said.append(say("factors_are", "fair", fair))
    if unsure := [each for each in rest if each.verdict == "undecided"]:
        said.append(_undecided(unsure))
    said += search_page.answer(study)
    for other in study.others:
        if unfair := other.judged("unfair"):
            split = unfair[0]
            level = verdicts.worst(split)
            worst = named(split, level), wins(split, level)
            said.append(say("other_finds_unfair", other.agent, unfair, *worst))
    return " ".join(said)


def _undecided(splits: list[Split]) -> str:
    bounds = [each.judgement.bound for each in splits if each.judgement]
    known = [bound for bound in bounds if bound is not None]
    if len(known) < len(splits):
        return say("factors_are", "undecided", splits)
    return say("factors_undecided", splits, verdicts.at_most(max(known)))


def headline_by_players(ranked: Sequence[Study]) -> str:
    """`ranked` has the worst first."""
    first = ranked[0]
    if first.game.players == 1:
        return headline(first)
    said = [say("with_players", first.game.players, verdicts.judged(first.lead.in_order[0]))]
    for verdict in _VERDICTS:
        if counts := [study.game.players for study in ranked if study.lead.verdict == verdict]:
            said.append(say("game_is", verdict, counts))
    said += search_page.answer_by_players(ranked)
    unfair: dict[str, list[int]] = {}
    for study in ranked:
        for other in (each for each in study.others if each.verdict == "unfair"):
            unfair.setdefault(other.agent, []).append(study.game.players)
    said += [say("other_finds_counts_unfair", agent, counts) for agent, counts in unfair.items()]
    return " ".join(said)


def on_members(split: Split) -> list[str]:
    """How a panel's members see the level that stands out, unless the verdict tells that."""
    level = verdicts.worst(split)
    if not (side := split.side(level)) or split.is_withheld(level):
        return []
    tally = split.tallies[level]
    if not (members := [each for each in tally.members if not math.isnan(each.value)]):
        return []
    shares = [each.value for each in members]
    margin = max(max(each.high - each.value, each.value - each.low) for each in members)
    agreeing = sum((share - split.even) * side > 0 for share in shares)
    said = [
        say("members_put", agreeing, len(members), named(split, level), verdicts.way(split, level)),
        say("members_range", min(shares), max(shares), math.ceil(round(100 * margin, 6))),
        say("members_differ" if tally.variance.members_differ else "members_may_agree"),
    ]
    return [" ".join(said)]


def second_opinions(study: Study, by: str) -> list[str]:
    """Where a weaker agent finds otherwise on this factor; or with one player, what it scores."""
    if study.game.players > 1:
        return list(filter(None, (_opinion(study.lead, other, by) for other in study.others)))
    others = study.others if by == "seat" else []
    return [say("scores", each.agent, each.seats.tallies[0].score) for each in others]


def _opinion(lead: SelfPlay, other: SelfPlay, by: str) -> str:
    """On the level where they part most plainly. An agent that cannot tell does not disagree."""
    ours = lead.splits[by]
    theirs = other.splits[by]
    if (ours.verdict, theirs.verdict) == ("unfair", "fair"):
        return say("other_finds_fair", other.agent, theirs.noun)
    levels = [*beyond(theirs), *beyond(ours), *verdicts.furthest_first(theirs)]
    for level in (each for each in levels if each in ours.tallies and each in theirs.tallies):
        one = ours.tallies[level].corrected
        another = theirs.tallies[level].corrected
        is_apart = one.high < another.low or another.high < one.low
        is_opposite = ours.side(level) * theirs.side(level) < 0
        only_one_is_unfair = (level in beyond(ours)) != (level in beyond(theirs))
        name = named(theirs, level)
        share = wins(theirs, level)
        if is_opposite or (is_apart and only_one_is_unfair):
            leads = lead.agent, wins(ours, level)
            return say("other_differs", other.agent, theirs.noun, name, share, *leads)
        if only_one_is_unfair and level in beyond(theirs):
            fault = too(theirs, level)
            return say("other_unconfirmed", other.agent, name, fault, share, lead.agent)
    return ""


def check(other: SelfPlay) -> str:
    """A weaker agent's own verdicts."""
    found = (say("factors_are", it, other.judged(it)) for it in _VERDICTS if other.judged(it))
    return " ".join([say("as_a_check", other.agent, other.games), *found])


def on_match(match: Match, players: int) -> str:
    side = match.tally.win.side(1 / players)
    macro = {1: "stronger", -1: "weaker", 0: "strength_unknown"}[side]
    return say(macro, match, players)
