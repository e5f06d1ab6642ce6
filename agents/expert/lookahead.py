"""Beam search through the rest of a seat's own turn, on one determinized copy.

A line ends with the turn, at the depth limit, or at a draw. A draw is valued by the mean of several
samples, and nothing is planned beyond it, so no line counts on randomness.
"""

import math
from collections.abc import Sequence

from agents.expert.network import Network
from agents.expert.transpositions import (
    Position,
    Transpositions,
    entry_for,
    hash_of,
    new_position,
    new_transpositions,
)
from agents.expert.valuation import (
    Appraisal,
    Valuer,
    adopt,
    assess,
    estimate,
    new_appraisal,
    new_valuer,
    settle,
)
from meeple_sim import Game, engine
from meeple_sim.agent import bans
from meeple_sim.agent.bans import Ban
from meeple_sim.compiled import Bytes, array_of, same
from meeple_sim.engine import Engine
from meeple_sim.kit import Actions, Array, Bool, Int32, Record, copy_into, derive, has_bit, jit

DRAW_SAMPLES = 4
_WORLD, _TWIN, _SAMPLES, _SECRETS, _CHANCE, _ROUTINE, _LEANING = range(7)
_TRANSPOSITION = 1e-5  # lines whose values are this close reach one position by two roads


class Line(Record):
    """Where some actions lead."""

    position: Position
    first: int  # action
    value: float
    win: float  # the chance, which is a part of the value


class Shift(Record):
    """What a sample's secrets take from the seat's standing, before any action."""

    lead: float
    margin: float


class Lookahead(Record):
    """For one thread."""

    valuer: Valuer
    transpositions: Transpositions
    generation: int  # a value is remembered while this stays the same
    depth: int
    win_weight: float
    threshold: float  # a line that is further than this behind the best is dropped
    draws: int  # how many samples value a draw
    # Whether the network also values the end of a game, whose sampled secrets ignore all that the
    # rivals' play has implied. Any action that ends a round is then a draw.
    infers: bool
    has_secrets: bool
    routine: Array[Bool]  # by action; empty if the game has none
    # The lines to extend, and those that extend them, best first. Places in `lines`.
    lines: Array[Line]
    beam: Array[Int32]
    following: Array[Int32]
    found: int  # how many of `following` are in use
    spare: int
    # The decision at hand.
    seat: int
    round: int
    key: int
    best: int
    best_value: float
    best_win: float
    # Scratch.
    twin: Bytes  # the line being extended, with other secrets
    resampled: Bytes  # likewise, for a further sample of a draw
    sample: Bytes
    shifts: Array[Shift]  # for each sample of a draw; all the draws from one line share them
    has_shifts: bool
    here: Appraisal
    there: Appraisal
    before: Appraisal
    choices: Actions
    replies: Actions
    twin_replies: Actions


def new_lookahead(
    game: Game,
    widths: Sequence[int],
    beam: int,
    depth: int,
    win_weight: float,
    threshold: float = math.inf,
    draws: int = DRAW_SAMPLES,
    infers: bool = False,
) -> Lookahead:
    routine = set(game.layout.routine)
    size = game.state_size
    return Lookahead(
        valuer=new_valuer(game, widths),
        transpositions=new_transpositions(size),
        depth=depth,
        win_weight=win_weight if game.players > 1 else 0.0,
        threshold=threshold,
        draws=draws,
        infers=infers and game.definition.hidden_information,
        has_secrets=game.definition.hidden_information,
        routine=array_of(Bool, [name in routine for name in game.action_names if routine]),
        lines=array_of(Line, [Line(position=new_position(size)) for _ in range(2 * beam + 1)]),
        beam=array_of(Int32, range(beam)),
        following=array_of(Int32, range(beam, 2 * beam)),
        spare=2 * beam,
        twin=game.new_state_memory(),
        resampled=game.new_state_memory(),
        sample=game.new_state_memory(),
        shifts=array_of(Shift, [Shift() for _ in range(draws)]),
        here=new_appraisal(game, widths),
        there=new_appraisal(game, widths),
        before=new_appraisal(game, widths),
        choices=game.new_action_buffer(),
        replies=game.new_action_buffer(),
        twin_replies=game.new_action_buffer(),
    )


@jit
def play_with(search: Lookahead, network: Network, generation: int) -> None:
    """`generation` is a key that must change whenever the weights do, and for each game."""
    if generation != search.generation:
        search.generation = generation
        adopt(search.valuer, network)


@jit
def best_action(
    search: Lookahead, state: Bytes, seat: int, choices: Actions, ban: Ban, key: int
) -> int:
    """The first action of the most valuable line."""
    if is_routine(search, choices):
        return engine.heuristic(search.valuer.engine, state, seat, choices, derive(key, _ROUTINE))
    return look_ahead(search, state, seat, choices, ban, key, search.depth, False)


@jit
def look_ahead(
    search: Lookahead,
    state: Bytes,
    seat: int,
    choices: Actions,
    ban: Ban,
    key: int,
    most_depth: int,
    for_value: bool,
) -> int:
    """It stops once the first action is settled, unless it is `for_value`.

    In that case `best_value` and `best_win` are left as those of the most valuable line.
    """
    game = search.valuer.engine
    root = search.lines[search.beam[0]].position
    copy_into(root.state, state)  # the true state goes no further than this
    engine.determinize(game, root.state, seat, derive(derive(key, _WORLD), _SECRETS))
    search.seat = seat
    search.round = engine.round_of(game, root.state)
    search.key = key
    search.best = choices[0]
    search.best_value = -math.inf
    count = 1
    for depth in range(most_depth):
        search.found = 0
        for place in search.beam[:count]:
            line = search.lines[place]
            offered = _choices(search, line, ban, depth) if depth else choices
            _extend(search, line, offered, depth == 0)
        search.beam, search.following = search.following, search.beam
        count = _contenders(search)
        if count == 0 or (not for_value and _is_decided(search, count)):
            return search.lines[search.beam[0]].first if count else search.best
    unfinished = search.lines[search.beam[0]]
    _keep_if_best(search, unfinished)
    return search.best


@jit
def _keep_if_best(search: Lookahead, line: Line) -> None:
    if line.value > search.best_value:
        search.best = line.first
        search.best_value = line.value
        search.best_win = line.win


@jit
def is_routine(search: Lookahead, choices: Actions) -> bool:
    if len(search.routine) == 0:
        return False
    routine = True
    for action in choices:
        routine &= search.routine[action]
    return routine


@jit
def _contenders(search: Lookahead) -> int:
    """How many of the lines just found are within the threshold of the best, finished or not."""
    count = 0
    best = search.best_value
    for place in search.beam[: search.found]:
        best = max(best, search.lines[place].value)
        count += search.lines[place].value >= best - search.threshold
    return count


@jit
def _is_decided(search: Lookahead, count: int) -> bool:
    """Whether looking on could no longer change the first action."""
    first = search.lines[search.beam[0]].first
    decided = search.best == first or search.best_value == -math.inf
    for place in search.beam[:count]:
        decided &= search.lines[place].first == first
    return decided


@jit
def _choices(search: Lookahead, line: Line, ban: Ban, depth: int) -> Actions:
    game = search.valuer.engine
    seat = search.seat
    state = line.position.state
    choices = engine.legal_actions(game, state, seat, search.choices)
    # All lines lean at the same depths, or the luckiest would pass for the best.
    key = derive(derive(search.key, _LEANING), depth)
    choices = bans.narrowed(ban, game, state, seat, choices, key)
    if is_routine(search, choices):
        choices[0] = engine.heuristic(game, state, seat, choices, derive(search.key, _ROUTINE))
        return choices[:1]
    return choices


@jit
def _extend(search: Lookahead, parent: Line, choices: Actions, is_root: bool) -> None:
    """Play each choice, and again on a twin that has other secrets and other chance."""
    game = search.valuer.engine
    seat = search.seat
    start = parent.position.state
    world = derive(search.key, _WORLD)
    twin = derive(search.key, _TWIN)
    other = search.sample
    _resample(game, search.twin, start, seat, twin)
    search.has_shifts = not search.has_secrets  # without secrets they stay zero
    for action in choices:
        line = search.lines[search.spare]
        line.first = action if is_root else parent.first
        state = line.position.state
        copy_into(state, start)
        copy_into(other, search.twin)
        movers = engine.apply(game, state, seat, action, derive(world, _CHANCE))
        other_movers = engine.apply(game, other, seat, action, derive(twin, _CHANCE))
        same_round = movers != 0 and engine.round_of(game, state) == search.round
        goes_on = has_bit(movers, seat) and same_round
        closes = search.infers and not same_round
        if same(state, other) and not closes:
            _recall(search, line, movers)
        else:
            assess(search.valuer, state, seat, search.here.assessment)
            assess(search.valuer, other, seat, search.there.assessment)
            line.value = _value(search, state, search.here, movers)
            line.win = search.here.win
            if closes or _is_draw(search, state, other_movers, goes_on):
                _average(search, line, start, action, other_movers)
                goes_on = False
        if goes_on:
            _admit(search, line.value)
        else:
            _keep_if_best(search, line)


@jit
def _resample(game: Engine, target: Bytes, state: Bytes, seat: int, key: int) -> None:
    copy_into(target, state)
    engine.determinize(game, target, seat, derive(key, _SECRETS))


@jit
def _is_draw(search: Lookahead, state: Bytes, other_movers: int, goes_on: bool) -> bool:
    """Whether the action showed the seat something else on the twin. Both have been assessed."""
    game = search.valuer.engine
    seat = search.seat
    other = search.sample
    if other_movers == 0:  # the end shows every secret
        return True
    if goes_on:
        if not has_bit(other_movers, seat):
            return True
        replies = engine.legal_actions(game, state, seat, search.replies)
        if not same(replies, engine.legal_actions(game, other, seat, search.twin_replies)):
            return True
    here = search.here.assessment
    there = search.there.assessment
    return here.score != there.score or not same(here.traits, there.traits)


@jit
def _average(search: Lookahead, line: Line, start: Bytes, action: int, movers: int) -> None:
    """Give a line the mean of a draw's samples, of which it and its twin are the first two.

    What the rivals' secrets score must not differ between the lines that are compared. So each
    sample's lead is shifted by what its own secrets took from it before the action.
    """
    valuer = search.valuer
    seat = search.seat
    sample = search.sample
    known = search.before.assessment
    unplayed = search.here.assessment
    found = search.there
    source = search.twin
    if not search.has_shifts:
        assess(valuer, start, seat, known)
    for index in range(1, search.draws):
        if index > 1:
            key = derive(derive(search.key, _SAMPLES), index)
            source = search.resampled
            _resample(valuer.engine, source, start, seat, key)
            copy_into(sample, source)
            movers = engine.apply(valuer.engine, sample, seat, action, derive(key, _CHANCE))
            assess(valuer, sample, seat, found.assessment)
        shift = search.shifts[index]
        if not search.has_shifts:
            assess(valuer, source, seat, unplayed)
            shift.lead = known.lead - unplayed.lead
            shift.margin = known.margin - unplayed.margin
        found.assessment.lead += shift.lead
        found.assessment.margin += shift.margin
        line.value += _value(search, sample, found, movers)
        line.win += found.win
    search.has_shifts = True
    line.value /= search.draws
    line.win /= search.draws


@jit
def _recall(search: Lookahead, line: Line, movers: int) -> None:
    """Give a line its position's value, which is worked out unless it is remembered."""
    position = line.position
    hashed = derive(hash_of(search.transpositions, position), search.seat)
    entry = entry_for(search.transpositions, hashed)
    if entry.key != hashed ^ search.generation:
        assess(search.valuer, position.state, search.seat, search.there.assessment)
        entry.value = _value(search, position.state, search.there, movers)
        entry.win = search.there.win
        entry.key = hashed ^ search.generation
    line.value = entry.value
    line.win = entry.win


@jit
def _value(search: Lookahead, state: Bytes, assessed: Appraisal, movers: int) -> float:
    if movers or search.infers:
        estimate(search.valuer, assessed)
    else:
        settle(search.valuer, state, search.seat, assessed)
    return assessed.final_lead + search.win_weight * assessed.win


@jit
def _admit(search: Lookahead, value: float) -> None:
    """Put the spare line among the following, if it is one of the best."""
    following = search.following
    rank = 0
    for place in following[: search.found]:
        if abs(search.lines[place].value - value) < _TRANSPOSITION:
            return
        rank += search.lines[place].value > value
    if rank < len(following):
        search.found = min(search.found + 1, len(following))
        for index in range(rank, search.found):
            following[index], search.spare = search.spare, following[index]
