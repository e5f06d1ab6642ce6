"""A balance study in plain sentences. The strongest agent leads, and the worst finding."""

from experiments.questions.balance.page.study import Level, Match, Study
from experiments.questions.shared import verdicts
from experiments.report import wording
from experiments.report.wording import joined, sentence
from experiments.stats.verdicts import Split


def worst_first(level: Level) -> list[Split]:
    return sorted(level.splits.values(), key=verdicts.severity)


def context(study: Study) -> str:
    level = study.levels[0]
    players = wording.seated(study.game.players)
    games = wording.counted(level.games, "game")
    return f"From {games} with {players}, played by {wording.agent(level.agent)}."


def headline(study: Study) -> str:
    if study.game.players == 1:
        return f"{_alone(study.levels[0])} With one player, there are no seats to compare."
    first, *others = worst_first(study.levels[0])
    said = [verdicts.judged(first)]
    for split in (each for each in others if each.verdict == "unfair"):
        level = verdicts.worst(split)
        fault = f"{verdicts.too(split, level)}, at {verdicts.wins(split, level)}"
        said.append(sentence(f"{verdicts.named(split, level)} is {fault}"))
    if fair := [f"{each.noun}s" for each in others if each.verdict == "fair"]:
        said.append(f"The {joined(fair)} are fair.")
    if unsure := [each for each in others if each.verdict == "undecided"]:
        text = f"the {joined(f'{each.noun}s' for each in unsure)} are undecided"
        bounds = [each.judgement.bound for each in unsure if each.judgement]
        if None not in bounds:
            text += (
                f", and none is more than {verdicts.at_most(max(filter(None, bounds)))} from even"
            )
        said.append(sentence(text))
    return " ".join(said)


def _alone(level: Level) -> str:
    score = wording.number(level.seats.tallies[0].score)
    return f"{wording.subject(level.agent)} scores {score} points on average."


def on_members(split: Split) -> list[str]:
    """Whether a panel's members agree on the level that stands out."""
    level = verdicts.worst(split)
    if not split.side(level) or not (members := split.tallies[level].members):
        return []
    own = [each.value for each in members]
    margin = max(it.high - it.value for it in members)
    differ = split.tallies[level].variance.members_differ
    agreeing = sum((value - split.even) * split.side(level) > 0 for value in own)
    who = f"All {len(own)}" if agreeing == len(own) else f"{agreeing} of the {len(own)}"
    return [
        f"{who} members of the expert's panel put {verdicts.named(split, level)} "
        f"{'ahead' if split.side(level) > 0 else 'behind'}. Taken one by one, they give it "
        f"{wording.percent(min(own))} to {wording.percent(max(own))} of the wins, each give or "
        f"take {100 * margin:.0f}. "
        + ("They do differ." if differ else "Luck alone could spread them that far.")
    ]


def second_opinions(study: Study) -> list[str]:
    """Where a weaker agent finds otherwise; or with one player, what it scores."""
    lead, *others = study.levels
    if study.game.players == 1:
        return list(map(_alone, others))
    said = []
    for other in others:
        differences = [
            text for split in worst_first(lead) if (text := _differs(split, other.splits[split.by]))
        ]
        if differences:
            said.append(
                f"{wording.subject(other.agent)} disagrees: in its games {'; '.join(differences)}."
            )
    if said:
        said[-1] += " So the balance may depend on how the table plays."
    return said


def _differs(lead: Split, other: Split) -> str:
    """What `other` finds, where `lead` rules it out. One that cannot tell does not disagree."""
    if other.verdict == "fair" and lead.verdict == "unfair":
        return f"the {other.noun}s are fair"
    said = []
    for level in dict.fromkeys([*verdicts.beyond(lead), *verdicts.furthest_first(other)]):
        if level not in lead.tallies or level not in other.tallies:
            continue
        ours = lead.tallies[level].corrected
        theirs = other.tallies[level].corrected
        apart = ours.high < theirs.low or theirs.high < ours.low
        unfair = [level in verdicts.beyond(each) for each in (lead, other)]
        name = verdicts.named(other, level)
        wins = verdicts.wins(other, level)
        if apart and any(unfair) and (not all(unfair) or lead.side(level) != other.side(level)):
            fault = f"is {verdicts.too(other, level)}, at" if unfair[1] else "wins"
            said.append(f"{name} {fault} {wins}")
        elif lead.side(level) * other.side(level) < 0:
            said.append(f"{name} is {'ahead' if other.side(level) > 0 else 'behind'}, at {wins}")
    return ", and ".join(said[: 1 if len(lead.tallies) == 2 else 2])


def match(study: Study, played: Match) -> str:
    side = played.tally.win.side(1 / study.game.players)
    outcome = {1: "stronger", -1: "weaker", 0: "not clearly stronger or weaker"}[side]
    return (
        f"{wording.subject(played.challenger)} is {outcome} than {wording.agent(played.holder)}: "
        f"one against {study.game.players - 1}, it wins {wording.share(played.tally.win)} of "
        f"{wording.counted(played.tally.games, 'game')}, where "
        f"{wording.even(study.game.players)} is even."
    )


def caveats(study: Study) -> list[str]:
    if study.game.players == 1:
        return []
    cause = "the seat or by what was dealt" if study.factors else "the seat"
    return [
        "Every seat has the same agent and the deals are random, so a real difference is caused "
        f"by {cause}. {wording.AGENTS_CAVEAT}"
    ]
