"""A balance study in plain sentences."""

from experiments.report import wording
from experiments.report.balance.study import Match, Split, Study
from experiments.report.wording import counted, joined
from experiments.stats.tally import Tally


def share_text(tally: Tally) -> str:
    return wording.share(tally.win.value, *tally.win.share_interval())


def score_text(tally: Tally) -> str:
    return wording.number(tally.score.value, *tally.score.interval())


def headline(study: Study) -> str:
    level, game = study.levels[0], study.game
    if game.players == 1:
        return (
            f"Alone at {game.title}, {level.agent} scores {score_text(level.seats.tallies[0])} "
            f"over {level.run.games:,} games. There are no seats to compare."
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
            text += (
                f". By {deciding[1].noun} it is unfair with {deciding[0]}{furthest(deciding[1])}"
            )
    return f"{text}."


def _deciding(study: Study, by: str) -> tuple[str, Split] | None:
    """The strongest agent whose games gave a verdict."""
    splits = ((level.agent, level.splits[by]) for level in study.levels)
    return next((each for each in splits if each[1].verdict != "undecided"), None)


def furthest(split: Split) -> str:
    """The end of a sentence that gives a verdict."""
    if split.verdict != "unfair":
        return ""
    shares = {level: tally.win.value for level, tally in split.tallies.items()}
    # With two players both seats are equally far, so rounding lets the winner be named.
    level = max(shares, key=lambda each: (round(abs(shares[each] - split.even), 9), shares[each]))
    return f": {split.noun} {level} wins {shares[level]:.1%}, where {split.even:.1%} is even"


def details(study: Study) -> list[str]:
    if study.game.players == 1:
        return [
            f"{level.agent} scores {score_text(level.seats.tallies[0])} over "
            f"{level.run.games:,} games."
            for level in study.levels[1:]
        ]
    said = [
        f"{level.agent}, {level.run.games:,} games: {judged(level.seats)}" for level in study.levels
    ]
    said += _disagreements(study, "seat")
    for factor in study.factors:
        verdicts = joined(
            f"{each.splits[factor].verdict} with {each.agent}" for each in study.levels
        )
        agent, split = _deciding(study, factor) or (
            study.levels[0].agent,
            study.levels[0].splits[factor],
        )
        said.append(f"By {split.noun} it is {verdicts}. With {agent}, {_standing(split)}.")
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


def _standing(split: Split) -> str:
    said = []
    for side, word in ((1, "an advantage"), (-1, "a disadvantage")):
        levels = [
            f"{split.noun} {level} at {share_text(tally)}"
            for level, tally in split.tallies.items()
            if split.side(level) == side
        ]
        if levels:
            said.append(f"{word} for {joined(levels)}")
    if said:
        return f"there is {', and '.join(said)}"
    shares = [tally.win.value for tally in split.tallies.values()]
    return (
        f"no {split.noun} shows a clear advantage; they win {min(shares):.1%} to {max(shares):.1%}"
    )


def judged(split: Split) -> str:
    """The verdict and its grounds."""
    standing, noun = _standing(split), split.noun
    text = f"{split.verdict}. {standing[0].upper()}{standing[1:]}."
    limit, even = counted(100 * split.tolerance, "point"), f"an even {split.even:.1%}"
    if split.verdict == "fair":
        return f"{text} Every {noun} is within {limit} of {even}."
    if split.verdict == "unfair":
        return f"{text} At least one {noun} is more than {limit} from {even}."
    text += f" It is open whether any {noun} is more than {limit} from {even}."
    return f"{text} {_what_would_settle(split)}"


def _what_would_settle(split: Split) -> str:
    assert split.judgement is not None
    as_measured, if_level = split.judgement.games_if_as_measured, split.judgement.games_if_level
    if if_level is None:
        return f"Some {split.noun} was never dealt."
    if as_measured is None:
        text = f"A {split.noun} lies so near that limit that no practical run may settle it"
    else:
        text = f"A fresh run of about {as_measured:,} games would settle it if the shares hold"
    if any(map(split.side, split.tallies)):
        return f"{text}."
    return f"{text}; if the {split.noun}s are in truth level, about {if_level:,} would."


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
    (low, high), even = match.tally.win.share_interval(), 1 / study.game.players
    outcome = (
        "stronger" if low > even else "weaker" if high < even else "not clearly stronger or weaker"
    )
    return (
        f"{match.challenger} is {outcome} than {match.holder}: in one seat against it, "
        f"it wins {share_text(match.tally)} of {match.tally.games:,} games."
    )
