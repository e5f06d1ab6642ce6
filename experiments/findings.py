"""A balance study in plain sentences."""

import json
from collections.abc import Sequence

from experiments.study import Level, Match, Study
from experiments.tally import Tally
from meeple_sim import Game

_LISTED_CHANGES = 12


def share_text(tally: Tally) -> str:
    low, high = tally.win.share_interval()
    return f"{tally.win.value:.1%} ({100 * low:.1f} to {100 * high:.1f})"


def score_text(tally: Tally) -> str:
    low, high = tally.score.interval()
    return f"{tally.score.value:.2f} ({low:.2f} to {high:.2f})"


def headline(study: Study) -> str:
    level, game = study.levels[0], study.game
    if game.players == 1:
        return (
            f"Alone at {game.title}, {level.agent} scores {score_text(level.seats[0])} over "
            f"{level.run.games:,} games. There are no seats to compare."
        )
    strongest = ", the strongest agent tested" if len(study.levels) > 1 else ""
    text = (
        f"{game.title} for {game.players} players is {level.verdict} with {level.agent}{strongest}"
    )
    if level.verdict != "undecided":
        return f"{text}{_furthest_seat(study, level)}."
    for other in study.levels[1:]:
        if other.verdict != "undecided":
            return (
                f"{text}. With {other.agent} it is {other.verdict}{_furthest_seat(study, other)}."
            )
    return f"{text}."


def _furthest_seat(study: Study, level: Level) -> str:
    if level.verdict != "unfair":
        return ""
    shares = [tally.win.value for tally in level.seats]
    # With two players both seats are equally far, so rounding lets the winner be named.
    share = max(shares, key=lambda share: (round(abs(share - study.even_share), 9), share))
    return f": seat {shares.index(share)} wins {share:.1%}, where {study.even_share:.1%} is even"


def details(study: Study) -> list[str]:
    if study.game.players == 1:
        return [
            f"{level.agent} scores {score_text(level.seats[0])} over {level.run.games:,} games."
            for level in study.levels[1:]
        ]
    return [*(_level(study, level) for level in study.levels), *_disagreements(study)]


def caveats(study: Study) -> list[str]:
    game, said = study.game, []
    if study.matches:
        said.append(" ".join(_match(study, match) for match in study.matches))
    if game.players > 1:
        said.append(
            "Ranges are 95% intervals. Every seat has the same agent and the deals are random, so "
            "a real difference is caused by the seat; but it holds for these agents, and people "
            "may play otherwise."
        )
    said += rule_changes(game)
    if game.stand_ins:
        said.append(
            "These components are stand-ins, so the result is about our version and not the "
            f"printed game: {'; '.join(game.stand_ins.values())}."
        )
    return said


def rule_changes(game: Game) -> list[str]:
    """One sentence, or none. A new entry is marked, since it may be a misspelt old one."""
    told = [
        f"{key} = {json.dumps(value, ensure_ascii=False)}{' (new)' * isinstance(value, dict)}"
        for key, value in game.rule_changes.items()
    ]
    if len(told) > _LISTED_CHANGES:
        told[_LISTED_CHANGES:] = [f"{len(told) - _LISTED_CHANGES} more"]
    return [f"Rules changed from the shipped ones: {'; '.join(told)}."] if told else []


def _points(study: Study) -> str:
    points = f"{100 * study.tolerance:g}"
    return f"{points} point{'' if points == '1' else 's'}"


def _joined(items: Sequence[object]) -> str:
    *most, last = map(str, items)
    return f"{', '.join(most)} and {last}" if most else last


def _sides(study: Study, level: Level) -> list[int]:
    """For each seat: 1 if it clearly wins more than an even share, -1 if less, else 0."""
    intervals = map(level.corrected_interval, range(len(level.seats)))
    return [(low > study.even_share) - (high < study.even_share) for low, high in intervals]


def _level(study: Study, level: Level) -> str:
    even, sides = f"{study.even_share:.1%}", _sides(study, level)
    text = f"{level.agent}, {level.run.games:,} games: {level.verdict}."
    for side, word in ((1, "an advantage"), (-1, "a disadvantage")):
        seats = [
            f"seat {seat} at {share_text(level.seats[seat])}"
            for seat, found in enumerate(sides)
            if found == side
        ]
        if seats:
            text += f" There is {word} for {_joined(seats)}."
    if not any(sides):
        shares = [seat.win.value for seat in level.seats]
        text += (
            f" No seat shows a clear advantage; they win {min(shares):.1%} to {max(shares):.1%}."
        )
    if level.verdict == "fair":
        return f"{text} Every seat is within {_points(study)} of an even {even}."
    if level.verdict == "unfair":
        return f"{text} At least one seat is more than {_points(study)} from an even {even}."
    text += f" It is open whether any seat is more than {_points(study)} from an even {even}."
    return f"{text} {_what_would_settle(level, any(sides))}"


def _what_would_settle(level: Level, uneven: bool) -> str:
    assert level.judgement is not None
    as_measured, if_level = level.judgement.games_if_as_measured, level.judgement.games_if_level
    if as_measured is None:
        text = "A seat lies almost on that limit, so no practical number of games may settle it"
    else:
        text = f"A fresh run of about {as_measured:,} games would settle it if the shares hold"
    return (
        f"{text}."
        if uneven
        else f"{text}; if the seats are in truth level, about {if_level:,} would."
    )


def _disagreements(study: Study) -> list[str]:
    said = []
    by_verdict = {
        verdict: [level.agent for level in study.levels if level.verdict == verdict]
        for verdict in ("unfair", "fair")
    }
    if all(by_verdict.values()):
        unfair, fair = map(_joined, by_verdict.values())
        said.append(f"it is unfair with {unfair} but fair with {fair}")
    sides = {level.agent: _sides(study, level) for level in study.levels}
    for seat in range(study.game.players):
        gains, loses = (
            [agent for agent in sides if sides[agent][seat] == side] for side in (1, -1)
        )
        if gains and loses:
            said.append(f"seat {seat} gains with {_joined(gains)} but loses with {_joined(loses)}")
    return [f"The levels of skill disagree: {'; '.join(said)}."] if said else []


def _match(study: Study, match: Match) -> str:
    low, high = match.tally.win.share_interval()
    outcome = (
        "stronger"
        if low > study.even_share
        else "weaker"
        if high < study.even_share
        else "not clearly stronger or weaker"
    )
    return (
        f"{match.challenger} is {outcome} than {match.holder}: in one seat against it, "
        f"it wins {share_text(match.tally)} of {match.tally.games:,} games."
    )
