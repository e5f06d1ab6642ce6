"""Reads a folder of games that were saved in the browser or the terminal."""

import functools
from collections import Counter
from pathlib import Path

from experiments.play.saves import Played, read_played
from experiments.questions.playtests import records
from experiments.questions.playtests.headings import say
from experiments.questions.playtests.records import (
    MAX_GAMES,
    PERSON,
    SCORE,
    Person,
    Playtest,
    Playtests,
)
from experiments.questions.shared.counts import at_count
from meeple_sim import Game, MeepleError, State
from meeple_sim.agent.specs import names_own_code
from meeple_sim.errors import require


def read_saved_games(folder: Path, game: Game) -> Playtests:
    """Those that were played to the end, under these very rules."""
    paths = sorted(folder.glob("*.json"))
    require(len(paths) <= MAX_GAMES, f"{folder}: has over the limit of {MAX_GAMES:,} games")
    games_by_count = functools.cache(functools.partial(at_count, game))
    found: dict[bytes, Playtest] = {}
    left_out = Counter[str]()
    notes = []
    for path in paths:
        try:
            played = read_played(path)
        except MeepleError as error:
            notes.append(say("unreadable", str(error)))
            continue
        state = played.state
        players = state.game.players
        if players not in game.player_counts or state.game != games_by_count(players):
            left_out["other_rules"] += 1
        elif not state.is_terminal:
            left_out["unfinished"] += 1
        elif names_own_code(played.agent):  # a file alone never imports a module
            left_out["own_rivals"] += 1
        elif state.key() in found:
            left_out["copies"] += 1
        else:
            found[state.key()] = _playtest(path.stem, played)
    notes += [say(reason, count) for reason, count in left_out.items()]
    require(bool(found), " ".join([say("no_saved_game", folder, game.title), *notes]))
    return Playtests(list(found.values()), notes=notes)


def _playtest(label: str, played: Played) -> Playtest:
    seats = range(played.state.game.players)
    lineup = tuple(PERSON if seat in played.people else played.agent for seat in seats)
    people = [_person(played.state, seat, name) for seat, name in sorted(played.people.items())]
    return Playtest(label, lineup, people)


def _person(state: State, seat: int, name: str) -> Person:
    game = state.game
    statistics = state.statistics(seat) if game.statistic_columns else {}
    known = {key: value for key, value in statistics.items() if value is not None}
    parts = zip(records.part_columns(game), state.score_parts().values(), strict=True)
    numbers = {SCORE: int(state.scores()[seat])}
    numbers |= {column: int(points[seat]) for column, points in parts}
    numbers |= {key: int(known[key]) for key in records.plain_columns(game) if key in known}
    levels = {key: str(known[key]) for key in records.dealt_columns(game) if key in known}
    return Person(seat, name, numbers, levels, int(state.ranks()[seat]))
