"""Looks past the end of the seat's turn, where that could change its choice.

A line after which a rival wins at once is lost. Finalists, the few best lines, are played on
through the rivals' replies and the seat's next turn, all with the same chance.
"""

import math

from agents.expert.lines import (
    LEANING,
    REPLIES,
    TRANSPOSITION,
    Line,
    Lookahead,
    is_routine,
    ranking,
    value_line,
)
from meeple_sim import engine
from meeple_sim.agent import bans
from meeple_sim.compiled import Bytes
from meeple_sim.kit import Actions, copy_into, derive, has_bit, jit, lowest_bit

_TRUST = 0.6  # in the one way that a line is played on, against its own value
_HORIZON = 64  # the most decisions that a line is played on
_TRIES = 4  # with other chance each time, before a reply counts as a certain win


@jit
def see_ending(search: Lookahead, line: Line) -> None:
    """If the next rival has a move that wins the game, the line gets that ending's value."""
    game = search.valuer.engine
    state = line.position.state
    movers = engine.to_move(game, state)
    if movers == 0 or has_bit(movers, search.seat):
        return
    rival = lowest_bit(movers)
    for action in engine.legal_actions(game, state, rival, search.replies):
        if _wins(search, state, rival, action):
            value_line(search, search.trial, search.seat, 0, False)
            line.value = search.trial.value
            line.win = search.trial.win
            return


@jit
def _wins(search: Lookahead, state: Bytes, rival: int, action: int) -> bool:
    """The ending is left in `trial`."""
    valuer = search.valuer
    ending = search.trial.position.state
    for index in range(_TRIES):
        key = derive(derive(search.key, REPLIES), index)
        copy_into(ending, state)
        if engine.apply(valuer.engine, ending, rival, action, key):
            return False
        engine.standings(valuer.engine, ending, valuer.standings)
        if valuer.standings.seats[rival].win < 1:
            return False
    return True


@jit
def is_finalist(search: Lookahead, line: Line) -> bool:
    best = ranking(search, search.best_value, search.best_win)
    return ranking(search, line.value, line.win) >= best - search.margin


@jit
def keep_finalist(search: Lookahead, line: Line) -> None:
    """In place of the worst, once there is no room."""
    worst = 0
    for index, other in enumerate(search.finalists[: search.kept]):
        if abs(other.value - line.value) < TRANSPOSITION:
            return
        worst = index if other.value < search.finalists[worst].value else worst
    if search.kept < len(search.finalists):
        worst = search.kept
        search.kept += 1
    elif search.finalists[worst].value > line.value:
        return
    kept = search.finalists[worst]
    kept.first = line.first
    kept.value = line.value
    kept.win = line.win
    copy_into(kept.position.state, line.position.state)


@jit
def all_begin_with(search: Lookahead, action: int) -> bool:
    alike = True
    for line in search.finalists[: search.kept]:
        alike &= line.first == action or not is_finalist(search, line)
    return alike


@jit
def choose_finalist(search: Lookahead) -> None:
    """Make the best line the finalist that is worth most once it has been played on."""
    best = search.best
    best_value = -math.inf
    best_win = 0.0
    for line in search.finalists[: search.kept]:
        if is_finalist(search, line):
            _play_on(search, line)
            if line.value > best_value:
                best = line.first
                best_value = line.value
                best_win = line.win
    search.best = best
    search.best_value = best_value
    search.best_win = best_win


@jit
def _play_on(search: Lookahead, line: Line) -> None:
    """The line's value, which may be a draw's mean, moves by a part of what its position's does."""
    game = search.valuer.engine
    own = search.seat
    state = line.position.state
    value = line.value
    win = line.win
    movers = engine.to_move(game, state)
    value_line(search, line, own, movers, search.recurs)
    value -= _TRUST * line.value
    win -= _TRUST * line.win
    for step in range(_HORIZON if movers else 0):
        seat = own if has_bit(movers, own) else lowest_bit(movers)
        action = _reply(search, state, seat, step)
        movers = engine.apply(game, state, seat, action, derive(search.key, REPLIES))
        if movers == 0 or (seat == own and not has_bit(movers, own)):
            break
    value_line(search, line, own, movers, search.recurs)
    line.value = value + _TRUST * line.value
    line.win = win + _TRUST * line.win


@jit
def _reply(search: Lookahead, state: Bytes, seat: int, step: int) -> int:
    game = search.valuer.engine
    choices = engine.legal_actions(game, state, seat, search.choices)
    if seat == search.seat:
        key = derive(derive(search.key, LEANING), search.depth + step)
        choices = bans.narrowed(search.ban, game, state, seat, choices, key)
    if len(choices) == 1:
        return choices[0]
    if is_routine(search, choices) or (search.by_heuristic and seat != search.seat):
        # Ties fall alike all round, so that the turn's later decisions meet the same positions.
        return engine.heuristic(game, state, seat, choices, search.round)
    return _greedy(search, state, seat, choices)


@jit
def _greedy(search: Lookahead, state: Bytes, seat: int, choices: Actions) -> int:
    game = search.valuer.engine
    trial = search.trial
    best = choices[0]
    most = -math.inf
    for action in choices:
        copy_into(trial.position.state, state)
        movers = engine.apply(game, trial.position.state, seat, action, derive(search.key, REPLIES))
        value_line(search, trial, seat, movers, search.recurs)
        if ranking(search, trial.value, trial.win) > most:
            best = action
            most = ranking(search, trial.value, trial.win)
    return best
