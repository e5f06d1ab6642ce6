"""A balance study in plain sentences."""

from experiments.report.balance.study import Match, Study
from experiments.report.verdicts import furthest, judged, standing
from experiments.report.wording import joined, number, share
from experiments.stats.verdicts import Split


def headline(study: Study) -> str:
    level, game = study.levels[0], study.game
    if game.players == 1:
        return (
            f"Alone at {game.title}, {level.agent} scores {number(level.seats.tallies[0].score)} "
            f"over {level.games:,} games. There are no seats to compare."
        )
    strongest = ", the strongest agent tested" if len(study.levels) > 1 else ""
    subject = f"{game.title} for {game.players} players is"
    by_seat = " by seat" if study.factors else ""
    text = f"{subject} {level.seats.verdict}{by_seat} with {level.agent}{strongest}"
    text += furthest(level.seats)
    deciding = _deciding(study, "seat")
    if deciding and deciding[0] != level.agent:
        text += f". With {deciding[0]} it is {deciding[1].verdict}{furthest(deciding[1])}"
    for factor in study.factors:
        if (deciding := _deciding(study, factor)) and deciding[1].verdict == "unfair":
            agent, split = deciding
            text += f". By {split.noun} it is unfair with {agent}{furthest(split)}"
    return f"{text}."


def _deciding(study: Study, by: str) -> tuple[str, Split] | None:
    """The strongest agent whose games gave a verdict."""
    splits = ((level.agent, level.splits[by]) for level in study.levels)
    return next((each for each in splits if each[1].verdict != "undecided"), None)


def details(study: Study) -> list[str]:
    if study.game.players == 1:
        return [
            f"{level.agent} scores {number(level.seats.tallies[0].score)} over "
            f"{level.games:,} games."
            for level in study.levels[1:]
        ]
    said = [
        f"{level.agent}, {level.games:,} games: {judged(level.seats)}" for level in study.levels
    ]
    said += _disagreements(study, "seat")
    for factor in study.factors:
        splits = {level.agent: level.splits[factor] for level in study.levels}
        verdicts = joined(f"{split.verdict} with {agent}" for agent, split in splits.items())
        agent, split = _deciding(study, factor) or next(iter(splits.items()))
        text = f"By {split.noun} it is {verdicts}. With {agent}, {standing(split)}."
        said.append(f"{text} {split.note}".rstrip())
        said += _disagreements(study, factor)
    return said


def caveats(study: Study) -> list[str]:
    said = [" ".join(_match(study, match) for match in study.matches)] if study.matches else []
    if study.game.players > 1:
        cause = "the seat or by what was dealt" if study.factors else "the seat"
        said.append(
            "Ranges are 95% intervals. Every seat has the same agent and the deals are random, so "
            f"a real difference is caused by {cause}; but it holds for these agents, and people "
            "may play otherwise."
        )
    return said


def _disagreements(study: Study, by: str) -> list[str]:
    said, splits = [], {level.agent: level.splits[by] for level in study.levels}
    unfair, fair = (
        [agent for agent in splits if splits[agent].verdict == verdict]
        for verdict in ("unfair", "fair")
    )
    if unfair and fair and by == "seat":  # a factor's sentence lists its verdicts already
        said.append(f"it is unfair with {joined(unfair)} but fair with {joined(fair)}")
    first = study.levels[0].splits[by]
    for level in dict.fromkeys(level for each in splits.values() for level in each.tallies):
        gains, loses = (
            [each for each in splits if splits[each].side(level) == side] for side in (1, -1)
        )
        if gains and loses:
            said.append(
                f"{first.noun} {level} gains with {joined(gains)} but loses with {joined(loses)}"
            )
    return [f"The levels of skill disagree: {'; '.join(said)}."] if said else []


def _match(study: Study, match: Match) -> str:
    side = match.tally.win.side(1 / study.game.players)
    outcome = {1: "stronger", -1: "weaker", 0: "not clearly stronger or weaker"}[side]
    return (
        f"{match.challenger} is {outcome} than {match.holder}: in one seat against it, "
        f"it wins {share(match.tally.win)} of {match.tally.games:,} games."
    )
