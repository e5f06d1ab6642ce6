"""Beam search through the rest of a seat's own turn, on one determinized copy.

A line ends with the turn, at the depth limit, or at a draw. A draw is valued by the mean of several
samples, and nothing is planned beyond it, so no line counts on luck.
"""

import math
from collections.abc import Sequence

from agents.expert.valuation import (
    Appraisal,
    Valuer,
    appraise,
    appraise_near,
    assess,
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

    state: Bytes
    appraisal: Appraisal
    first: int  # action
    value: float


class Lookahead(Record):
    """For one thread."""

    valuer: Valuer
    depth: int
    win_weight: float
    threshold: float  # a line that is further than this behind the best is dropped
    draws: int  # how many samples value a draw
    # Whether the network also values the end of a game, whose sampled secrets ignore all that the
    # rivals' play has implied. Any action that ends a round is then a draw.
    infers: bool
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
    # Scratch.
    twin: Bytes  # the line being extended, with other secrets
    sample: Line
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
    def line() -> Line:
        return Line(state=game.new_state_memory(), appraisal=new_appraisal(game, widths))

    routine = set(game.layout.routine)
    return Lookahead(
        valuer=new_valuer(game, widths),
        depth=depth,
        win_weight=win_weight if game.players > 1 else 0.0,
        threshold=threshold,
        draws=draws,
        infers=infers and game.definition.hidden_information,
        routine=array_of(Bool, [name in routine for name in game.action_names if routine]),
        lines=array_of(Line, [line() for _ in range(2 * beam + 1)]),
        beam=array_of(Int32, range(beam)),
        following=array_of(Int32, range(beam, 2 * beam)),
        spare=2 * beam,
        twin=game.new_state_memory(),
        sample=line(),
        choices=game.new_action_buffer(),
        replies=game.new_action_buffer(),
        twin_replies=game.new_action_buffer(),
    )


@jit
def best_action(
    search: Lookahead, state: Bytes, seat: int, choices: Actions, ban: Ban, key: int
) -> int:
    """The first action of the most valuable line."""
    game, root = search.valuer.engine, search.lines[search.beam[0]]
    if is_routine(search, choices):
        return engine.heuristic(game, state, seat, choices, derive(key, _ROUTINE))
    copy_into(root.state, state)  # the true state goes no further than this
    engine.determinize(game, root.state, seat, derive(derive(key, _WORLD), _SECRETS))
    appraise(search.valuer, root.state, seat, root.appraisal)
    search.seat, search.round, search.key = seat, engine.round_of(game, root.state), key
    search.best, search.best_value, count = choices[0], -math.inf, 1
    for depth in range(search.depth):
        search.found = 0
        for place in search.beam[:count]:
            line = search.lines[place]
            offered = _choices(search, line, ban, depth) if depth else choices
            _extend(search, line, offered, depth == 0)
        search.beam, search.following = search.following, search.beam
        count = _contenders(search)
        if _is_decided(search, count):
            return search.lines[search.beam[0]].first if count else search.best
    unfinished = search.lines[search.beam[0]]
    return unfinished.first if unfinished.value > search.best_value else search.best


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
    count, best = 0, search.best_value
    for place in search.beam[: search.found]:
        best = max(best, search.lines[place].value)
        count += search.lines[place].value >= best - search.threshold
    return count


@jit
def _is_decided(search: Lookahead, count: int) -> bool:
    """Whether looking on could no longer change the first action."""
    first = search.lines[search.beam[0]].first
    decided = count == 0 or search.best == first or search.best_value == -math.inf
    for place in search.beam[:count]:
        decided &= search.lines[place].first == first
    return decided


@jit
def _choices(search: Lookahead, line: Line, ban: Ban, depth: int) -> Actions:
    game, seat = search.valuer.engine, search.seat
    choices = engine.legal_actions(game, line.state, seat, search.choices)
    # All lines lean at the same depths, or the luckiest would pass for the best.
    key = derive(derive(search.key, _LEANING), depth)
    choices = bans.narrowed(ban, game, line.state, seat, choices, key)
    if is_routine(search, choices):
        choices[0] = engine.heuristic(game, line.state, seat, choices, derive(search.key, _ROUTINE))
        return choices[:1]
    return choices


@jit
def _extend(search: Lookahead, parent: Line, choices: Actions, is_root: bool) -> None:
    valuer, seat = search.valuer, search.seat
    game, chance = valuer.engine, derive(derive(search.key, _WORLD), _CHANCE)
    _resample(game, search.twin, parent.state, seat, derive(search.key, _TWIN))
    for action in choices:
        line = search.lines[search.spare]
        line.first = action if is_root else parent.first
        copy_into(line.state, parent.state)
        movers = engine.apply(game, line.state, seat, action, chance)
        goes_on = has_bit(movers, seat) and engine.round_of(game, line.state) == search.round
        closes = search.infers and (not movers or engine.round_of(game, line.state) != search.round)
        assess(valuer, line.state, seat, line.appraisal.assessment)
        if closes or _is_draw(search, line, action, goes_on):
            line.value, goes_on = _mean_value(search, parent, action), False
        else:
            line.value = _value(search, parent, line, movers)
        if goes_on:
            _admit(search, line.value)
        elif line.value > search.best_value:
            search.best, search.best_value = line.first, line.value


@jit
def _resample(game: Engine, target: Bytes, state: Bytes, seat: int, key: int) -> None:
    copy_into(target, state)
    engine.determinize(game, target, seat, derive(key, _SECRETS))


@jit
def _is_draw(search: Lookahead, line: Line, action: int, goes_on: bool) -> bool:
    """Whether, with other secrets and chance, the action would show the seat something else."""
    game, seat, other = search.valuer.engine, search.seat, search.sample
    copy_into(other.state, search.twin)
    movers = engine.apply(
        game, other.state, seat, action, derive(derive(search.key, _TWIN), _CHANCE)
    )
    if same(other.state, line.state):
        return False
    if movers == 0:  # the end shows every secret
        return True
    if goes_on:
        if not has_bit(movers, seat):
            return True
        replies = engine.legal_actions(game, line.state, seat, search.replies)
        if not same(replies, engine.legal_actions(game, other.state, seat, search.twin_replies)):
            return True
    here, there = line.appraisal.assessment, other.appraisal.assessment
    assess(search.valuer, other.state, seat, there)
    return here.score != there.score or not same(here.traits, there.traits)


@jit
def _mean_value(search: Lookahead, parent: Line, action: int) -> float:
    valuer, seat, sample = search.valuer, search.seat, search.sample
    known, found, total = parent.appraisal.assessment, sample.appraisal.assessment, 0.0
    for index in range(search.draws):
        key = derive(derive(search.key, _SAMPLES), index)
        _resample(valuer.engine, sample.state, parent.state, seat, key)
        # What the rivals' secrets score must not differ between the lines that are compared.
        lead_shift = margin_shift = 0.0
        if not same(sample.state, parent.state):
            assess(valuer, sample.state, seat, found)
            lead_shift, margin_shift = known.lead - found.lead, known.margin - found.margin
        movers = engine.apply(valuer.engine, sample.state, seat, action, derive(key, _CHANCE))
        assess(valuer, sample.state, seat, found)
        found.lead, found.margin = found.lead + lead_shift, found.margin + margin_shift
        total += _value(search, parent, sample, movers)
    return total / search.draws


@jit
def _value(search: Lookahead, parent: Line, line: Line, movers: int) -> float:
    if movers or search.infers:
        appraise_near(search.valuer, parent.appraisal, line.appraisal)
    else:
        settle(search.valuer, line.state, search.seat, line.appraisal)
    return line.appraisal.final_lead + search.win_weight * line.appraisal.win


@jit
def _admit(search: Lookahead, value: float) -> None:
    """Put the spare line among the following, if it is one of the best."""
    following, rank = search.following, 0
    for place in following[: search.found]:
        if abs(search.lines[place].value - value) < _TRANSPOSITION:
            return
        rank += search.lines[place].value > value
    if rank < len(following):
        search.found = min(search.found + 1, len(following))
        for index in range(rank, search.found):
            following[index], search.spare = search.spare, following[index]
